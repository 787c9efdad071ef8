package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/knack/knack/core/internal/store/kv"
)

func holds(t *testing.T, dir, text string) bool {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir+"*", "*"))
	for _, file := range files {
		if content, err := os.ReadFile(file); err != nil {
			t.Fatal(err)
		} else if bytes.Contains(content, []byte(text)) {
			return true
		}
	}
	return false
}

func TestPurgeLeavesNoDeletedValueOnDisk(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(s.Registry.Put("a", Registered{Label: "confidential"}), s.Registry.Put("b", Registered{Label: "kept"}),
		s.Rest(), s.Registry.Delete("a"), s.Purge(t.Context()), s.Rest())
	if err != nil || !holds(t, dir, "confidential") {
		t.Fatalf("this test needs a deleted value that is still on disk: %v", err)
	}
	if err := errors.Join(s.WantPurge(), s.Purge(t.Context())); err != nil {
		t.Fatal(err)
	}
	kept, _, err := s.Registry.Get("b")
	wanted, _ := s.WantsPurge()
	if err = errors.Join(err, s.Close()); err != nil || kept.Label != "kept" || wanted || holds(t, dir, "confidential") {
		t.Errorf("got %+v, still marked %v, %v", kept, wanted, err)
	}
}

func TestOpenFinishesAPurgeThatWasKilled(t *testing.T) {
	for name, killed := range map[string]func(dir string) error{
		"while copying": func(dir string) error { return os.Mkdir(dir+".fresh", 0o700) },
		"between the renames": func(dir string) error {
			return errors.Join(kv.CopyBadger(dir, dir+".fresh"), os.Rename(dir, dir+".stale"))
		},
		"while deleting": func(dir string) error { return os.Mkdir(dir+".stale", 0o700) },
	} {
		dir := filepath.Join(t.TempDir(), "store")
		s, err := Open(dir)
		if err == nil {
			err = errors.Join(s.Began.Put("install", true), s.Close(), killed(dir))
		}
		if err == nil {
			s, err = Open(dir)
		}
		if err != nil {
			t.Fatal(name, err)
		}
		began, _, err := s.Began.Get("install")
		left, _ := filepath.Glob(dir + ".*")
		if err = errors.Join(err, s.Close()); err != nil || !began || len(left) > 0 {
			t.Errorf("%s: got %v, %v, %v", name, began, left, err)
		}
	}
}
