package background

import (
	"strings"
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

func TestMerge(t *testing.T) {
	for _, c := range []struct{ known, part, want string }{
		{"", "a", "a"},
		{"a\nb", "", "a\nb"},
		{"a\nb", "b", "a\nb"},
		{"b", "a\nb\nc", "a\nb\nc"},
		{"a\nb\nc", "b\nc\nd", "a\nb\nc\nd"},
		{"a\nb", "bc", "a\nb\nbc"},
		{strings.Repeat("a\n", 10000), "z", "z"},
	} {
		if got := Merge(adapter.Escape(c.known), adapter.Escape(c.part)).String(); got != c.want {
			t.Errorf("%.20q and %q give %.20q, want %q", c.known, c.part, got, c.want)
		}
	}
}
