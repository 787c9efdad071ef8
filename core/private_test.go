package core_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestHomeThatThePersonMadeIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	for made, want := range map[fs.FileMode]fs.FileMode{0o775: 0o700, 0o777 | fs.ModeSticky: 0o777} {
		home := tempDir(t)
		dir := filepath.Join(home, ".knack")
		workIn(t, home, "shop")
		must(t, os.Mkdir(dir, 0o700))
		must(t, os.Chmod(dir, made))
		learnPaths(t, openHub(t, home))
		info, err := os.Stat(dir)
		if must(t, err); info.Mode().Perm() != want {
			t.Errorf("a home of mode %v now has %v, want %v", made, info.Mode().Perm(), want)
		}
		entries, err := os.ReadDir(dir)
		must(t, err)
		for _, entry := range entries {
			info, err := entry.Info()
			if must(t, err); entry.Type() != fs.ModeSymlink && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", entry.Name(), info.Mode())
			}
		}
	}
}
