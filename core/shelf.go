package core

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/client"
)

// version is the head of one of a skill's branches.
type version struct {
	branch domain.Branch
	commit string
	domain.Revision
}

func (v version) description() string {
	doc, _ := skillmd.Parse(v.Files[domain.SkillFile]) // a file that does not parse has none
	return doc.Description
}

// skill is a skill's versions by branch. The zero version stands for one that it lacks.
type skill map[domain.Branch]version

// current returns the version that decides the skill's state.
func (s skill) current() version {
	for _, branch := range []domain.Branch{domain.Main, domain.Review, domain.Retired, domain.Baby} {
		if v, ok := s[branch]; ok {
			return v
		}
	}
	return version{}
}

// latest returns the version that is furthest ahead: one in review holds all that one on trial does.
func (s skill) latest() version {
	for _, branch := range []domain.Branch{domain.Review, domain.Staging} {
		if v, ok := s[branch]; ok {
			return v
		}
	}
	return s.current()
}

// isOffered reports whether a version is live, or on its way there.
func (v version) isOffered() bool {
	return v.branch == domain.Main || v.branch == domain.Staging || v.branch == domain.Review
}

func stateOf(branch domain.Branch) client.State {
	if branch == domain.Main {
		return client.Live
	}
	return client.State(branch)
}

func readSkill(lib *library.Library, name string) (skill, error) {
	heads, err := lib.Heads(name)
	if err != nil {
		return nil, err
	}
	s := skill{}
	for branch, commit := range heads {
		rev, err := lib.Read(name, commit)
		if err != nil {
			return nil, err
		}
		s[branch] = version{branch, commit, rev}
	}
	return s, nil
}

// shelf is the library as a pass sees it. In a dry run, changes stop here.
type shelf struct {
	library *library.Library
	dryRun  bool
	skills  map[string]skill
	// damaged holds the skills that could not be read. They stay as they are
	// installed, and hold up no others.
	damaged map[string]error
}

// viewShelf returns the library as it was last seen, which is cheap. Its revisions are shared, and must not be changed.
func (h *Hub) viewShelf() (*shelf, error) {
	snapshot, err := h.library.Snapshot()
	if err != nil {
		return &shelf{}, err
	}
	return shelfOf(h.library, snapshot), nil
}

func shelfOf(lib *library.Library, snapshot *library.Snapshot) *shelf {
	s := &shelf{library: lib, dryRun: true, skills: make(map[string]skill, len(snapshot.Skills)), damaged: map[string]error{}}
	for name, versions := range snapshot.Skills {
		if versions.Err != nil {
			s.damaged[name] = versions.Err
			continue
		}
		s.skills[name] = skill{}
		for branch, commit := range versions.Heads {
			s.skills[name][branch] = version{branch, commit, versions.Revisions[branch]}
		}
	}
	return s
}

// readShelf reads every repository, and so notices what plain git has changed.
func readShelf(lib *library.Library, dryRun bool) (*shelf, error) {
	names, err := lib.Names()
	s := &shelf{library: lib, dryRun: dryRun, skills: map[string]skill{}, damaged: map[string]error{}}
	for _, name := range names {
		if versions, err := readSkill(lib, name); err != nil {
			s.damaged[name] = err
		} else {
			s.skills[name] = versions
		}
	}
	return s, err
}

func (s *shelf) names() []string { return slices.Sorted(maps.Keys(s.skills)) }

// namesIn returns the names of a project's skills.
func (s *shelf) namesIn(project string) []string {
	return slices.DeleteFunc(s.names(), func(name string) bool { return s.skills[name].latest().Project != project })
}

// taken reports whether a new skill must do without a name. That of a damaged
// skill is free, so that its topic waits for it and gets no second skill.
func (s *shelf) taken(name string) bool {
	return s.damaged[name] == nil && (s.skills[name] != nil || s.library.Has(name))
}

func (s *shelf) problems() []client.Problem {
	problems := []client.Problem{}
	for _, name := range slices.Sorted(maps.Keys(s.damaged)) {
		advice := "restore a backup, or move this folder away, and `knack learn` writes the skill again without its history"
		if errors.Is(s.damaged[name], fs.ErrPermission) {
			advice = "make this folder readable; until then the skill stays as it is installed"
		}
		problems = append(problems, client.Problem{Path: s.library.Path(name), Reason: fmt.Sprintf("cannot read %v; %s", s.damaged[name], advice)})
	}
	return problems
}

func (s *shelf) commit(name string, branch domain.Branch, rev domain.Revision, message string) error {
	return s.commitAt(name, branch, rev, message, time.Now())
}

func (s *shelf) commitAt(name string, branch domain.Branch, rev domain.Revision, message string, when time.Time) (err error) {
	v := version{branch: branch, commit: "uncommitted", Revision: rev}
	if !s.dryRun {
		if v.commit, err = s.library.Commit(name, branch, rev, message, when); err != nil {
			return err
		}
	}
	if s.skills[name] == nil {
		s.skills[name] = skill{}
	}
	s.skills[name][branch] = v
	return nil
}

// move makes the head of one branch that of another, if the skill has the first.
func (s *shelf) move(name string, from, to domain.Branch) error {
	v, ok := s.skills[name][from]
	if !ok {
		return nil
	}
	if !s.dryRun {
		if err := s.library.Move(name, from, to); err != nil {
			return err
		}
	}
	v.branch = to
	s.skills[name][to] = v
	delete(s.skills[name], from)
	return nil
}

// setAside drops a branch, and keeps its commit.
func (s *shelf) setAside(name string, branch domain.Branch) error {
	if v, ok := s.skills[name][branch]; ok && !s.dryRun {
		if err := s.library.Keep(name, v.commit); err != nil {
			return err
		}
	}
	return s.drop(name, branch)
}

func (s *shelf) drop(name string, branches ...domain.Branch) error {
	for _, branch := range branches {
		if _, ok := s.skills[name][branch]; ok && !s.dryRun {
			if err := s.library.Drop(name, branch); err != nil {
				return err
			}
		}
		delete(s.skills[name], branch)
	}
	return nil
}
