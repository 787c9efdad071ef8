// Package setup registers knack's hook, MCP server and bundled skill in agents' settings, and takes them out again.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// Setup registers knack's hook, MCP server and bundled skill with agents. It has a ledger of
// its own, since passes over the logs neither make nor remove these entries.
// Only one may be applied at a time.
type Setup struct {
	dir    string
	ledger ledger
	steps  []step
	// undoing makes a fault of whatever is left in place, since agents would go on running knack.
	undoing bool
	// Problems are those of the plan, and then of applying it too.
	Problems []install.Problem
}

// Change is a change to one file.
type Change struct {
	install.Change
	// Lines say what the file gains ("+ ") and loses ("- ").
	Lines []string
}

// step takes one file from was to text.
type step struct {
	Change
	was  disk.SharedFile
	text []byte
	// next is the file's record afterwards.
	next registration
}

// Plan works out how to register launcher with the agents that are
// present in any profile, and writes nothing. Files that an earlier run found by way of
// another environment are kept up to date too.
func Plan(dir string, env place.Env, agents []adapter.Manifest, launcher Launcher) (*Setup, error) {
	saved, err := loadLedger(dir)
	if err != nil {
		return nil, err
	}
	saved.adopt(env, agents, launcher)
	s := &Setup{dir: dir, ledger: saved}
	wants := map[string]registration{}
	for _, m := range agents {
		files, err := launcher.registrations(m)
		if err != nil {
			return nil, fmt.Errorf("the adapter %s: %w", m.Name, err)
		}
		for _, w := range files {
			paths := saved.pathsOf(w.Source)
			for _, profile := range env.ProfilesOf(m) {
				if path, ok := firstThere(profile, w.paths); ok {
					paths = lists.Union(paths, []string{disk.RealPath(path)})
				}
			}
			for _, path := range paths {
				wants[path] = w.and(wants[path])
			}
		}
	}
	for _, path := range lists.Union(lists.SortedKeys(wants), lists.SortedKeys(saved.Files)) {
		s.plan(path, wants[path])
	}
	return s, nil
}

// PlanUndo works out how to take back all that was registered.
func PlanUndo(dir string, env place.Env, agents []adapter.Manifest, launcher Launcher) (*Setup, error) {
	saved, err := loadLedger(dir)
	if disk.IsDamaged(err) {
		saved = ledger{Files: map[string]registration{}}
	} else if err != nil {
		return nil, err
	}
	saved.adopt(env, agents, launcher)
	s := &Setup{dir: dir, ledger: saved, undoing: true}
	for _, path := range lists.SortedKeys(saved.Files) {
		s.plan(path, registration{})
	}
	return s, nil
}

// firstThere returns the first of the paths that exists, or else the first.
func firstThere(env place.Env, alternatives []adapter.Path) (first string, ok bool) {
	for _, p := range alternatives {
		switch path, set := env.Resolve(p, ""); {
		case set && !disk.Absent(path):
			return path, true
		case set && !ok:
			first, ok = path, true
		}
	}
	return first, ok
}

// plan adds the step that gives a file what is wanted, which may be nothing.
func (s *Setup) plan(path string, wanted registration) {
	held := s.ledger.Files[path]
	file, err := disk.ReadShared(path)
	if err != nil {
		s.Problems = append(s.Problems, install.Fault(path, err))
		return
	}
	step := step{was: file, text: file.Text, next: wanted}
	step.Path, step.Agents, step.Action = path, lists.Union(wanted.Agents, held.Agents), install.Entry
	step.next.Created = held.Created || !file.Exists
	var notes []string
	if wanted.Syntax == "" && held.Syntax == "" {
		notes = step.setWhole(held, wanted)
	} else if notes, err = step.setEntries(held, wanted); err != nil {
		s.Problems = append(s.Problems, install.Problem{Path: path, Fault: true, Reason: fmt.Sprintf(
			"knack leaves this file alone: %v; correct it and try again, or %s", err, byHand(held, wanted))})
		return
	}
	for _, note := range notes {
		s.Problems = append(s.Problems, install.Problem{Path: path, Reason: note, Fault: s.undoing})
	}
	switch {
	case bytes.Equal(step.text, file.Text):
		step.Action = ""
	case file.Perm&0o200 == 0:
		s.Problems = append(s.Problems, install.Problem{Path: path, Fault: true, Reason: "this file is read-only, so knack does not edit it; " + byHand(held, wanted)})
		return
	case step.next.Created && len(bytes.TrimSpace(step.text)) == 0:
		step.Action = install.Remove
	case file.Exists && !held.empty():
		step.Action = install.Update
	}
	s.steps = append(s.steps, step)
}

