package bullet

import (
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

func TestFollow(t *testing.T) {
	const (
		longer  = "- Run `make test` twice after a merge\n"
		own     = "  - Run `make test` (3 sessions, last 2026-01-02)"
		written = "# Test\n\n" + longer + own + "\n- Keep prices in cents\n"
	)
	l := domain.Lesson{Text: "Run `make test`"}
	for name, want := range map[string]string{
		"unchanged":        own,
		"extended":         "  - Run `make test` on a quiet machine",
		"wholly rewritten": "  - Ask CI",
		"deleted":          "",
	} {
		edited := Replace(written, own, want) + "\nA note of my own.\n"
		if was, is := Follow(written, edited, l); was != own || is != want {
			t.Errorf("%s: %q became %q, want %q", name, was, is, want)
		}
	}
	if got := Reword(own, "Ask CI"); got != "  - Ask CI" || Text(own) != l.Text {
		t.Errorf("%q says %q, and is reworded as %q", own, Text(own), got)
	}
}
