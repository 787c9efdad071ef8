package recipe

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

var passCount = observe.MustCompile(`\b(\d+) pass(?:ed|ing)?\b`)

// testsPassed returns the largest number of passing tests that a step reported, or 0.
func testsPassed(s use) int {
	return observe.Recall(s.Call.Session, codec.Int[int], func() (most int) {
		for line := range strings.Lines(s.Call.Output()) {
			for _, m := range passCount.FindAll(line) {
				n, _ := strconv.Atoi(m[1])
				most = max(most, n)
			}
		}
		return most
	}, "tests passed", strconv.Itoa(s.Call.Index))
}

// nearestTo returns the first of the uses that are nearest to a time. They are in time order, and there is at least one.
func nearestTo(t time.Time, uses []use) use {
	from := func(t time.Time) int {
		i, _ := slices.BinarySearchFunc(uses, t, func(u use, t time.Time) int { return u.Call.Time.Compare(t) })
		return i
	}
	i := from(t)
	if i == len(uses) || (i > 0 && t.Sub(uses[i-1].Call.Time) <= uses[i].Call.Time.Sub(t)) {
		i = from(uses[i-1].Call.Time)
	}
	return uses[i]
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
	whole := map[string][]use{} // by part
	for _, u := range passed {
		if c.isWhole(u) && testsPassed(u) >= threshold.FilterSuite {
			whole[u.part()] = append(whole[u.part()], u)
		}
	}
	filters, idle, worked := observe.Tally{}, map[string][]observe.Moment{}, map[string]int{}
	for _, u := range filtered {
		peers := whole[u.part()]
		if len(peers) == 0 {
			continue
		}
		nearest := nearestTo(u.Call.Time, peers)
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