// Changes returns what is planned, or after [Setup.Apply] what was done.
func (s *Setup) Changes() []Change {
	var changes []Change
	for _, step := range s.steps {
		if step.Action != "" {
			changes = append(changes, step.Change)
		}
	}
	return changes
}

// Apply makes the changes. One that fails becomes a Problem; the error is for a ledger that cannot be saved.
func (s *Setup) Apply() error {
	during := ledger{Files: maps.Clone(s.ledger.Files), Folders: s.ledger.Folders}
	// A folder that was made for skills is knack's too, and the bundled skill may be the last to leave it.
	madeForSkills := install.MadeFolders(s.dir)
	ours := func(dir string) bool { return disk.Absent(dir) || slices.Contains(madeForSkills, dir) }
	for _, step := range s.steps {
		during.Files[step.Path] = step.next.and(s.ledger.Files[step.Path])
		for dir := filepath.Dir(step.Path); step.Action != "" && ours(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			during.Folders = lists.Union(during.Folders, []string{dir})
		}
	}
	if err := during.save(s.dir); err != nil {
		return err
	}
	for i, step := range s.steps {
		if err := step.take(); err != nil {
			s.Problems, s.steps[i].Action = append(s.Problems, install.Fault(step.Path, err)), ""
		} else if s.ledger.Files[step.Path] = step.next; step.next.empty() {
			delete(s.ledger.Files, step.Path)
		}
	}
	s.ledger.Folders = nil
	for _, dir := range slices.Backward(during.Folders) {
		if !disk.RemoveEmptyFolder(dir) && len(s.ledger.Files) > 0 {
			s.ledger.Folders = lists.Union(s.ledger.Folders, []string{dir})
		}
	}
	return s.ledger.save(s.dir)
}

func (step step) take() error {
	if step.Action == "" {
		return disk.RemoveIfThere(step.Path + disk.TempSuffix)
	}
	// Agents rewrite their own settings as they run.
	if now, _ := os.ReadFile(step.Path); !bytes.Equal(now, step.was.Text) {
		return errors.New("another program changed the file just now")
	}
	switch {
	case step.Action == install.Remove:
		return disk.RemoveFile(step.Path)
	case step.was.Exists:
		return disk.WriteFile(step.Path, step.text, step.was.Perm)
	}
	return disk.WriteFile(step.Path, step.text, 0o600) // the agent may come to keep keys in it
}

// Examine returns the agents that knack is registered with, and what has gone wrong since.
func Examine(dir string) (agents []string, problems []install.Problem, err error) {
	saved, err := loadLedger(dir)
	for _, path := range lists.SortedKeys(saved.Files) {
		held := saved.Files[path]
		agents = lists.Union(agents, held.Agents)
		if _, err := os.Stat(held.Program); err != nil {
			problems = append(problems, install.Problem{Path: path, Fault: true, Reason: "it runs " + held.Program + ", which is gone"})
		} else if !held.intactAt(path) {
			problems = append(problems, install.Problem{Path: path, Reason: "what knack put there has been changed or removed"})
		}
	}
	return agents, problems, err
}
