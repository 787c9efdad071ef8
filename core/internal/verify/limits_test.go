package verify

import (
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/verify/cmdline"
)

func TestNestingIsLimited(t *testing.T) {
	substitutions := func(n int) string {
		return "```\n" + strings.Repeat("a $(", n-1) + "a" + strings.Repeat(")", n-1) + "\n```"
	}
	for name, nested := range map[string]func(int) string{
		"quotes":        func(n int) string { return strings.Repeat(">", n) + "a" },
		"lists":         func(n int) string { return strings.Repeat("- ", n) + "a" },
		"numbers":       func(n int) string { return strings.Repeat("12. ", n) + "a" },
		"indented":      func(n int) string { return "a\n" + strings.Repeat("  ", n-1) + "- a" },
		"pipes":         func(n int) string { return "`" + strings.Repeat("a|", n-1) + "a`" },
		"substitutions": substitutions,
	} {
		for _, n := range []int{cmdline.Deepest, cmdline.Deepest + 1, 20_000} {
			if found := Safety(nested(n)); found.Refused() != (n > cmdline.Deepest) || strings.Contains(found.String(), "nested") != (n > cmdline.Deepest) {
				t.Errorf("%s, %d deep: %q", name, n, found)
			}
		}
	}
	if found := Command(strings.Repeat("eval ", 5) + "sudo a"); !found.Refused() {
		t.Errorf("code in five shells gave %q", found)
	}
}

func TestWhatWouldGrowWithoutEndIsRefused(t *testing.T) {
	parameter := func(open, inmost string, n int) string {
		return "format: 1\nprompt: a {{x}}\nparameters: {required: [x], properties: {x: " + strings.Repeat(open, n) + inmost + strings.Repeat("}", n) + "}}"
	}
	for file, want := range map[string]string{
		parameter("{items: ", "{}", 5000):                          "nested over 200 deep",
		parameter("{type: array, minItems: 256, items: ", "{}", 6): "`examples` can give others",
		parameter("[", "", 20_000):                                 "max depth of 10000",
		"format: 1\nprompt: " + strings.Repeat("a ", 128<<10):      "over 256 KiB",
	} {
		if found := Runnable(file); !found.Refused() || !strings.Contains(found.String(), want) {
			t.Errorf("%.100s gave %.300q, want %q", file, found, want)
		}
	}
}
