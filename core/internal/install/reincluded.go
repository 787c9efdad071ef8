package install

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/repo"
)

const (
	ignoreFile    = ".gitignore"
	ignoreComment = "# knack installed this, and `knack uninstall` removes it.\n"
	// ignoreAll ends the .gitignore in a copy of a skill.
	ignoreAll = "\n" + ignoreComment + "*\n"
)

// checkoutCache holds the git checkout of each folder that was looked up.
type checkoutCache map[string]checkout.Checkout

// of returns the git checkout that a path is in or will be in.
func (cache checkoutCache) of(path string) (checkout.Checkout, bool) {
	dir := filepath.Dir(path)
	c, ok := cache[dir]
	if !ok {
		if disk.Absent(dir) && dir != path {
			c, _ = cache.of(dir)
		} else {
			c, _ = checkout.Find(dir)
		}
		cache[dir] = c
	}
	return c, c.Root != ""
}

// reincluded reports whether a .gitignore would have git list path, whatever knack puts in the exclude file.
func (cache checkoutCache) reincluded(path string) bool {
	c, ok := cache.of(path)
	return ok && c.Reincludes(path)
}

// dropIgnoreAll takes what [goal.hideReincluded] added out of the files of an installed skill.
func dropIgnoreAll(files map[string][]byte) {
	if before, after, found := bytes.Cut(files[ignoreFile], []byte(ignoreAll)); found {
		if files[ignoreFile] = slices.Concat(before, after); len(files[ignoreFile]) == 0 {
			delete(files, ignoreFile)
		}
	}
}

// hideReincluded keeps re-included paths out of git status by a deeper .gitignore, which overrides the others.
// A skill becomes a copy with one inside, since the folder around it may have the team's own. Other files get one beside them.
func (g *goal) hideReincluded() {
	checkouts := checkoutCache{}
	for _, path := range lists.SortedKeys(g.wants) {
		c, _ := checkouts.of(path)
		switch w := g.wants[path]; {
		case w.Kind == skillKind && (checkouts.reincluded(path) || w.copied && repo.ExportedBeside(c, path)):
			w.copied, w.files = true, maps.Clone(w.files)
			w.files[ignoreFile] = slices.Concat(w.files[ignoreFile], []byte(ignoreAll))
		case w.Kind == fileKind && checkouts.reincluded(path):
			beside := filepath.Join(filepath.Dir(path), ignoreFile)
			if g.wants[beside] == nil {
				g.wants[beside] = &want{
					purpose: purpose{Kind: fileKind, Checkout: w.Checkout},
					files:   content{itself: []byte(ignoreComment + "/" + ignoreFile + "\n")},
				}
			}
			files := g.wants[beside].files
			files[itself] = append(files[itself], "/"+patternEscaper.Replace(filepath.Base(path))+"\n"...)
		}
	}
}
