package fix

import (
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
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
func (f fix) errorReturned(survived []observe.Moment) bool {
	last := f.lastCure().Time
	since := slices.DeleteFunc(slices.Clone(survived), func(at observe.Moment) bool { return !at.Time.After(last) })
	return f.outweighs(since, threshold.FixFailedLately)
}

// isUnneeded reports whether commands that used to fail have passed without the fix since the last failure.
func (m *Miner) isUnneeded(f fix, before time.Time) bool {
	// What was run first leaves its effect behind, so a later pass without it says nothing.
	if f.kind == runFirst || f.kind == unstated {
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
		for _, s := range m.project.Like(failed) {
			// A session that never left its sandbox may not have had one.
			if c := s.Call; c.Time.After(f.support.Last) && c.Time.Before(before) && s.Passed() && !c.Escalated &&
				c.Session.Root != last.Session.Root && c.Session.Setting == setting &&
				(!sandbox || slices.ContainsFunc(c.Session.Calls, func(c *observe.Call) bool { return c.Escalated })) {
				passes = append(passes, c.Moment)
			}
		}
	}
	return f.outweighs(passes, threshold.FixUnneededLately)
}

// setting returns the variable or the flag that the remedy gives a value to, or "".
func (r remedy) setting() string {
	switch {
	case r.kind == setVariable, r.kind == addFlag && r.detail != "":
		return r.name
	case r.kind == replaceWord:
		if flag := flagOf(r.name); flag != r.name {
			return flag
		}
	}
	return ""
}

// valueIn returns what a step gives to a variable or a flag.
func valueIn(s *observe.Step, setting string) (value string, given bool) {
	for _, v := range slices.Backward(s.Env) {
		if v.Name == setting {
			return v.Value.Text, true
		}
	}
	for _, a := range s.Args {
		if setting != "" && a.Flag == setting {
			return a.Value.Text, true
		}
	}
	return "", false
}

// replacements returns the passing runs by which the latest sessions gave a fix's variable or flag another value
// than the old one, if they are enough to outweigh it. A run counts if the old value had just failed, or if it
// cured the fix's error with a value that was new to the project and that the other runs agree on.
func (m *Miner) replacements(f fix, old string, before time.Time) []*observe.Step {
	setting := f.setting()
	if setting == "" {
		return nil
	}
	var since []*observe.Step
	var lastPass time.Time
	used, earlier := map[string]bool{}, map[string]bool{}
	for _, s := range m.project.Steps(commonHead(f.shown)) {
		if value, given := valueIn(s, setting); given && value == old && s.Passed() && s.Call.Time.Before(before) && s.Call.Time.After(lastPass) {
			lastPass = s.Call.Time
		}
	}
	failedIn := map[*observe.Session]*observe.Step{}
	var forced []*observe.Step
	for _, s := range m.project.Steps(commonHead(f.shown)) {
		value, given := valueIn(s, setting)
		switch failed := failedIn[s.Call.Session]; {
		case !given || !s.Call.Time.Before(before):
		case !s.Call.Time.After(lastPass):
			earlier[value] = earlier[value] || s.Passed()
		case value == old && s.Call.Failed:
			failedIn[s.Call.Session] = s
		case !s.Passed():
		case failed != nil && slices.Contains(after(failed), s.Call):
			forced, since, used[value] = append(forced, s), append(since, s), true
		case !earlier[value] && m.isRetry(f.cause, s):
			since, used[value] = append(since, s), true
		}
	}
	if len(used) == 1 && observe.CountRoots(observe.Moments(since)) >= threshold.FixFailedLately {
		return since
	}
	if f.outweighs(observe.Moments(forced), threshold.FixFailedLately) {
		return forced
	}
	return nil
}

// isRetry reports whether a step was the next attempt after a failure with the cause.
func (m *Miner) isRetry(cause string, s *observe.Step) bool {
	return slices.ContainsFunc(m.episodesOf(cause), func(e episode) bool { return e.later == s })
}
