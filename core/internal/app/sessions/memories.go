package sessions

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/knack/knack/core/internal/agentmemory"
	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// MemoryFiles lists the files in which the agents on this machine keep notes for themselves.
func (svc *Service) MemoryFiles() ([]agentmemory.File, error) {
	if svc.home.IsTenant() {
		return nil, nil
	}
	working, _, err := svc.adapterset.WorkingAdapters()
	var agents []adapter.Manifest
	for _, a := range working {
		agents = append(agents, a.Manifest)
	}
	return agentmemory.Find(svc.home.Env, agents), err
}

// UpdateMemories erases the stored notes that are now ignored. In a pass that reads logs, it then reads the agents' notes afresh.
// A project whose notes changed is marked for mining.
func (p *Pass) UpdateMemories() error {
	stored, err := p.Store.Memories().All()
	if err != nil {
		return err
	}
	var files []agentmemory.File
	if p.ingested {
		if files, err = p.svc.MemoryFiles(); err != nil {
			return err
		}
	}
	if len(stored)+len(files) == 0 {
		return nil
	}
	r, err := p.newMemoryReader()
	if err != nil {
		return err
	}
	if err := p.sweepMemories(stored, r.projects, r.ignored); err != nil || !p.ingested {
		return err
	}
	for _, f := range files {
		r.read(f)
	}
	p.Skipped = append(p.Skipped, r.problems...)
	for id, project := range r.projects {
		err = errors.Join(err, p.putMemories(id, stored[id], r.merge(stored[id], r.notes[id], p.linesGiven(project))))
	}
	return err
}

func (p *Pass) putMemories(project string, was, now []domain.Memory) error {
	if len(was)+len(now) == 0 || reflect.DeepEqual(was, now) {
		return nil
	}
	if err := p.Store.Unmined.Put(project, struct{}{}); err != nil {
		return err
	}
	return p.Store.Memories().Put(project, now)
}

// linesGiven returns the lessons that knack may have given a project's agents.
func (p *Pass) linesGiven(project domain.Project) (lessons []domain.Lesson) {
	for _, s := range p.Shelf.Skills {
		for _, branch := range []domain.Branch{domain.Main, domain.Staging, domain.Retired} {
			if v := s[branch]; v.Project == "" || project.WasKnownAs(v.Project) {
				lessons = append(lessons, v.Lessons...)
			}
		}
	}
	rejected, _ := p.Store.Rejected.All() // mining reports a damaged record
	for _, r := range rejected {
		if r.Project == "" || project.WasKnownAs(r.Project) {
			lessons = append(lessons, r.Lesson)
		}
	}
	return lessons
}

// memoryReader gathers the notes of each project that has sessions.
type memoryReader struct {
	projects map[string]domain.Project
	// owners holds the project of each top folder. Folders lists those, and the ignored ones.
	owners   map[string]string
	folders  []string
	ignored  IgnoreList
	redactor *redact.Redactor

	notes map[string][]domain.Memory
	// unread holds the keys of the files that could not be read this time. Their notes stay as they were.
	unread   map[string]bool
	problems []client.Problem
}

func (p *Pass) newMemoryReader() (*memoryReader, error) {
	r := &memoryReader{owners: map[string]string{}, redactor: p.Home.Masks().Storing(), notes: map[string][]domain.Memory{}, unread: map[string]bool{}}
	var errs [3]error
	var trajectories []domain.Trajectory
	r.projects, errs[0] = p.Store.Projects.All()
	r.ignored, errs[1] = p.svc.IgnoreList(p.Store)
	trajectories, errs[2] = p.Store.Trajectories()
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	sessions := GroupByProject(trajectories)
	maps.DeleteFunc(r.projects, func(id string, _ domain.Project) bool { return len(sessions[id]) == 0 })
	for _, id := range slices.Sorted(maps.Keys(r.projects)) {
		for _, folder := range r.projects[id].Folders {
			if len(r.ignored.Sites.Of(folder).Roots) == 0 { // it is gone, but the agent keeps its notes
				r.owners[filepath.Clean(folder)] = id
			}
		}
	}
	checkouts := r.ignored.Sites.Checkouts(r.projects, []string{p.dir})
	for _, id := range slices.Sorted(maps.Keys(checkouts)) {
		for _, root := range checkouts[id] {
			r.owners[root] = id
		}
	}
	r.folders = slices.Concat(slices.Sorted(maps.Keys(r.owners)), slices.Sorted(maps.Keys(r.ignored.Entries)))
	return r, nil
}

// projectsOf returns, for each project that one of the folders lies in, the first such folder.
// It returns none if any of the folders is ignored.
func (r *memoryReader) projectsOf(folders []string) map[string]string {
	found := map[string]string{}
	for _, folder := range folders {
		if r.ignored.CoversFolder(folder) {
			return nil
		}
		id := r.owners[folder]
		for _, root := range r.ignored.Sites.Of(folder).Roots {
			id = cmp.Or(id, r.owners[root])
		}
		if id != "" && found[id] == "" {
			found[id] = folder
		}
	}
	return found
}

func (r *memoryReader) read(f agentmemory.File) {
	var projects map[string]string
	if !f.CoversMany() {
		// Two projects can have the same name in an agent's folder, and their notes then cannot be told apart.
		if projects = r.projectsOf(f.Folders(r.folders)); len(projects) != 1 {
			return
		}
	}
	sections, err := f.Read()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.unread[agentmemory.FileKey(f.Path)] = !errors.Is(err, agentmemory.ErrLeavesFolder) && !errors.Is(err, agentmemory.ErrNotText)
		r.problems = append(r.problems, client.Problem{Path: f.Path, Reason: "the agent's notes were not read: " + err.Error()})
	}
	for _, s := range sections {
		if f.CoversMany() {
			projects = r.projectsOf(s.Folders)
		}
		for id, folder := range projects {
			r.notes[id] = append(r.notes[id], slices.DeleteFunc(s.Notes(folder, r.redactor), r.ignored.coversNote)...)
		}
	}
}

// merge returns a project's records, given those that were stored and the notes that were just read.
// A new note that repeats one of the given lessons is recorded as an echo.
func (r *memoryReader) merge(stored, read []domain.Memory, given []domain.Lesson) []domain.Memory {
	was, now := map[string]domain.Memory{}, map[string]domain.Memory{}
	for _, m := range stored {
		if was[m.ID], now[m.ID] = m, m; !r.unread[m.FileKey] {
			now[m.ID] = m.Blank()
		}
	}
	for _, m := range read {
		old, known := was[m.ID]
		if old.Text != "" {
			m.Time = old.Time
		}
		if m.Echo = old.Echo || !known && writing.Echoes(m, given, was); m.Echo {
			m = m.Blank()
		}
		now[m.ID] = m
	}
	return slices.SortedFunc(maps.Values(now), func(a, b domain.Memory) int { return cmp.Compare(a.ID, b.ID) })
}
