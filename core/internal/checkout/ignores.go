package checkout

import "path/filepath"

// Ignores reports whether a .gitignore or the exclude file of the checkout at root matches a file in it.
func Ignores(root, file string) bool {
	rel, err := filepath.Rel(root, file)
	if err != nil {
		return false
	}
	t, err := openTree(root)
	if err != nil {
		return false
	}
	defer t.close()
	return t.ignored(filepath.ToSlash(rel), false)
}
