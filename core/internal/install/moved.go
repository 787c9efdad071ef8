package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
)

const (
	movedFile = "moved.json"
	// maxMoved is how many vanished checkouts are remembered. Most are worktrees that were deleted.
	maxMoved = 100
	// The search for moved checkouts goes this deep, and looks at this many folders below each start.
	searchDepth, searchFolders = 6, 100_000
)

// movedLedger remembers what was installed in checkouts that have vanished, since they may only have been renamed.
type movedLedger struct {
	Format    int             `json:"format"`
	Checkouts []movedCheckout `json:"checkouts"`
}

// movedCheckout has the records and the folders of a checkout, by their paths from its root.
type movedCheckout struct {
	Root    string            `json:"root"`
	Records map[string]record `json:"records"`
	Folders []string          `json:"folders,omitempty"`
}

// vanished returns the checkouts that are no longer at their paths.
func (l ledger) vanished() (all []movedCheckout) {
	roots := map[string]bool{}
	for _, rec := range l.Records {
		if rec.Kind != committedKind {
			roots[rec.Checkout] = true
		}
	}
	for _, root := range lists.SortedKeys(roots) {
		if root == "" || !disk.Absent(root) {
			continue
		}
		c := movedCheckout{Root: root, Records: map[string]record{}}
		for path, rec := range l.Records {
			if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) && (rec.Checkout == root || rec.Kind == excludeKind) {
				c.Records[rel] = rec
			}
		}
		for _, dir := range l.Folders {
			if rel, err := filepath.Rel(root, dir); err == nil && filepath.IsLocal(rel) {
				c.Folders = append(c.Folders, rel)
			}
		}
		all = append(all, c)
	}
	return all
}

// moved returns the checkouts that vanished earlier, and then those that have just now.
func (in *Installer) moved() ([]movedCheckout, error) {
	var saved movedLedger
	err := disk.ReadLedger(filepath.Join(in.opts.Dir, movedFile), &saved, &saved.Format)
	for _, c := range in.ledger.vanished() {
		saved.Checkouts = append(slices.DeleteFunc(saved.Checkouts, func(old movedCheckout) bool { return old.Root == c.Root }), c)
	}
	return saved.Checkouts, err
}

// saveMoved records the vanished checkouts, but for those that were found again.
func (in *Installer) saveMoved(found map[string]bool) error {
	all, _ := in.moved() // a damaged list is written anew: links are found without it
	all = slices.DeleteFunc(all, func(c movedCheckout) bool { return found[c.Root] })
	path := filepath.Join(in.opts.Dir, movedFile)
	if len(all) == 0 {
		return disk.RemoveFile(path)
	}
	return disk.WriteLedger(path, movedLedger{Format: disk.LedgerFormat, Checkouts: all[max(0, len(all)-maxMoved):]})
}

// strays is what knack installed, and the ledger does not have at its present path.
type strays struct {
	records map[string]record
	folders []string
	// found holds the old roots of the checkouts that were found again.
	found map[string]bool
}

// findStrays searches the person's home folder, the given folders, and the surroundings of the checkouts that vanished.
func (in *Installer) findStrays(l Leaving) (strays, []Problem) {
	var problems []Problem
	moved, err := in.moved()
	if err != nil {
		problems = append(problems, Problem{Path: filepath.Join(in.opts.Dir, movedFile), Reason: err.Error()})
	}
	s := strays{records: map[string]record{}, found: map[string]bool{}}
	starts := append([]string{in.opts.Env.Home}, l.Dirs...)
	for _, dir := range l.Dirs {
		if c, ok := checkout.Find(dir); ok {
			starts = append(starts, c.Root)
		}
	}
	for _, c := range moved {
		parent := filepath.Dir(c.Root)
		for disk.Absent(parent) && parent != filepath.Dir(parent) {
			parent = filepath.Dir(parent)
		}
		starts = append(starts, parent)
	}
	r, lost := recogniser{Leaving: l, opts: in.opts, recorded: in.ledger.relocated(), strays: &s}, len(in.ledger.Records) == 0
	// An earlier uninstall leaves no ledger either, and may have left the person their edits.
	r.examine("", in.damage != nil || (lost && !in.Paused()))
	for _, start := range lists.Union(starts, nil) {
		if filepath.IsAbs(start) && start != filepath.Dir(start) {
			walkFolders(disk.RealPath(start), func(root string, hidden []string) { s.examine(root, hidden, r, lost, moved) })
		}
	}
	for _, c := range moved {
		if !s.found[c.Root] && disk.Absent(c.Root) {
			problems = append(problems, Problem{Path: c.Root, Reason: "skills were installed in this checkout, which is gone; if you moved it, run `knack uninstall` in it"})
		}
	}
	return s, problems
}

