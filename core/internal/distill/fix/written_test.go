package fix_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
)

func written(text string, commands ...string) domain.Lesson {
	return domain.Lesson{Kind: domain.Fix, Cause: "no berth is listening", Subject: "make test", Text: text, Commands: commands}
}

func TestContradiction(t *testing.T) {
	failure, taken := fails("make test", noBerth), "error: that address is taken"
	byPort, byTarget := times(5, failure, passes("PORT=8080 make test", "ok 3")), times(5, failure, passes("make test --target north", "ok 3"))
	port, target := written("Give it a port.", "PORT=8080 make test"), written("Pass `--target north`.")
	moved := times(2, fails("PORT=8080 make test", taken), passes("PORT=9090 make test", "ok 3"))
	for name, c := range map[string]struct {
		sessions, latest []session
		lesson           domain.Lesson
		want             domain.Guard
	}{
		"nothing new":          {byPort, nil, port, ""},
		"its error returns":    {byPort, times(2, fails("PORT=8080 make test", noBerth)), port, guard.ErrorReturned},
		"it returns once":      {byPort, times(1, fails("PORT=8080 make test", noBerth)), port, ""},
		"another error":        {byPort, times(4, fails("PORT=8080 make test", "error: the tide table is wrong")), port, ""},
		"a variable changes":   {byPort, moved, port, guard.ValueChanged},
		"the line has the new": {byPort, moved, written("Use `PORT=9090`, no longer 8080."), ""},
		"the old works again":  {byPort, append(moved[:2:2], session{passes("PORT=8080 make test", "ok 3")}), port, ""},
		"a flag changes":       {byTarget, times(2, fails("make test --target north", taken), passes("make test --target south", "ok 3")), target, guard.ValueChanged},
		"it passes without":    {byPort, times(3, passes("make test", "ok 3")), port, guard.NoLongerNeeded},
		"advice on an edit":    {byPort, times(3, passes("make test", "ok 3")), written("Open the berth in the fixture."), ""},
	} {
		if got := minerOf(daily(c.sessions, c.latest)).Contradiction(c.lesson); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMatcher(t *testing.T) {
	const ignored = "The following paths are ignored by one of your .gitignore files"
	var sessions []session
	for _, name := range []string{"tides", "berths"} {
		plan, test := "docs/plans/"+name+".md", "pytest tests/test_"+name+".py"
		sessions = append(sessions, session{
			fails("git add README.md "+plan, ignored+":\ndocs/plans"), passes("git add -f README.md "+plan, ""),
			fails(test, "FAILED tests/test_"+name+".py\nerror: no chart was given"), passes("CHART=north "+test, "3 passed"),
			fails("cargo build", "error: the pilot is away"), fails("cargo test", "error: the pilot is away"),
			fails("sqlite3 tides.db 'select depth from "+name+"'", "error: no such column\nselect depth from "+name),
			fails("make lint", "error: the quay is closed"), fails("npm test", "error: the quay is closed"),
		})
	}
	m := minerOf(daily(sessions))
	for cause, want := range map[string]string{
		ignored: "git add [docs/plans]", "no chart was given": "pytest []", "the pilot is away": "cargo []", "the quay is closed": " []",
		"no such column": "sqlite3 []",
	} {
		if subject, failed, paths := m.Matcher(cause); fmt.Sprint(subject, " ", paths) != want || failed == "" {
			t.Errorf("%s: got %q, %q and %q, want %q", cause, subject, failed, paths, want)
		}
	}
}

func TestWrittenFixTakesThePlaceOfTheMinedOne(t *testing.T) {
	m := minerOf(daily(times(5, fails("make test", noBerth), passes("PORT=8080 make test", "ok 3"))))
	for text, wantRight := range map[string]int{"Set `PORT`.": 3, "Open the berth in the fixture.": 0} {
		lessons := []domain.Lesson{written(text)}
		total, matches := m.Replay(lessons, allowAll)
		hints, hinted := m.ReplayHints(lessons, allowAll)
		if total.Matched != 3 || total.Right != wantRight || total.Wrong != 0 || hints.Given != 3 || hints.Right != wantRight {
			t.Errorf("%s: got %+v and %+v, want 3 matches, of which %d right", text, total, hints, wantRight)
		}
		if slices.ContainsFunc(append(matches, hinted...), func(m fix.Match) bool { return m.Fix != text }) {
			t.Errorf("got %+v, want only %q", matches, text)
		}
	}
}
