package fix

import (
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/threshold"
)

// outweighs reports whether the sessions that speak against a fix are enough, or many for a fix with little evidence.
func (f fix) outweighs(against []observe.Moment, enough int) bool {
	roots := observe.CountRoots(against)
	return roots >= enough || (roots > 0 && threshold.Reaches(roots, f.support.Roots, threshold.FixOutweighed))
}

func (f fix) lastCure() observe.Moment {
	return slices.MaxFunc(observe.Moments(f.cured), func(a, b observe.Moment) int { return a.Time.Compare(b.Time) })
}

// errorReturned reports whether the fix's own error has come back in spite of it since it last worked.
func (f fix) errorReturned() bool {
	last := f.lastCure().Time
	_, survived := f.misses(f.episodes)
	since := slices.DeleteFunc(survived, func(at observe.Moment) bool { return !at.Time.After(last) })
	if f.isRepair() {
		return f.outweighs(since, threshold.FixUnrepairedLately)
	}
	return f.outweighs(since, threshold.FixFailedLately)
}

// isUnneeded reports whether commands that used to fail have passed without the fix since the last failure.
func (m *Miner) isUnneeded(f fix, before time.Time) bool {
	// What was run first leaves its effect behind, so a later pass without it says nothing.
	if f.Kind == remedy.RunFirst {
		return false
	}
	var passes []observe.Moment
	head, sandbox, last, seen := commonHead(f.failures), f.isSandbox(), f.lastCure(), map[[2]string]bool{}
	for _, failed := range f.failures {
		setting := failed.Call.Session.Setting
		if failed.Head != head || f.appliedIn(failed) || seen[[2]string{setting, failed.Signature}] {
			continue
		}
		seen[[2]string{setting, failed.Signature}] = true
		for _, s := range observe.Until(before, m.project.Like(failed)) {
			// A session that never left its sandbox may not have had one.
			if c := s.Call; c.Time.After(f.support.Last) && c.Time.Before(before) && s.Proven() && !c.Escalated &&
				c.Session.Root != last.Session.Root && c.Session.Setting == setting &&
				(!sandbox || slices.ContainsFunc(c.Session.Calls, func(c *observe.Call) bool { return c.Escalated })) {
				passes = append(passes, c.Moment)
			}
		}
	}
	return f.outweighs(passes, threshold.FixUnneededLately)
}
