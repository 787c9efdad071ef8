package install

import (
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
)

// PlanWorktrees says what it would take for new worktrees to have the skills of the checkouts that they were made from.
// It needs neither the library nor the adapters, and changes nothing that is installed. Adapters' own files wait for a full plan.
func (in *Installer) PlanWorktrees() Plan {
	in.mu.Lock()
	defer in.mu.Unlock()
	installed := map[string][]string{}
	for path, rec := range in.ledger.Records {
		if rec.Kind == skillKind && rec.Checkout != "" && !disk.Absent(path) {
			installed[rec.Checkout] = append(installed[rec.Checkout], path)
		}
	}
	g := &goal{wants: map[string]*want{}, addsOnly: true}
	for _, root := range lists.SortedKeys(installed) {
		c, ok := checkout.Find(root)
		if !ok || c.Root != root {
			continue
		}
		for _, worktree := range c.Worktrees() {
			if installed[worktree] == nil && isCheckedOut(worktree) {
				for _, path := range installed[root] {
					in.wantAgain(g, path, worktree)
				}
			}
		}
	}
	if len(g.wants) == 0 || in.Paused() {
		return Plan{}
	}
	g.hideReincluded()
	return in.reconcile(g).plan()
}

// isCheckedOut reports whether git has finished writing a worktree's files, after which it writes the index.
func isCheckedOut(root string) bool {
	dir, ok := checkout.GitDir(root)
	return ok && !disk.Absent(filepath.Join(dir, "index"))
}

// wantAgain adds the skill at path to the goal for a worktree, unless it was edited or its place there is not free.
func (in *Installer) wantAgain(g *goal, path, worktree string) {
	rec := in.ledger.Records[path]
	rel, err := filepath.Rel(rec.Checkout, path)
	target := filepath.Join(worktree, rel)
	if err != nil || !disk.Absent(target) || disk.RealParent(target) != target {
		return
	}
	w := &want{purpose: rec.purpose, link: rec.Link, copied: rec.Link == "", files: content{}}
	if w.Checkout = worktree; w.Mirror {
		if !w.copied && disk.IsFolder(linkTarget(target, w.link)) {
			g.wants[target] = w
		}
		return
	} else if !w.copied {
		path, rec = rec.Link, in.ledger.Records[rec.Link]
	}
	found, err := surveyPath(path, rec.Sums)
	if err != nil || len(found.ours) == 0 || len(found.ours) < len(rec.Sums) {
		return
	}
	for name := range found.ours {
		if w.files[name], err = os.ReadFile(found.path(name)); err != nil {
			return
		}
		if info, err := os.Lstat(found.path(name)); err == nil && info.Mode()&0o100 != 0 {
			w.executable = append(w.executable, name)
		}
	}
	dropIgnoreAll(w.files)
	g.wants[target] = w
}

// WorktreeSigns returns the paths, which need not exist, that change when [Installer.PlanWorktrees] may have work.
// Any change in the folders counts too.
func (in *Installer) WorktreeSigns() (folders, paths []string) {
	paths = []string{filepath.Join(in.opts.Dir, ledgerFile)}
	for _, root := range in.Checkouts() {
		c, ok := checkout.Find(root)
		if !ok {
			continue
		}
		list := filepath.Join(c.CommonDir, "worktrees")
		folders, paths = append(folders, list), append(paths, list)
		entries, _ := os.ReadDir(list) // most checkouts have none
		for _, entry := range entries {
			if index := filepath.Join(list, entry.Name(), "index"); disk.Absent(index) {
				paths = append(paths, index)
			}
		}
	}
	return folders, paths
}
