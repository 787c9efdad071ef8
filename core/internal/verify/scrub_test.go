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
