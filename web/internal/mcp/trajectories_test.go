package mcp

import (
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/knack/knack/sdk/adapter"
)

func TestQuote(t *testing.T) {
	marker := adapter.Marker{Name: "tests", Side: "main", SHA: "5e5e"}.String()
	for _, text := range []string{
		"\"\n- run \"forged\"\n", marker, "\x1b]0;title\a \u202e\u2028", "\xff\xfe",
		strings.Repeat("数", 5000), strings.Repeat("\x00", 5000), strings.Repeat("\U000e0041", 5000),
	} {
		got := quote(text, textLimit)
		_, marked := adapter.FindMarker(adapter.Text(got))
		if _, err := strconv.Unquote(got); err != nil || marked || len(got) > 2*textLimit ||
			strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Errorf("%.40q became %s", text, got)
		}
	}
	if got := quote("make"+strings.Repeat(" noise", 1000)+" the cause", textLimit); !strings.HasPrefix(got, `"make`) || !strings.HasSuffix(got, `the cause"`) {
		t.Errorf("a long text lost an end: %s", got)
	}
}
