package guard

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEachGuardIsNamedInATest(t *testing.T) {
	repository := os.DirFS("../../../..")
	var tests strings.Builder
	for _, dir := range []string{"core", "testdata/projects", "testdata/scripts"} {
		err := fs.WalkDir(repository, dir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, "_test.go") && !strings.HasSuffix(path, ".txtar") {
				return err
			}
			text, err := fs.ReadFile(repository, path)
			tests.Write(text)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	named := map[string]bool{}
	for _, m := range regexp.MustCompile(`(?m)^dropped ([a-z-]+) |"([a-z-]+)"|\bguard\.(\w+)`).FindAllStringSubmatch(tests.String(), -1) {
		named[strings.ToLower(strings.ReplaceAll(m[1]+m[2]+m[3], "-", ""))] = true
	}
	for _, g := range All() {
		// A script expects the reason that a person reads, with a dot for an apostrophe.
		if !named[strings.ReplaceAll(string(g), "-", "")] && !strings.Contains(tests.String(), strings.ReplaceAll(Reason(g), "'", ".")) {
			t.Errorf("no test expects the guard %s", g)
		}
	}
}
