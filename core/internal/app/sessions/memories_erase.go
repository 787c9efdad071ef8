package sessions

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/agentmemory"
	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/adapter"
)

// coversNote reports whether an agent's note was forgotten, came from a forgotten session, or is about an ignored folder.
func (l IgnoreList) coversNote(m domain.Memory) bool {
	for _, id := range append([]string{m.ID}, m.Sessions...) {
		if _, forgotten := l.forgotten[domain.Ref{Agent: m.Agent, ID: id}.Key()]; forgotten {
			return true
		}
	}
	for path := range l.Entries {
		for _, after := range strings.Split(m.Text, path)[1:] {
			if after == "" || strings.ContainsAny(after[:1], "/\\ \n`\"'),.:;") {
				return true
			}
		}
	}
	return l.CoversFolder(m.Folder)
}

// sweepMemories erases the notes that the list covers, and those of the projects that have lost all their sessions to an erasure.
// The notes of a project that has a new ID move to that. It brings stored up to date.
func (p *Pass) sweepMemories(stored map[string][]domain.Memory, projects map[string]domain.Project, list IgnoreList) error {
	erasing, err := p.Store.WantsPurge()
	if err != nil {
		return err
	}
	ids := slices.Sorted(maps.Keys(projects))
	for _, id := range slices.Sorted(maps.Keys(stored)) {
		heir := id
		if _, stays := projects[id]; !stays {
			heir = ""
			if i := slices.IndexFunc(ids, func(other string) bool { return projects[other].WasKnownAs(id) }); i >= 0 {
				heir = ids[i]
			}
		}
		var kept []domain.Memory
		for _, m := range stored[id] {
			if !list.coversNote(m) && (heir != "" || !erasing) {
				kept = append(kept, m)
			} else if err := p.eraseNote(id, m); err != nil {
				return err
			}
		}
		if heir != id {
			kept = slices.Concat(stored[heir], kept)
		}
		if heir != "" {
			if err := p.putMemories(heir, stored[heir], kept); err != nil {
				return err
			}
			stored[heir] = kept
		}
		if heir != id {
			if err := p.Store.Memories().Delete(id); err != nil {
				return err
			}
		}
	}
	return nil
}

// eraseNote has the skills, their histories and the store's files scrubbed of what rested on a note.
func (p *Pass) eraseNote(project string, m domain.Memory) error {
	var cited domain.Trajectory // evidence cites a note as it does a session
	cited.Ref, cited.Project = m.Ref, project
	return errors.Join(p.Store.WantScrub(m.Ref), writing.Forget(p.Store, cited))
}

// ForgetNotesOf marks as forgotten the notes in each file that a session edited. The rest of the pass erases them.
func (p *Pass) ForgetNotesOf(t domain.Trajectory) error {
	notes, _, err := p.Store.Memories().Get(t.Project)
	if err != nil || len(notes) == 0 {
		return err
	}
	events, _ := p.Store.Events(t.Ref) // damage must not stop the forgetting
	edited := map[string]bool{}
	for _, e := range events {
		if e.Type == adapter.EditEvent {
			edited[agentmemory.FileKey(e.Path)] = true
		}
	}
	for _, m := range notes {
		if edited[m.FileKey] {
			err = errors.Join(err, p.Store.Forgotten().Put(m.Key(), store.Forgotten{}))
		}
	}
	return err
}
