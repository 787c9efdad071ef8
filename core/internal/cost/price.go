// Package cost counts what repeated failures and corrections cost, and what came of each lesson.
// It does no I/O. docs/report.md defines each figure.
package cost

import (
	"cmp"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/codec"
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

// start is how an occurrence began. Its numbers are indexes of the session's events, except quoted.
type start struct {
	from int
	// next is the attempt after a failure, if it was retried, and quoted the length of a correction's words.
	next, quoted      int
	retried, corrects bool
}

// bill is what an occurrence cost, going by its own session.
type bill struct {
	began          time.Time
	busy           periods
	timed, metered bool
	tokens, cached int64
}

func codeBill(c *codec.Coder, b *bill) {
	c.Time(&b.began)
	codec.List(c, (*[]period)(&b.busy), func(c *codec.Coder, p *period) {
		c.Time(&p.from)
		c.Time(&p.to)
	})
	c.Bools(&b.timed, &b.metered)
	codec.Int(c, &b.tokens)
	codec.Int(c, &b.cached)
}

// charge is an occurrence that is to be priced.
type charge struct {
	start
	bill
	session    *observe.Session
	occurrence *domain.Occurrence
}

// stretch is the events of a session from an occurrence up to its cure, or to the next attempt at one.
type stretch struct {
	*log
	from, to int
}

// log is a session, indexed for pricing.
type log struct {
	*observe.Session
	events []domain.Event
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
	l := &log{Session: s, events: s.Events(), clock: make([]time.Time, s.Length()), working: map[int]bool{}, paid: map[int]bool{}}
	var now time.Time
	used := false
	for i := range l.events {
		e := &l.events[i]
		if e.Time.After(now) {
			// A log that gives all its events one time has only a date.
			l.timed, now = l.timed || !now.IsZero(), e.Time
		}
		l.clock[i] = now
		// A total at the end of the log cannot be shared out.
		used = used || e.Type == adapter.UsageEvent
		l.metered = l.metered || (used && e.Type == adapter.CommandEvent)
	}
	for _, c := range s.Calls {
		l.working[c.Position()] = len(c.Work()) > 0
	}
	l.added = growth(l.events)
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

// price fills in what each occurrence cost. Where stretches overlap, the one that began last pays, so that
// no token of a session is counted twice, and no second of a root with its forks and sub-agents.
func price(charges []*charge) {
	bySession := map[*observe.Session][]*charge{}
	for _, c := range charges {
		bySession[c.session] = append(bySession[c.session], c)
	}
	for s, own := range bySession {
		billSession(s, own)
	}
	slices.SortStableFunc(charges, func(a, b *charge) int { return cmp.Or(b.began.Compare(a.began), cmp.Compare(b.from, a.from)) })
	paid := map[string]periods{}
	for _, c := range charges {
		o, root := c.occurrence, c.session.Root
		o.Timed, o.Metered, o.Tokens, o.Cached = c.timed, c.metered, c.tokens, c.cached
		for _, busy := range c.busy {
			o.Spent += busy.to.Sub(busy.from) - paid[root].overlap(busy)
			paid[root] = paid[root].with(busy)
		}
	}
}

// billSession gives each of one session's charges its bill.
func billSession(s *observe.Session, charges []*charge) {
	slices.SortStableFunc(charges, func(a, b *charge) int { return cmp.Compare(b.from, a.from) })
	starts := codec.Write(func(c *codec.Coder) {
		for _, charge := range charges {
			codec.Int(c, &charge.from)
			codec.Int(c, &charge.next)
			codec.Int(c, &charge.quoted)
			c.Bools(&charge.retried, &charge.corrects)
		}
	})
	bills := observe.Recall(s, codec.ListOf(codeBill), func() (bills []bill) {
		l := newLog(s)
		for _, c := range charges {
			bills = append(bills, stretch{l, c.from, l.end(c.start)}.bill())
		}
		return bills
	}, "bills", string(starts))
	for i, c := range charges {
		c.bill = bills[i]
	}
}

func (s stretch) bill() bill {
	b := bill{began: s.clock[s.from], timed: s.timed && !s.events[s.from].Time.IsZero(), metered: s.metered}
	if b.timed {
		b.busy = s.busy()
	}
	if b.metered {
		s.chargeTokens(&b)
	}
	return b
}

// chargeTokens adds up the stretch's model calls that are not yet paid for. A log may put a call's
// usage before or after the command that it wrote, so the time decides at each end, if there is one.
func (s stretch) chargeTokens(b *bill) {
	for i := s.from; i < len(s.events) && (i <= s.to || s.events[i].Type == adapter.UsageEvent); i++ {
		e, within := &s.events[i], i <= s.to
		if b.timed && !e.Time.IsZero() {
			within = e.Time.After(s.events[s.from].Time) && !e.Time.After(s.clock[s.to])
		}
		if e.Type == adapter.UsageEvent && within && !s.paid[i] {
			b.tokens, b.cached, s.paid[i] = b.tokens+s.added[i]+e.Tokens.Output, b.cached+e.Tokens.Cached, true
		}
	}
}

// busy returns the parts of a stretch in which the agent was at work.
func (s stretch) busy() (parts periods) {
	var runsUntil time.Time
	mayRun := false // a command may be running, and the log does not say for how long
	for i := s.from; i < s.to; i++ {
		e := &s.events[i]
		if e.Duration <= longestCommand && e.Time.Add(e.Duration).After(runsUntil) {
			runsUntil = e.Time.Add(e.Duration)
		}
		if e.Type != adapter.UsageEvent {
			mayRun = s.working[i] && e.Duration == 0
		}
		now := s.clock[i]
		gap, running := s.clock[i+1].Sub(now), max(0, runsUntil.Sub(now))
		switch {
		case s.events[i+1].Type == adapter.PromptEvent || gap > running+longestPause:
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
