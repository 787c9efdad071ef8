package lifecycle

import (
	"errors"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
)

// The functions of this file read what an event has to carry, since the state machine does no I/O.

// TrafficOf returns how much a skill is used. One that is not live has no traffic.
func (p *Pass) TrafficOf(name string) (Traffic, error) {
	if _, live := p.Shelf.Skills[name][domain.Main]; !live {
		return Traffic{}, nil
	}
	all, err := p.Store.Uses.All()
	byRoot := skillset.UsesOf(name, all)
	return Traffic{busy: skillset.IsBusy(byRoot, p.Home.Config.Canary), roots: slices.Sorted(maps.Keys(byRoot))}, err
}

// ForkOf returns the last revision of main whose changes a branch has too. It returns nil if
// the branch can simply become main: there is no main, or the branch is one commit ahead of it.
func (p *Pass) ForkOf(name string, branch domain.Branch) (*domain.Revision, error) {
	s := p.Shelf.Skills[name]
	if s[domain.Main].Commit == "" || s[branch].Commit == "" || p.DryRun {
		return nil, nil
	}
	own, err := p.svc.library.Log(name, branch)
	if err != nil {
		return nil, err
	}
	mains, err := p.svc.library.Log(name, domain.Main)
	if err != nil {
		return nil, err
	}
	fork := slices.IndexFunc(own, func(e library.Entry) bool { return slices.Contains(mains, e) })
	if fork < 0 || (fork <= 1 && own[fork].Commit == s[domain.Main].Commit) {
		return nil, nil
	}
	at := slices.Index(mains, own[fork])
	// What the state machine commits to main during a trial, it commits to the version on trial too.
	// Merging those changes a second time could drop lines.
	if open := p.Lives[name].Trial; open != nil && branch == domain.Staging {
		for at > 0 && slices.Contains(open.Main, mains[at-1].Commit) {
			at--
		}
	}
	base, err := p.svc.library.Read(name, mains[at].Commit)
	return &base, err
}

// DraftOf returns the draft that a stored version of a skill was written from.
func (p *Pass) DraftOf(name string, v skillset.Version) (skillset.Draft, error) {
	project, _, err := p.Store.Projects.Get(v.Project)
	if err != nil {
		return skillset.Draft{}, err
	}
	notes, _, err := p.Store.Notes.Get(v.Project)
	topic := domain.Topic{Key: v.Topic, When: notes.Topics[v.Topic], Lessons: v.Lessons}
	project.ID = v.Project // a project with no session is not in the store
	if topic.IsWritten() || topic.Key == domain.RulesTopic {
		topic.Description = v.WrittenDescription()
	}
	return skillset.Draft{Skill: name, Project: project, Topic: topic}, err
}

// Promote makes the version on trial live. If seen is not empty, it must be the start of that version's commit.
func (p *Pass) Promote(name, seen string, outcome domain.Outcome) error {
	fork, err := p.ForkOf(name, domain.Staging)
	if err != nil {
		return err
	}
	return p.Apply(name, promoteEvent{seen: seen, outcome: outcome, fork: fork})
}

// ApplyEdit gives an edit the draft of the version in review, and applies it.
func (p *Pass) ApplyEdit(name string, e Edit) (err error) {
	if e.pending, err = p.DraftOf(name, p.Shelf.Skills[name][domain.Review]); err != nil {
		return err
	}
	return p.Apply(name, e)
}

// RecountDiscards applies [Recount], with the lessons of each discarded version that was stored without its claims.
func (p *Pass) RecountDiscards(name string, lessons []domain.Lesson) error {
	e := Recount{Lessons: lessons, discarded: map[string][]domain.Lesson{}}
	for _, d := range p.Lives[name].Discards {
		if d.Claims != nil {
			continue
		}
		rev, err := p.svc.library.Read(name, d.Commit)
		if err != nil && !errors.Is(err, library.ErrNotFound) {
			return err
		}
		// If the commit is gone, the lessons that still have the same wording give the claims.
		e.discarded[d.Commit] = slices.Concat(lessons, rev.Lessons)
	}
	return p.Apply(name, e)
}

// CreateOwn makes a skill that is the person's to write, under a name that no folder of the library has.
func (p *Pass) CreateOwn(name, project string, files map[string][]byte, notes ...string) error {
	if p.Shelf.Taken(name) {
		return skillset.NameTaken(name)
	}
	return p.Apply(name, createEvent{project: project, files: files, notes: notes})
}

// WasRestored reports whether the person has restored a skill, or a change to it, in this pass.
func (p *Pass) WasRestored(name string) bool { return p.due[name] }

// MainHistory returns the versions that have been live, newest first.
func (p *Pass) MainHistory(name string) ([]domain.Revision, error) {
	history := []domain.Revision{p.Shelf.Skills[name][domain.Main].Revision}
	if heads, err := p.svc.library.Heads(name); err != nil && !errors.Is(err, library.ErrNotFound) {
		return nil, err
	} else if heads[domain.Main] == "" {
		return history, nil // it went live in this dry run
	}
	entries, err := p.svc.library.Log(name, domain.Main)
	for _, entry := range entries {
		rev, err := p.svc.library.Read(name, entry.Commit)
		if err != nil {
			return nil, err
		}
		history = append(history, rev)
	}
	return history, err
}
