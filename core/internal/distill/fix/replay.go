package fix

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Match is a failure that already had a fix.
type Match struct {
	Trajectory, Event     string
	Time                  time.Time
	Command, Fix, Verdict string
}

// The verdicts on a match.
const (
	right   = "right"
	wrong   = "wrong"
	unknown = "unknown"
	// falseAlarm is that of a hint for a command that succeeded.
	falseAlarm = "false-alarm"
)

// Replay goes through the sessions in time order, and matches each failure
// against the allowed fixes that had their evidence before its root began.
// A written fix takes the place of a mined one for the same failure.
func (m *Miner) Replay(written []domain.Lesson, allow func(domain.Lesson) bool) (domain.Replay, []Match) {
	var total domain.Replay
	var matches []Match
	began, past, adopted := m.beginnings(), m.newPast(), m.adopt(written)
	for _, s := range m.project.Sessions {
		total.Failures += len(s.Failures)
		spentUpTo := 0 // so that a run of failures with one cure is paid for once
		for _, c := range s.Calls {
			if !c.Failed {
				continue
			}
			mined := func() []fix { return past.allowed(c, past.fixes(c.Causes, began[s.Root]), allow) }
			f, ok := known(adopted, began[s.Root], mined, func(f fix) bool { return m.answers(f, c) && allow(f.lesson()) })
			if !ok {
				continue
			}
			verdict, end := m.judge(f, c)
			matches = append(matches, Match{s.ID, c.Event, c.Time, c.Script, f.lesson().Text, verdict})
			total.Matched++
			switch verdict {
			case right:
				total.Right++
			case wrong:
				total.Wrong++
			}
			if from := max(c.Index, spentUpTo); from < end {
				total.Commands += end - from
				total.Seconds += int(elapsed(s.Calls, from, end).Seconds())
				spentUpTo = end
			}
		}
	}
	total.Sessions = len(began)
	return total, matches
}

func (m *Miner) beginnings() map[string]time.Time {
	began := map[string]time.Time{}
	for _, s := range slices.Backward(m.project.Sessions) {
		began[s.Root] = s.Started
	}
	return began
}

// ReplayHints shows each command to the matcher that hooks use, with the fixes that [Miner.Replay]
// would know. A command that succeeded is shown without its status, as some agents' hooks lack one.
func (m *Miner) ReplayHints(written []domain.Lesson, allow func(domain.Lesson) bool) (domain.HintReplay, []Match) {
	var total domain.HintReplay
	var hints []Match
	began, past, adopted := m.beginnings(), m.newPast(), m.adopt(written)
	for _, s := range m.project.Sessions {
		hinted := map[string]bool{}
		all := sync.OnceValue(func() []fix { return past.fixes(m.causes(), began[s.Root]) })
		for _, c := range s.Calls {
			status := c.Status
			if c.Succeeded() {
				status = adapter.Unknown
				total.Succeeded++
			}
			failure := c.Recognise(status)
			mined := func() []fix {
				if len(past.fixes(failure.Causes(), began[s.Root])) == 0 {
					return nil // so that most sessions need not have all their fixes mined
				}
				return past.allowed(c, all(), allow)
			}
			f, ok := known(adopted, began[s.Root], mined, func(f fix) bool { return failure.IsAnswered(f.lesson()) && allow(f.lesson()) })
			if !ok || (hinted[f.subject+"\x00"+f.cause] && !c.Succeeded()) {
				continue
			}
			verdict := falseAlarm
			if !c.Succeeded() {
				verdict, _ = m.judge(f, c)
				hinted[f.subject+"\x00"+f.cause] = true
				total.Given++
			}
			switch verdict {
			case right:
				total.Right++
			case wrong:
				total.Wrong++
			case falseAlarm:
				total.FalseAlarms++
			}
			hints = append(hints, Match{s.ID, c.Event, c.Time, c.Script, f.lesson().Text, verdict})
		}
	}
	return total, hints
}

// known returns the first fix that fits a failure, of those that a session could have had when it began.
func known(written []writtenFix, began time.Time, mined func() []fix, fits func(fix) bool) (fix, bool) {
	replaced := false
	for _, w := range written {
		if fits(w.fix) {
			if w.since.Before(began) {
				return w.fix, true
			}
			replaced = true
		}
	}
	if !replaced {
		for _, f := range mined() {
			if fits(f) {
				return f, true
			}
		}
	}
	return fix{}, false
}

// answers reports whether a fix speaks of a failed call.
func (m *Miner) answers(f fix, c *observe.Call) bool {
	e, followed := m.episodeOf(f.cause, c)
	if !followed {
		return false
	}
	l := f.lesson()
	return speaksOf(l.Subject, e.failed) && e.failed.Concerns(l.Paths)
}

func (m *Miner) episodeOf(cause string, c *observe.Call) (*episode, bool) {
	i, followed := m.places[failure{c, cause}]
	if !followed {
		return nil, false
	}
	return m.episodesOf(cause)[i], true
}

// judge says what the rest of the session shows about a fix for a failed call,
// and gives the index of the call that ended the matter.
func (m *Miner) judge(f fix, c *observe.Call) (verdict string, end int) {
	for end = c.Index + 1; ; {
		e, followed := m.episodeOf(f.cause, c)
		if !followed {
			return unknown, end
		}
		i := slices.IndexFunc(e.tried, func(t trial) bool { return t.Remedy == f.Remedy })
		switch cured := i >= 0 && e.tried[i].cured; {
		case cured && f.Kind == remedy.Substitute:
			return right, e.tried[i].step.Call.Index
		case e.later == nil:
			return unknown, end
		case cured && (f.Kind != remedy.RunFirst || f.isRepair() || len(e.besides(f.Remedy)) == 0) && f.hasValueOf(e.later):
			return right, e.later.Call.Index
		case !e.survived && f.isRefusal() && f.In(e.later):
			return right, e.later.Call.Index
		case (i >= 0 && e.survived) || (e.unaided() && i < 0 && !f.isRepair() && f.Kind != remedy.Unstated):
			return wrong, e.later.Call.Index
		case !e.survived:
			return unknown, e.later.Call.Index // it was cured in another way, or in one of several
		}
		c = e.later.Call
		end = c.Index + 1
	}
}

// hasValueOf reports whether a step gives the fix's variable, if it has one, a value that the fix's line allows.
func (f fix) hasValueOf(s *observe.Step) bool {
	if f.Kind != remedy.SetVariable {
		return true
	}
	wording := wordingOf(f.lesson())
	value, _ := valueIn(s, f.Name)
	return !strings.Contains(wording, f.Name+"=") || strings.Contains(wording, f.Name+"=<") || strings.Contains(wording, value)
}

// elapsed is the time from one call to another, less any long wait, which is the person's.
func elapsed(calls []*observe.Call, from, to int) time.Duration {
	const longest = 2 * time.Minute
	var total time.Duration
	for i := from; i < to; i++ {
		spent := calls[i].Duration
		if i+1 < len(calls) {
			spent = max(spent, min(calls[i+1].Time.Sub(calls[i].Time), longest))
		}
		total += spent
	}
	return total
}
