package cli

import (
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knack/knack/internal/leaktest"
)

// hyphenate sets a variable to the name that Claude Code gives a folder.
func hyphenate(ts *testscript.TestScript, args []string) {
	ts.Setenv(args[0], regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(args[1], "-"))
}

// requireNowhere requires that no byte below a folder holds one of the words. Negated, it requires that each is found.
func requireNowhere(ts *testscript.TestScript, negated bool, args []string) {
	found := leaktest.Dir(ts.Value(testKey{}).(testing.TB), ts.MkAbs(args[0]), args[1:]...)
	for _, word := range args[1:] {
		if (len(found[word]) > 0) != negated {
			ts.Fatalf("%s is in %q", word, found[word])
		}
	}
}

// testKey is the key of a script's test among its values.
type testKey struct{}
