package cli

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/knack/knack/sdk/client"
)

func TestReportFitsOneScreenUnlessAllIsAskedFor(t *testing.T) {
	long := strings.Repeat("wörds\n", 40)
	repeats := slices.Repeat([]client.Repeat{{Cause: long, Cost: client.Cost{Untimed: 1}}}, 30)
	effect := &client.LessonEffect{Shown: 20, Before: &client.Rate{}, After: &client.Rate{}, NeverNeeded: true}
	r := client.Report{Sessions: 9, Undated: 1, Repeated: repeats, Corrections: repeats, Lessons: slices.Repeat([]client.Lesson{{Text: long, Effect: effect}}, 30)}
	var screen, all strings.Builder
	(&reportView{streams: &streams{out: &screen}, Report: r, width: 80}).show()
	(&reportView{streams: &streams{out: &all}, Report: r, width: 80, all: true}).show()
	lines := strings.Split(screen.String(), "\n")
	if len(lines) > 24 || slices.ContainsFunc(lines, func(line string) bool { return utf8.RuneCountInString(line) > 80 }) || !strings.Contains(screen.String(), "--all shows 79 more") {
		t.Errorf("the screen is:\n%s", &screen)
	}
	if got := strings.Count(all.String(), oneLine(long)); got != 90 {
		t.Errorf("--all has %d whole rows", got)
	}
}
