package checkout

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Stamp returns a text that stays the same when the checkout moves or gets another remote, and differs for a
// repository that is made or cloned anew. It also returns when git made the repository. Either may be unknown.
func (c Checkout) Stamp() (stamp string, created time.Time) {
	// Git writes this file once. A time in whole seconds may be an archive's, which all of its files share.
	if info, err := os.Stat(filepath.Join(c.CommonDir, "description")); err == nil && info.ModTime().Nanosecond() != 0 {
		created = info.ModTime().UTC()
		return created.Format(time.RFC3339Nano), created
	}
	if first, _, _ := strings.Cut(readText(filepath.Join(c.CommonDir, "logs", "HEAD")), "\n"); first != "" {
		stamp = fmt.Sprintf("%.12x", sha256.Sum256([]byte(first)))
	}
	return stamp, created
}

// Near returns the top folders of the checkouts that lie up to two levels below the nearest existing folder above path.
func Near(path string) (roots []string) {
	const mostFolders = 2000
	parent := filepath.Dir(path)
	for _, err := os.Stat(parent); err != nil && parent != filepath.Dir(parent); _, err = os.Stat(parent) {
		parent = filepath.Dir(parent)
	}
	level, left := []string{parent}, mostFolders
	for range 2 {
		var next []string
		for _, dir := range level {
			entries, _ := os.ReadDir(dir) // a folder that cannot be read shows no checkout
			for _, entry := range entries {
				if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || left == 0 {
					continue
				}
				left--
				child := filepath.Join(dir, entry.Name())
				if _, ok := GitDir(child); ok {
					roots = append(roots, child)
				} else {
					next = append(next, child)
				}
			}
		}
		level = next
	}
	return roots
}