// walkFolders visits the folders that could be checkouts, nearest first, with the names in each that start with a dot.
func walkFolders(start string, visit func(dir string, hidden []string)) {
	level, left := []string{start}, searchFolders
	for range searchDepth + 1 {
		var next []string
		for _, dir := range level {
			var hidden []string
			entries, _ := os.ReadDir(dir) // a checkout that is not found is reported
			for _, e := range entries {
				switch name := e.Name(); {
				case strings.HasPrefix(name, "."):
					hidden = append(hidden, name)
				case e.IsDir() && left > 0 && !slices.Contains([]string{"node_modules", "Library", "AppData"}, name):
					next, left = append(next, filepath.Join(dir, name)), left-1
				}
			}
			if len(hidden) > 0 {
				visit(dir, hidden)
			}
		}
		level = next
	}
}

// examine takes up what is knack's in one folder: links into this home, what a vanished checkout had, and what r recognises.
func (s *strays) examine(root string, hidden []string, r recogniser, lost bool, moved []movedCheckout) {
	ours, rendered := false, r.opts.renderedDir()
	for _, name := range hidden {
		dir := filepath.Join(root, name, "skills")
		entries, _ := os.ReadDir(dir) // most have no such folder
		for _, e := range entries {
			if path, link := filepath.Join(dir, e.Name()), filepath.Join(rendered, e.Name()); linksTo(path, link) {
				s.add(disk.RealParent(path), record{purpose: purpose{Kind: skillKind, Skills: []string{e.Name()}}, Link: link})
				ours = true
			}
		}
	}
	exclude := ""
	if c, ok := checkout.Find(root); ok && c.Root == root {
		exclude = disk.RealPath(filepath.Join(c.CommonDir, "info", "exclude"))
		if text, _ := os.ReadFile(exclude); !ours && !strings.Contains(string(text), blockStart) {
			return // copies that knack does not hide from git were put there by someone else
		}
	}
	for _, c := range moved {
		if !c.isAt(root, hidden) {
			continue
		}
		ours, s.found[c.Root] = true, true
		for rel, rec := range c.Records {
			if path := filepath.Join(root, rel); disk.RealParent(path) == path {
				s.add(path, rec)
			}
		}
		for _, rel := range c.Folders {
			s.folders = append(s.folders, filepath.Join(root, rel))
		}
	}
	if ours || exclude != "" {
		ours = r.examine(root, lost) || ours
	}
	if ours && exclude != "" {
		// With no record of who made the file, it goes if it holds nothing else.
		s.add(exclude, record{purpose: purpose{Kind: excludeKind}, Created: lost})
		if lost {
			s.folders = append(s.folders, filepath.Dir(exclude))
		}
	}
}

func (s *strays) add(path string, rec record) {
	if other, ok := s.records[path]; ok {
		rec = rec.or(other)
	}
	s.records[path] = rec
}

// isAt reports whether root holds a link or a file just as knack wrote it in this checkout.
func (c movedCheckout) isAt(root string, hidden []string) bool {
	for rel, rec := range c.Records {
		if first, _, _ := strings.Cut(filepath.ToSlash(rel), "/"); strings.HasPrefix(first, ".") && !slices.Contains(hidden, first) {
			continue
		}
		path := filepath.Join(root, rel)
		if rec.Link != "" && linksTo(path, rec.Link) {
			return true
		}
		if len(rec.Sums) > 0 {
			if found, err := surveyPath(path, rec.Sums); err == nil && len(found.ours) > 0 {
				return true
			}
		}
	}
	return false
}
