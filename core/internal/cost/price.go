// Package cost counts what repeated failures and corrections cost, and what came of each lesson.
// It does no I/O. docs/report.md defines each figure.
package cost

import (
	"cmp"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

const (
	// longestThought is the most that a pause counts for while no command runs. The rest is mostly a wait for approval.
	longestThought = 2 * time.Minute
	// longestPause is the most that may pass between two events of an agent at work. A longer pause is idle time.
	longestPause = 10 * time.Minute
	// longestCommand is the longest running time that is believed. Beyond it, the machine slept or the command awaited approval.
	longestCommand = time.Hour
)

// stretch is the events of a session from an occurrence up to its cure, or to the next attempt at one.
type stretch struct {
	*log
	from, to   int
	occurrence *domain.Occurrence
}

// log is a session, indexed for pricing.
type log struct {
	*observe.Session
	// index finds an event by its ID.
	index map[string]int
	// clock holds the latest time seen up to each event, since logs are not quite in order.
	clock          []time.Time
	timed, metered bool
	// working marks the commands that do more than look at or edit files, and so may run for long.
	working map[int]bool
	// paid marks the usage events that an occurrence has been charged for.
	paid map[int]bool
	// added holds, for each usage event, the input tokens by which the context grew since the model call before it.
	added map[int]int64
}

func newLog(s *observe.Session) *log {
	l := &log{Session: s, index: make(map[string]int, len(s.Events)), clock: make([]time.Time, len(s.Events)), working: map[int]bool{}, paid: map[int]bool{}}
	var now time.Time
	used := false
	for i := range s.Events {
		e := &s.Events[i]
		if e.Time.After(now) {
			// A log that gives all its events one time has only a date.
			l.timed, now = l.timed || !now.IsZero(), e.Time
		}
		l.index[e.ID], l.clock[i] = i, now
		// A total at the end of the log cannot be shared out.
		used = used || e.Type == adapter.UsageEvent
		l.metered = l.metered || (used && e.Type == adapter.CommandEvent)
	}
	for _, c := range s.Calls {
		l.working[l.index[c.Event]] = len(c.Work()) > 0
	}
	l.added = growth(s.Events)
	return l
}

// growth returns the input that was new in each model call, by its event's index. The rest of the input is old context
// that a cache missed, which any next step would have paid for. So is that of the first call.
func growth(events []domain.Event) map[int]int64 {
	added := map[int]int64{}
	var before int64
	for i := range events {
		tokens := events[i].Tokens
		if size := tokens.Input + tokens.Cached; events[i].Type == adapter.UsageEvent && size > 0 {
			if before > 0 {
				added[i] = min(max(0, size-before), tokens.Input)
			}
			before = size
		}
	}
	return added
}

// price fills in what each stretch cost. Where stretches overlap, the one that began last pays, so that
// no token of a session is counted twice, and no second of a root with its forks and sub-agents.
func price(stretches []stretch) {
	slices.SortStableFunc(stretches, func(a, b stretch) int {
		return cmp.Or(b.clock[b.from].Compare(a.clock[a.from]), cmp.Compare(b.from, a.from))
	})
	paid := map[string]periods{}
	for _, s := range stretches {
		o := s.occurrence
		o.Timed, o.Metered = s.timed && !s.Events[s.from].Time.IsZero(), s.metered
		for _, busy := range s.busy() {
			o.Spent += busy.to.Sub(busy.from) - paid[s.Root].overlap(busy)
			paid[s.Root] = paid[s.Root].with(busy)
		}
		if o.Metered {
			s.chargeTokens()
		}
	}
}

// chargeTokens adds up the stretch's model calls that are not yet paid for. A log may put a call's
// usage before or after the command that it wrote, so the time decides at each end, if there is one.
func (s stretch) chargeTokens() {
	o := s.occurrence
	for i := s.from; i < len(s.Events) && (i <= s.to || s.Events[i].Type == adapter.UsageEvent); i++ {
		e, within := &s.Events[i], i <= s.to
		if o.Timed && !e.Time.IsZero() {
			within = e.Time.After(s.Events[s.from].Time) && !e.Time.After(s.clock[s.to])
		}
		if e.Type == adapter.UsageEvent && within && !s.paid[i] {
			o.Tokens, o.Cached, s.paid[i] = o.Tokens+s.added[i]+e.Tokens.Output, o.Cached+e.Tokens.Cached, true
		}
	}
}

// busy returns the parts of a stretch in which the agent was at work.
func (s stretch) busy() (parts periods) {
	var runsUntil time.Time
	mayRun := false // a command may be running, and the log does not say for how long
	for i := s.from; i < s.to && s.occurrence.Timed; i++ {
		e := &s.Events[i]
		if e.Duration <= longestCommand && e.Time.Add(e.Duration).After(runsUntil) {
			runsUntil = e.Time.Add(e.Duration)
		}
		if e.Type != adapter.UsageEvent {
			mayRun = s.working[i] && e.Duration == 0
		}
		now := s.clock[i]
		gap, running := s.clock[i+1].Sub(now), max(0, runsUntil.Sub(now))
		switch {
		case s.Events[i+1].Type == adapter.PromptEvent || gap > running+longestPause:
			gap = min(gap, running)
		case !mayRun:
			gap = min(gap, running+longestThought)
		}
		if gap > 0 {
			parts = parts.with(period{now, now.Add(gap)})
		}
	}
	return parts
}

type period struct{ from, to time.Time }

// periods do not overlap each other.
type periods []period

func (ps periods) overlap(other period) (total time.Duration) {
	for _, p := range ps {
		total += max(0, min(p.to.Sub(p.from), p.to.Sub(other.from), other.to.Sub(p.from), other.to.Sub(other.from)))
	}
	return total
}

// with adds a period, joined with those that it touches.
func (ps periods) with(added period) periods {
	ps = slices.DeleteFunc(ps, func(p period) bool {
		if p.to.Before(added.from) || added.to.Before(p.from) {
			return false
		}
		if added.from = domain.Earliest(added.from, p.from); p.to.After(added.to) {
			added.to = p.to
		}
		return true
	})
	return append(ps, added)
}
