package fix_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/domain"
)

func TestFixIsRightOnlyIfItWasTheCure(t *testing.T) {
	const noPython, noModule = "bash: python: command not found", "error: cannot find module 'tides'"
	edit := domain.Event{Type: "edit", Path: "tides.js", Diff: "+export {}"}
	port := session{fails("make test", noBerth), passes("PORT=8080 make test", "ok 3")}
	install := session{fails("npm test", noModule), passes("npm install", ""), passes("npm test", "3 passed")}
	for name, c := range map[string]struct {
		earlier, last session
		want          string
	}{
		"it is applied":             {port, port, "right"},
		"another value is":          {port, session{port[0], passes("PORT=1 make test", "ok 3")}, "unknown"},
		"its end is hidden":         {port, session{port[0], passes("PORT=8080 make test >/dev/null 2>&1; true", "")}, "unknown"},
		"the error stays":           {port, session{port[0], fails("PORT=8080 make test", noBerth)}, "wrong"},
		"it is run first":           {install, install, "right"},
		"an edit comes with it":     {install, session{install[0], install[1], edit, install[2]}, "unknown"},
		"a build comes with it":     {install, session{install[0], install[1], passes("npm run build", ""), install[2]}, "unknown"},
		"its substitute is run":     {session{fails("python a.py", noPython), passes("python3 a.py", "")}, session{fails("python b.py", noPython), passes("python3 b.py", "")}, "right"},
		"a formatter comes next":    {session{fails("python -m black .", noPython), passes("cargo fmt", "")}, nil, ""},
		"an inline script's word":   {session{fails(`python -c 'print("fmt")'`, noPython), passes("cargo fmt", "")}, nil, ""},
		"the rest of the script":    {session{fails("python fmt.py && cargo fmt", noPython), passes("cargo fmt", "")}, nil, ""},
		"a formatter is in between": {session{fails("git commit -m a", noPython), passes("cargo fmt", ""), passes("git commit -m a", "")}, nil, ""},
	} {
		if c.last == nil {
			c.last = c.earlier
		}
		_, matches := minerOf(daily(times(3, c.earlier...), times(1, c.last...))).Replay(nil, allowAll)
		got := ""
		if len(matches) > 0 {
			got = matches[slices.IndexFunc(matches, func(m fix.Match) bool { return m.Trajectory == "run3" })].Verdict
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %q", name, matches, c.want)
		}
	}
}

func TestRejectingAFixRejectsItsEarlierForms(t *testing.T) {
	failure := fails("make test", noBerth)
	m := minerOf(daily(times(3, failure, passes("PORT=8080 make test", "ok 3")), times(5, failure, passes("BERTH=north make test", "ok 3"))))
	if total, _ := m.Replay(nil, allowAll); total.Matched != 6 {
		t.Errorf("got %+v, want 6 matches", total)
	}
	if total, matches := m.Replay(nil, func(l domain.Lesson) bool { return l.Remedy != "BERTH" }); total.Matched != 0 {
		t.Errorf("got %+v, want none", matches)
	}
}

func TestSessionFromTheFutureOutranksNothing(t *testing.T) {
	failure := fails("make test", noBerth)
	for name, future := range map[string]session{
		"passes without the fix": {passes("make test", "ok 3")},
		"fails with it":          {fails("PORT=8080 make test", noBerth)},
		"changes its value":      {fails("PORT=8080 make test", "error: that address is taken"), passes("PORT=9090 make test", "ok 3")},
	} {
		for years, wantKept := range map[int]bool{0: false, 50: true} {
			runs := daily(times(5, failure, passes("PORT=8080 make test", "ok 3")), times(3, future...))
			for i := 5; i < len(runs); i++ {
				runs[i].Started = runs[i].Started.AddDate(years, 0, 0)
				for j := range runs[i].Events {
					runs[i].Events[j].Time = runs[i].Events[j].Time.AddDate(years, 0, 0)
				}
			}
			lessons := domain.LessonsOf(minerOf(runs).Findings())
			i := slices.IndexFunc(lessons, func(l domain.Lesson) bool { return strings.Contains(l.Text, "PORT=8080") })
			if (i >= 0) != wantKept || (wantKept && lessons[i].Last.Year() != firstDay.Year()) {
				t.Errorf("a session that %s, %d years ahead: got %+v, want the fix kept: %t", name, years, lessons, wantKept)
			}
		}
	}
}
