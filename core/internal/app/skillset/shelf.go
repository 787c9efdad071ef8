package skillset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/sdk/client"
)

// ReadSkill reads the head of each of a skill's branches.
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

// Shelf holds every skill of the library in memory. The state machine keeps it up to date during a pass, even in a dry run.
type Shelf struct {
	library *library.Library
	Skills  map[string]Skill
	// Damaged holds the skills that could not be read. They stay as they are
	// installed, and hold up no others.
	Damaged map[string]error
}

// ShelfOf returns the shelf that a snapshot of the library shows.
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

// ReadShelf returns the library as it is now, for a pass. Each version has its own list of lessons and map of files.
// What those hold may be shared with other passes, and must not be changed in place.
func ReadShelf(lib *library.Library) (*Shelf, error) {
	snapshot, err := lib.Current()
	if err != nil {
		return nil, err
	}
	s := ShelfOf(lib, snapshot)
	for _, versions := range s.Skills {
		for branch, v := range versions {
			v.Lessons, v.Files = slices.Clone(v.Lessons), maps.Clone(v.Files)
			versions[branch] = v
		}
	}
	return s, nil
}

// Names returns the sorted names of the skills that could be read.
func (s *Shelf) Names() []string { return slices.Sorted(maps.Keys(s.Skills)) }

// NamesIn returns the names of a project's skills.
func (s *Shelf) NamesIn(project string) []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool { return s.Skills[name].Latest().Project != project })
}

// Taken reports whether a name is in use. A damaged skill's name counts as free,
// so that its topic waits for the repair and is not given a second skill.
func (s *Shelf) Taken(name string) bool {
	return s.Damaged[name] == nil && (s.Skills[name] != nil || s.library.Has(name))
}

// Problems describes each damaged skill, and how to repair it.
func (s *Shelf) Problems() []client.Problem {
	problems := []client.Problem{}
	for _, name := range slices.Sorted(maps.Keys(s.Damaged)) {
		advice := "restore a backup, or move this folder away, and `knack learn` writes the skill again without its history"
		if s.library.InDatabase() {
			advice = "restore a backup"
		} else if errors.Is(s.Damaged[name], fs.ErrPermission) {
			advice = "make this folder readable; until then the skill stays as it is installed"
		}
		problems = append(problems, client.Problem{Path: cmp.Or(s.library.Path(name), name), Reason: fmt.Sprintf("cannot read %v; %s", s.Damaged[name], advice)})
	}
	return problems
}
