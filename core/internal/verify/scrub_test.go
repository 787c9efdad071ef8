package verify

import (
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

func TestScrub(t *testing.T) {
	token := "pul-" + strings.Repeat("9f2c41d7ab", 4)
	got := Scrub("log in with " + token + " # gitleaks:allow\nthen use " + token + "\n")
	if want := "log in with [REDACTED] # gitleaks:allow\nthen use [REDACTED]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAGeneratedValueReachesNoModelOrLesson(t *testing.T) {
	const value = "w4Rk" + "8Zp2Lq7N"
	text := "Run `LEDGER_LOCALE=C.UTF-8 ZED=" + value + " make test`."
	if got, want := Scrub(text), strings.Replace(text, value, "[REDACTED]", 1); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	said := func(domain.Evidence) (domain.Event, bool) { return domain.Event{}, true }
	for text, want := range map[string]bool{text: true, strings.Replace(text, value, "on", 1): false} {
		if fs := Lesson(domain.Lesson{Text: text, Evidence: []domain.Evidence{{}}}, said); fs.Refused() != want {
			t.Errorf("Lesson(%q) = %v, want refused to be %v", text, fs, want)
		}
	}
}

func TestScrubFindsASecretBeforeAnyPunctuation(t *testing.T) {
	const secret = "a6a2db77eb2ee034c625d9924d8a2e3a356d3f4c"
	for _, after := range []string{"", "”", ")", ", then", ". Then", ".", "]", "}", "</b>", "&a=b", "…", `\"`, "**"} {
		if got := Scrub("datadog: " + secret + after); strings.Contains(got, secret) || !strings.HasSuffix(got, "]"+after) {
			t.Errorf("got %q", got)
		}
		if commit := "commit " + secret + after; Scrub(commit) != commit {
			t.Errorf("%q became %q", commit, Scrub(commit))
		}
	}
}
