package install

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// Setup registers knack's hook, MCP server and bundled skill with agents. It has a ledger of
// its own, since passes over the logs neither make nor remove these entries.
// Only one may be applied at a time.
type Setup struct {
	dir    string
	ledger setupLedger
	steps  []setupStep
	// undoing makes a fault of whatever is left in place, since agents would go on running knack.
	undoing bool
	// Problems are those of the plan, and then of applying it too.
	Problems []Problem
}

// SetupChange is a change to one file.
type SetupChange struct {
	Change
	// Lines say what the file gains ("+ ") and loses ("- ").
	Lines []string
}

// setupStep takes one file from was to text.
type setupStep struct {
	SetupChange
	was  sharedFile
	text []byte
	// next is the file's record afterwards.
	next registration
}

// PlanSetup works out how to register launcher with the agents that are
// present, and writes nothing. Files that an earlier run found by way of
// another environment are kept up to date too.
func PlanSetup(dir string, env place.Env, agents []adapter.Manifest, present func(adapter.Manifest) bool, launcher Launcher) (*Setup, error) {
	saved, err := loadSetupLedger(dir)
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
			if path, ok := firstThere(env, w.paths); ok && present(m) {
				paths = union(paths, []string{realPath(path)})
			}
			for _, path := range paths {
				wants[path] = w.and(wants[path])
			}
		}
	}
	for _, path := range union(sortedKeys(wants), sortedKeys(saved.Files)) {
		s.plan(path, wants[path])
	}
	return s, nil
}

// PlanUndoSetup works out how to take back all that was registered.
func PlanUndoSetup(dir string, env place.Env, agents []adapter.Manifest, launcher Launcher) (*Setup, error) {
	saved, err := loadSetupLedger(dir)
	if isDamaged(err) {
		saved = setupLedger{Files: map[string]registration{}}
	} else if err != nil {
		return nil, err
	}
	saved.adopt(env, agents, launcher)
	s := &Setup{dir: dir, ledger: saved, undoing: true}
	for _, path := range sortedKeys(saved.Files) {
		s.plan(path, registration{})
	}
	return s, nil
}

// firstThere returns the first of the paths that exists, or else the first.
func firstThere(env place.Env, alternatives []adapter.Path) (first string, ok bool) {
	for _, p := range alternatives {
		switch path, set := env.Resolve(p, ""); {
		case set && !absent(path):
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
	file, err := readShared(path)
	if err != nil {
		s.Problems = append(s.Problems, fault(path, err))
		return
	}
	step := setupStep{was: file, text: file.text, next: wanted}
	step.Path, step.Agents, step.Action = path, union(wanted.Agents, held.Agents), Entry
	step.next.Created = held.Created || !file.exists
	var notes []string
	if wanted.Syntax == "" && held.Syntax == "" {
		notes = step.setWhole(held, wanted)
	} else if notes, err = step.setEntries(held, wanted); err != nil {
		s.Problems = append(s.Problems, Problem{Path: path, Fault: true, Reason: fmt.Sprintf(
			"knack leaves this file alone: %v; correct it and try again, or %s", err, byHand(held, wanted))})
		return
	}
	for _, note := range notes {
		s.Problems = append(s.Problems, Problem{Path: path, Reason: note, Fault: s.undoing})
	}
	switch {
	case bytes.Equal(step.text, file.text):
		step.Action = ""
	case file.perm&0o200 == 0:
		s.Problems = append(s.Problems, Problem{Path: path, Fault: true, Reason: "this file is read-only, so knack does not edit it; " + byHand(held, wanted)})
		return
	case step.next.Created && len(bytes.TrimSpace(step.text)) == 0:
		step.Action = Remove
	case file.exists && !held.empty():
		step.Action = Update
	}
	s.steps = append(s.steps, step)
}

// Changes returns what is planned, or after [Setup.Apply] what was done.
func (s *Setup) Changes() []SetupChange {
	var changes []SetupChange
	for _, step := range s.steps {
		if step.Action != "" {
			changes = append(changes, step.SetupChange)
		}
	}
	return changes
}

// Apply makes the changes. One that fails becomes a Problem; the error is for a ledger that cannot be saved.
func (s *Setup) Apply() error {
	during := setupLedger{Files: maps.Clone(s.ledger.Files), Folders: s.ledger.Folders}
	// A folder that was made for skills is knack's too, and the bundled skill may be the last to leave it.
	installed, _ := loadLedger(s.dir) // with a damaged ledger, an empty folder may stay
	ours := func(dir string) bool { return absent(dir) || slices.Contains(installed.Folders, dir) }
	for _, step := range s.steps {
		during.Files[step.Path] = step.next.and(s.ledger.Files[step.Path])
		for dir := filepath.Dir(step.Path); step.Action != "" && ours(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			during.Folders = union(during.Folders, []string{dir})
		}
	}
	if err := during.save(s.dir); err != nil {
		return err
	}
	for i, step := range s.steps {
		if err := step.take(); err != nil {
			s.Problems, s.steps[i].Action = append(s.Problems, fault(step.Path, err)), ""
		} else if s.ledger.Files[step.Path] = step.next; step.next.empty() {
			delete(s.ledger.Files, step.Path)
		}
	}
	s.ledger.Folders = nil
	for _, dir := range slices.Backward(during.Folders) {
		if !removeEmptyFolder(dir) && len(s.ledger.Files) > 0 {
			s.ledger.Folders = union(s.ledger.Folders, []string{dir})
		}
	}
	return s.ledger.save(s.dir)
}

func (step setupStep) take() error {
	if step.Action == "" {
		return removeIfThere(step.Path + tempSuffix)
	}
	// Agents rewrite their own settings as they run.
	if now, _ := os.ReadFile(step.Path); !bytes.Equal(now, step.was.text) {
		return errors.New("another program changed the file just now")
	}
	switch {
	case step.Action == Remove:
		return removeFile(step.Path)
	case step.was.exists:
		return writeFile(step.Path, step.text, step.was.perm)
	}
	return writeFile(step.Path, step.text, 0o600) // the agent may come to keep keys in it
}

// ExamineSetup returns the agents that knack is registered with, and what has gone wrong since.
func ExamineSetup(dir string) (agents []string, problems []Problem, err error) {
	saved, err := loadSetupLedger(dir)
	for _, path := range sortedKeys(saved.Files) {
		held := saved.Files[path]
		agents = union(agents, held.Agents)
		if _, err := os.Stat(held.Program); err != nil {
			problems = append(problems, Problem{Path: path, Fault: true, Reason: "it runs " + held.Program + ", which is gone"})
		} else if !held.intactAt(path) {
			problems = append(problems, Problem{Path: path, Reason: "what knack put there has been changed or removed"})
		}
	}
	return agents, problems, err
}
