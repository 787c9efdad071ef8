package install

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
)

// reconciler compares a goal with the ledger and the disk, and holds the steps
// that close the gap.
type reconciler struct {
	opts    Options
	symlink func(target, path string) error
	goal    *goal
	// old is the ledger's records, and next what they will be after the steps.
	old, next map[string]record
	steps     []step
	problems  []Problem
	checkouts checkoutCache
}

type step struct {
	Change
	// during recognises the path before, amid and after the step.
	during record
	do     func() error
}

func (in *Installer) reconcile(g *goal) *reconciler {
	r := &reconciler{
		opts: in.opts, symlink: in.symlink, goal: g,
		old: in.ledger.relocated(), next: map[string]record{},
		problems: slices.Clone(g.problems), checkouts: checkoutCache{},
	}
	for path, rec := range g.strays.records {
		if known, ok := r.old[path]; ok {
			rec = known.or(rec)
		}
		r.old[path] = rec
	}
	r.disownCommitted()
	// Each kind refers to the ones before it.
	kinds := []kind{renderedKind, committedKind, skillKind, fileKind, settingsKind}
	wanted, recorded := lists.SortedKeys(g.wants), lists.SortedKeys(r.old)
	for _, k := range kinds {
		for _, path := range wanted {
			if w := g.wants[path]; w.Kind == k && (w.Checkout == "" || disk.IsFolder(w.Checkout)) {
				r.install(path, *w)
			}
		}
	}
	for _, k := range slices.Backward(kinds) {
		for _, path := range recorded {
			if rec := r.old[path]; rec.Kind == k && g.wants[path] == nil {
				r.retract(path, rec)
			}
		}
	}
	for _, s := range g.own {
		r.handBack(s)
	}
	// Git is told first, so that a kill leaves nothing in git status.
	steps := r.steps
	r.steps = nil
	r.setExcludes()
	r.steps = append(r.steps, steps...)
	return r
}

func (r *reconciler) install(path string, w want) {
	w.Agents = lists.Union(w.Agents, r.goal.failedAgents(r.old[path]))
	switch {
	case w.Kind == committedKind:
		r.next[path] = record{purpose: w.purpose}
	case w.Kind == settingsKind:
		r.setEntries(path, w)
	case w.Kind != renderedKind && isTheirs(path, r.old[path], &w):
		r.problems = append(r.problems, theirs(path))
	case w.Kind == skillKind:
		r.placeSkill(path, w)
	default:
		r.placeFiles(path, w, Write)
	}
}

// retract takes back what is no longer wanted.
func (r *reconciler) retract(path string, rec record) {
	switch {
	case disk.Absent(path):
		// Only the record is left, and it goes by not being in next.
	case r.goal.holds(rec), rec.Kind == renderedKind && r.linked(path):
		r.next[path] = rec
	case rec.Kind == settingsKind:
		r.setEntries(path, want{purpose: rec.purpose})
	case linksTo(path, rec.Link), linksTo(path, filepath.Join(r.opts.renderedDir(), filepath.Base(path))):
		r.remove(path, func() error { return disk.RemoveFile(path) })
	case len(rec.Sums) > 0:
		r.removeFiles(path, rec)
	case rec.Unverified:
		r.keepAndRemove(path)
	}
}

func (r *reconciler) linked(dir string) bool {
	for _, rec := range r.next {
		if rec.Link == dir {
			return true
		}
	}
	return false
}

// change adds a step after which path is as rec says.
func (r *reconciler) change(action Action, path string, rec record, do func() error) {
	r.next[path] = rec
	r.addStep(action, path, rec.or(r.old[path]), do)
}

// remove adds a step after which nothing of knack's is at path.
func (r *reconciler) remove(path string, do func() error) {
	r.addStep(Remove, path, r.old[path], do)
}

func (r *reconciler) addStep(action Action, path string, during record, do func() error) {
	change := Change{Action: action, Path: path, Skill: during.skill(), Agents: slices.Clone(during.Agents)}
	r.steps = append(r.steps, step{change, during, do})
}

// leave keeps path's record as it is, and reports why.
func (r *reconciler) leave(path string, p Problem) {
	if rec, ok := r.old[path]; ok {
		r.next[path] = rec
	}
	p.Fault = p.Fault || r.goal.uninstall
	r.problems = append(r.problems, p)
}

// Fault returns the Problem for a path that could not be read or written, with the next step.
func Fault(path string, err error) Problem {
	next := "check the path and its permissions"
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		next = "free some space"
	}
	return Problem{Path: path, Reason: fmt.Sprintf("%v; %s, then try again", err, next), Fault: true}
}

func (r *reconciler) plan() Plan {
	p := Plan{Problems: r.problems, goal: r.goal}
	for _, s := range r.steps {
		p.Changes = append(p.Changes, s.Change)
	}
	return p
}

// writeAhead returns a ledger that is true wherever the steps are cut short.
func (r *reconciler) writeAhead(folders []string) ledger {
	records := maps.Clone(r.next)
	var missing []string
	for _, s := range r.steps {
		records[s.Path] = s.during
		for dir := filepath.Dir(s.Path); dir != r.opts.Dir && dir != filepath.Dir(dir) && disk.Absent(dir); dir = filepath.Dir(dir) {
			missing = append(missing, dir)
		}
	}
	return ledger{Records: records, Folders: lists.Union(folders, missing)}
}

// closeRendered makes the folder of rendered skills private before a skill is written there.
func (r *reconciler) closeRendered() {
	if slices.ContainsFunc(r.steps, func(s step) bool { return s.during.Kind == renderedKind && s.Action != Remove }) {
		_ = os.MkdirAll(r.opts.renderedDir(), 0o700) // each step reports its own failure
	}
}

// run takes the steps, and corrects next for those that fail.
func (r *reconciler) run() Plan {
	done := Plan{Problems: r.problems}
	for _, s := range r.steps {
		err := errors.New("a folder above it has become a link")
		if disk.RealParent(s.Path) == s.Path {
			err = s.do()
		}
		if err != nil {
			done.Problems = append(done.Problems, Fault(s.Path, err))
			delete(r.next, s.Path)
			if !disk.Absent(s.Path) {
				r.next[s.Path] = s.during
			}
			continue
		}
		if s.Action == Link && r.next[s.Path].Fallback {
			s.Action = Copy
		}
		done.Changes = append(done.Changes, s.Change)
	}
	return done
}

// prune removes those of knack's folders that are empty, and returns the ones
// to remember. Sorted backwards, a folder comes before its parent.
func (r *reconciler) prune(folders []string) []string {
	forget := r.goal.uninstall && len(r.next) == 0
	var kept []string
	for _, dir := range slices.Backward(folders) {
		if disk.RealParent(dir) == dir && !disk.RemoveEmptyFolder(dir) && !forget {
			kept = append(kept, dir)
		}
	}
	slices.Sort(kept)
	return kept
}
