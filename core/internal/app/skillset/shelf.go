package skillset

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/client"
)

// Version is the head of one of a skill's branches.
type Version struct {
	Branch domain.Branch
	Commit string
	domain.Revision
}

func (v Version) Description() string {
	doc, _ := skillmd.Parse(v.Files[domain.SkillFile]) // a file that does not parse has none
	return doc.Description
}

// Skill is a skill's versions by branch. The zero version stands for one that it lacks.
type Skill map[domain.Branch]Version

// Current returns the version that decides the skill's state.
func (s Skill) Current() Version {
	for _, branch := range []domain.Branch{domain.Main, domain.Review, domain.Retired, domain.Baby} {
		if v, ok := s[branch]; ok {
			return v
		}
	}
	return Version{}
}

// Latest returns the version that is furthest ahead: one in review holds all that one on trial does.
func (s Skill) Latest() Version {
	for _, branch := range []domain.Branch{domain.Review, domain.Staging} {
		if v, ok := s[branch]; ok {
			return v
		}
	}
	return s.Current()
}

// IsOffered reports whether a version is live, or on its way there.
func (v Version) IsOffered() bool {
	return v.Branch == domain.Main || v.Branch == domain.Staging || v.Branch == domain.Review
}

func StateOf(branch domain.Branch) client.State {
	if branch == domain.Main {
		return client.Live
	}
	return client.State(branch)
}

func ReadSkill(lib *library.Library, name string) (Skill, error) {
	heads, err := lib.Heads(name)
	if err != nil {
		return nil, err
	}
	s := Skill{}
	for branch, commit := range heads {
		rev, err := lib.Read(name, commit)
		if err != nil {
			return nil, err
		}
		s[branch] = Version{branch, commit, rev}
	}
	return s, nil
}

// Shelf is the library as a pass sees it. The state machine keeps it up to date, and in a dry run changes nothing else.
type Shelf struct {
	library *library.Library
	Skills  map[string]Skill
	// Damaged holds the skills that could not be read. They stay as they are
	// installed, and hold up no others.
	Damaged map[string]error
}

func ShelfOf(lib *library.Library, snapshot *library.Snapshot) *Shelf {
	s := &Shelf{library: lib, Skills: make(map[string]Skill, len(snapshot.Skills)), Damaged: map[string]error{}}
	for name, versions := range snapshot.Skills {
		if versions.Err != nil {
			s.Damaged[name] = versions.Err
			continue
		}
		s.Skills[name] = Skill{}
		for branch, commit := range versions.Heads {
			s.Skills[name][branch] = Version{branch, commit, versions.Revisions[branch]}
		}
	}
	return s
}

// ReadShelf reads every repository, and so notices what plain git has changed.
func ReadShelf(lib *library.Library) (*Shelf, error) {
	names, err := lib.Names()
	s := &Shelf{library: lib, Skills: map[string]Skill{}, Damaged: map[string]error{}}
	for _, name := range names {
		if versions, err := ReadSkill(lib, name); err != nil {
			s.Damaged[name] = err
		} else {
			s.Skills[name] = versions
		}
	}
	return s, err
}

func (s *Shelf) Names() []string { return slices.Sorted(maps.Keys(s.Skills)) }

// NamesIn returns the names of a project's skills.
func (s *Shelf) NamesIn(project string) []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool { return s.Skills[name].Latest().Project != project })
}

// Taken reports whether a new skill must do without a name. That of a damaged
// skill is free, so that its topic waits for it and gets no second skill.
func (s *Shelf) Taken(name string) bool {
	return s.Damaged[name] == nil && (s.Skills[name] != nil || s.library.Has(name))
}

func (s *Shelf) Problems() []client.Problem {
	problems := []client.Problem{}
	for _, name := range slices.Sorted(maps.Keys(s.Damaged)) {
		advice := "restore a backup, or move this folder away, and `knack learn` writes the skill again without its history"
		if errors.Is(s.Damaged[name], fs.ErrPermission) {
			advice = "make this folder readable; until then the skill stays as it is installed"
		}
		problems = append(problems, client.Problem{Path: s.library.Path(name), Reason: fmt.Sprintf("cannot read %v; %s", s.Damaged[name], advice)})
	}
	return problems
}

// Require refuses a skill that lacks a branch.
func (s Skill) Require(name string, branch domain.Branch) error {
	if _, ok := s[branch]; ok {
		return nil
	}
	switch branch {
	case domain.Review:
		return fault.Invalid("no version of %s waits for approval\nhint: `knack status` lists those that do; `knack lesson reject` takes a line out of a live skill", name)
	case domain.Staging:
		return NoTrial(name)
	}
	return fault.Invalid("%s is not live\nhint: `knack skill list` shows its state", name)
}

// Restorable returns the commit that restoring a skill would bring back: its retired version, or else the last that was turned down.
func (s Skill) Restorable(life domain.Life) string {
	if v := s.Current(); v.Branch == domain.Retired {
		return v.Commit
	}
	if n := len(life.Discards); n > 0 {
		return life.Discards[n-1].Commit
	}
	return ""
}

func NoTrial(name string) error {
	return fault.Invalid("no version of %s is on trial\nhint: `knack skill trials %[1]s` shows what came of the earlier ones", name)
}

func NoSuchSkill(name string) error {
	return fault.NotFound("there is no skill named %q\nhint: `knack skill list` shows the skills", name)
}

func NameTaken(name string) error {
	return fault.Invalid("there is a skill named %s already\nhint: `knack skill show %[1]s` prints it", name)
}
