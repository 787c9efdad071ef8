// Package checkout finds git checkouts, and says which files and tasks they have.
// It only reads: it needs no git binary and runs nothing that a repository configures.
package checkout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Checkout is a git work tree.
type Checkout struct {
	// Root is its top folder, with links resolved.
	Root string
	// CommonDir is the git folder that it shares with its linked worktrees.
	CommonDir string
	// Remote is the URL, as written, of origin, else of upstream or the only
	// remote. It may hold credentials.
	Remote string
}

// Find returns the innermost checkout that holds dir, which must exist.
func Find(dir string) (Checkout, bool) {
	root, ok := resolve("", dir)
	if !ok {
		return Checkout{}, false
	}
	for {
		if common, ok := commonDir(root); ok {
			return Checkout{Root: root, CommonDir: common, Remote: readConfig(common).remote()}, true
		}
		parent := filepath.Dir(root)
		if parent == root {
			return Checkout{}, false
		}
		root = parent
	}
}

// GitDir returns the folder with the HEAD and the index of the checkout whose
// top folder is root.
func GitDir(root string) (string, bool) {
	dir := filepath.Join(root, ".git")
	if target, ok := strings.CutPrefix(readText(dir), "gitdir: "); ok {
		dir = target
	}
	dir, ok := resolve(root, dir)
	if !ok || readText(filepath.Join(dir, "HEAD")) == "" {
		return "", false
	}
	return dir, true
}

// Worktrees returns the sorted roots of the main checkout and of all linked
// worktrees that exist.
func (c Checkout) Worktrees() []string {
	candidates := []string{c.Root, filepath.Dir(c.CommonDir), readConfig(c.CommonDir).worktree}
	linked, _ := os.ReadDir(filepath.Join(c.CommonDir, "worktrees"))
	for _, entry := range linked {
		dir := filepath.Join(c.CommonDir, "worktrees", entry.Name())
		if dotGit, ok := resolve(dir, readText(filepath.Join(dir, "gitdir"))); ok {
			candidates = append(candidates, filepath.Dir(dotGit))
		}
	}
	var roots []string
	for _, candidate := range candidates {
		if root, ok := resolve(c.CommonDir, candidate); ok {
			if common, ok := commonDir(root); ok && common == c.CommonDir {
				roots = append(roots, root)
			}
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

func commonDir(root string) (string, bool) {
	dir, ok := GitDir(root)
	if !ok {
		return "", false
	}
	if common := readText(filepath.Join(dir, "commondir")); common != "" {
		return resolve(dir, common)
	}
	return dir, true
}

// resolve returns the real place of an existing path that may be relative to base.
func resolve(base, path string) (string, bool) {
	if path == "" {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", false
	}
	path, err = filepath.EvalSymlinks(path)
	return path, err == nil
}

// readText returns a file's trimmed content, or nothing if it is not a small
// regular file: opening a pipe would block.
func readText(path string) string {
	const limit = 4 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return ""
	}
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
}
