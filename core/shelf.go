package core

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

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

// shelf is the library as a pass sees it. The state machine keeps it up to date, and in a dry run changes nothing else.
type shelf struct {
	library *library.Library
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
	s := &shelf{library: lib, skills: make(map[string]skill, len(snapshot.Skills)), damaged: map[string]error{}}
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
func readShelf(lib *library.Library) (*shelf, error) {
	names, err := lib.Names()
	s := &shelf{library: lib, skills: map[string]skill{}, damaged: map[string]error{}}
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

// require refuses a skill that lacks a branch.
func (s skill) require(name string, branch domain.Branch) error {
	if _, ok := s[branch]; ok {
		return nil
	}
	switch branch {
	case domain.Review:
		return invalid("no version of %s waits for approval\nhint: `knack status` lists those that do; `knack lesson reject` takes a line out of a live skill", name)
	case domain.Staging:
		return noTrial(name)
	}
	return invalid("%s is not live\nhint: `knack skill list` shows its state", name)
}

// restorable returns the commit that restoring a skill would bring back: its retired version, or else the last that was turned down.
func (s skill) restorable(life domain.Life) string {
	if v := s.current(); v.branch == domain.Retired {
		return v.commit
	}
	if n := len(life.Discards); n > 0 {
		return life.Discards[n-1].Commit
	}
	return ""
}

func noTrial(name string) error {
	return invalid("no version of %s is on trial\nhint: `knack skill trials %[1]s` shows what came of the earlier ones", name)
}

func noSuchSkill(name string) error {
	return notFound("there is no skill named %q\nhint: `knack skill list` shows the skills", name)
}

func nameTaken(name string) error {
	return invalid("there is a skill named %s already\nhint: `knack skill show %[1]s` prints it", name)
}
