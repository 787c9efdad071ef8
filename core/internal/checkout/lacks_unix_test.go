//go:build unix

package checkout

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

func TestPipesAreNotOpened(t *testing.T) {
	root := files{"main.go": ""}.plant(t)
	for _, name := range []string{"Makefile", ".gitignore", "mise"} {
		if err := syscall.Mkfifo(filepath.Join(root, name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if Lacks([]string{filepath.Join(root, "mise"), root}, domain.Need{Runner: "make", Task: "test"}) {
		t.Error("a Makefile that cannot be read showed that a task is gone")
	}
	if got := Layout(root); got != "./: Makefile, main.go, mise, .gitignore\n" {
		t.Errorf("the layout is %q", got)
	}
}
