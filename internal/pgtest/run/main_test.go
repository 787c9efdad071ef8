package main

import (
	"strings"
	"testing"
)

func TestSkipFailsOnlyWhereRequired(t *testing.T) {
	const passed = `{"Action": "pass", "Package": "p", "Test": "TestA"}`
	const skipped = `{"Action": "output", "Package": "p", "Test": "TestB/b", "Output": "no server\n"} {"Action": "skip", "Package": "p", "Test": "TestB/b"}`
	for _, c := range []struct {
		events       string
		required, ok bool
	}{{passed, true, true}, {passed + skipped, false, true}, {passed + skipped, true, false}, {skipped, false, false}} {
		var out strings.Builder
		err := report(strings.NewReader(c.events), &out, c.required)
		if (err == nil) != c.ok || strings.Contains(out.String(), "no server") != strings.Contains(c.events, skipped) {
			t.Errorf("%+v: got %v, and printed %q", c, err, &out)
		}
	}
}
