package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/client"
)

func TestConsentShowsEveryLiveLine(t *testing.T) {
	const live = 90
	lessons := []client.Lesson{{State: client.Review, Text: "held"}, {State: client.Rejected, Text: "refused"}}
	for i := range live {
		lessons = append(lessons, client.Lesson{State: client.Live, Skill: fmt.Sprint("skill-", i/30), Text: "\x1b[2Jadvice"})
	}
	lessons[2].Rewording = "held"
	var out strings.Builder
	(&streams{out: &out}).sayLines(lessons)
	for text, want := range map[string]int{"advice": live, "skill-": 3, "2 waiting lines": 1, "held": 0, "refused": 0, "\x1b": 0} {
		if got := strings.Count(out.String(), text); got != want {
			t.Errorf("%q is shown %d times, want %d", text, got, want)
		}
	}
}
