package core_test

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

func TestPackagesStaySmall(t *testing.T) {
	const coreLimit, packageLimit = 2500, 3000
	lines := map[string]int{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		code, err := os.ReadFile(name)
		lines[path.Join("core", path.Dir(name))] += bytes.Count(code, []byte("\n"))
		return err
	})
	if err != nil || lines["core"] == 0 {
		t.Fatalf("core's code was not read: %v", err)
	}
	for pkg, n := range lines {
		limit := packageLimit
		if pkg == "core" {
			limit = coreLimit
		}
		if n > limit {
			t.Errorf("%s has %d lines outside its tests, and may have %d: move one of its jobs to a package of its own", pkg, n, limit)
		}
	}
}
