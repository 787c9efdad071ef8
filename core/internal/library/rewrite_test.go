package library

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/gittest"
)

var maskPlum = TextEdit(func(text string) string { return strings.ReplaceAll(text, "plum", "***") })

func TestRewriteLeavesNoOldObject(t *testing.T) {
	for _, packed := range []bool{false, true} {
		l := open(t, t.TempDir())
		dir := l.Path(skill)
		commit(t, l, domain.Main, "one")
		live := commit(t, l, domain.Main, "two plum", "notes/a.md")
		discarded := commit(t, l, domain.Staging, "three plum")
		must(t, l.Keep(skill, discarded), l.Drop(skill, domain.Staging))
		commit(t, l, domain.Review, "four plum")
		must(t, l.Drop(skill, domain.Review), os.WriteFile(filepath.Join(dir, "draft.md"), []byte("my plum"), 0o600))
		gittest.Run(t, dir, "tag", "-a", "v1", "-m", "a plum tag")
		gittest.Run(t, dir, "add", "draft.md")
		if packed {
			gittest.Run(t, dir, "gc", "-q")
		}

		moved, err := l.Rewrite(skill, maskPlum)
		must(t, err)
		if all := gittest.Run(t, dir, "cat-file", "--batch-all-objects", "--batch"); strings.Contains(all, "plum") {
			t.Errorf("packed %v: an object still has the word:\n%s", packed, all)
		}
		gittest.Run(t, dir, "fsck", "--strict")
		equal(t, "?? draft.md", gittest.Run(t, dir, "status", "--porcelain"))
		equal(t, true, holds(filepath.Join(dir, "draft.md"), []byte("my ***")))
		equal(t, gittest.Run(t, dir, "rev-parse", "main"), moved[live])
	}
}

func TestOpenFinishesARewrite(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir)
	old := commit(t, l, domain.Main, "a plum")
	// A folder in the way stops the rewrite after its objects are written.
	blocker := filepath.Join(l.Path(skill), ".git", movedFile)
	must(t, os.Mkdir(blocker, 0o700))
	if _, err := l.Rewrite(skill, maskPlum); err == nil {
		t.Fatal("the rewrite was not stopped")
	}
	must(t, os.Remove(blocker))

	l = open(t, dir)
	moved, err := l.Moved(skill)
	heads, unread := l.Heads(skill)
	must(t, err, unread)
	equal(t, true, maps.Equal(heads, map[domain.Branch]string{domain.Main: moved[old]}))
	equal(t, false, strings.Contains(gittest.Run(t, l.Path(skill), "cat-file", "--batch-all-objects", "--batch"), "plum"))
}
