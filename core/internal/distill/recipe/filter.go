package recipe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

var passCount = observe.MustCompile(`\b(\d+) pass(?:ed|ing)?\b`)

// testsPassed returns the largest number of passing tests that a step reported, or 0.
func testsPassed(s use) int {
	most := 0
	for line := range strings.Lines(s.Call.Output) {
		for _, m := range passCount.FindAll(line) {
			n, _ := strconv.Atoi(m[1])
			most = max(most, n)
		}
	}
	return most
}

// filterOf returns how a use spells its filter, such as "-k" or "-- --grep", or "".
func (c *command) filterOf(u use) string {
	i := slices.IndexFunc(u.args, c.filters)
	switch {
	case i < 0:
		return ""
	case slices.ContainsFunc(u.args[:i], func(a observe.Arg) bool { return a.Flag == "--" }):
		return "-- " + u.args[i].Flag
	}
	return u.args[i].Flag
}

// idleFilter is a finding: a filter that passes without doing its job. The runs
// that have it report about as many tests as the whole runs nearest to them in time.
type idleFilter struct {
	head, flag string
	// instead is the spelling that works, if one was seen to.
	instead string
	moments []observe.Moment
	support observe.Support
}

func (c *command) idleFilter(p *observe.Project, passed []use) (idleFilter, bool) {
	filtered := where(passed, func(u use) bool { return c.filterOf(u) != "" })
	if len(filtered) < threshold.Sessions {
		return idleFilter{}, false
	}
	whole := where(passed, func(u use) bool { return c.isWhole(u) && testsPassed(u) >= threshold.FilterSuite })
	filters, idle, worked := observe.Tally{}, map[string][]observe.Moment{}, map[string]int{}
	for _, u := range filtered {
		peers := where(whole, func(peer use) bool { return peer.part() == u.part() })
		if len(peers) == 0 {
			continue
		}
		nearest := slices.MinFunc(peers, func(a, b use) int {
			return cmp.Compare(a.Call.Time.Sub(u.Call.Time).Abs(), b.Call.Time.Sub(u.Call.Time).Abs())
		})
		switch filter, n := c.filterOf(u), testsPassed(u); {
		case n == 0:
		case threshold.Reaches(n, testsPassed(nearest), threshold.FilterIdle):
			idle[filter] = append(idle[filter], u.Call.Moment)
			filters.Add(filter, u.Call.Moment)
		default:
			worked[filter]++
		}
	}
	flag, _ := filters.Top()
	f := idleFilter{head: c.head, flag: flag, moments: idle[flag], support: p.Support(idle[flag])}
	// One run is proof enough of the spelling that works, since the number of tests shows it.
	if spelling := strings.TrimPrefix(flag, "-- "); worked[spelling] > 0 && len(idle[spelling]) == 0 {
		f.instead = spelling
	}
	return f, f.support.Stands && threshold.Reaches(len(f.moments), len(f.moments)+worked[flag], threshold.FilterIdleRuns)
}

func (f idleFilter) finding() domain.Finding {
	l := f.support.Lesson(domain.Recipe, f.head, "idle", f.flag)
	l.Program, l.Task, l.Remedy, l.Evidence = f.head, string(observe.Test), f.flag, observe.Cite(domain.Pass, f.moments)
	l.Text = "Do not pick tests with " + skillmd.Code(f.head+" "+f.flag) + ": the whole suite runs anyway."
	if f.instead != "" {
		l.Text += " Write " + skillmd.Code(f.head+" "+f.instead) + "."
	}
	return domain.FindingOf(l)
}
