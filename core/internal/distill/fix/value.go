package fix

import (
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/threshold"
)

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
	setting := f.Setting()
	if setting == "" {
		return nil
	}
	var since []*observe.Step
	var lastPass time.Time
	used, earlier := map[string]bool{}, map[string]bool{}
	givings := observe.Until(before, m.givings(commonHead(f.shown), setting))
	for _, s := range givings {
		if s.value == old && s.Passed() && s.Call.Time.Before(before) && s.Call.Time.After(lastPass) {
			lastPass = s.Call.Time
		}
	}
	failedIn := map[*observe.Session]*observe.Step{}
	var forced []*observe.Step
	for _, given := range givings {
		s, value := given.Step, given.value
		switch failed := failedIn[s.Call.Session]; {
		case !s.Call.Time.Before(before):
		case !s.Call.Time.After(lastPass):
			earlier[value] = earlier[value] || s.Passed()
		case value == old && s.Call.Failed:
			failedIn[s.Call.Session] = s
		case !works(s) || value == old:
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

// giving is a step that gives a setting a value.
type giving struct {
	*observe.Step
	value string
}

// givings returns the steps of a head that give a setting a value, in order.
func (m *Miner) givings(head, setting string) []giving {
	key := [2]string{head, setting}
	found, known := m.given[key]
	if !known {
		for _, s := range m.project.Steps(head) {
			if value, given := valueIn(s, setting); given {
				found = append(found, giving{s, value})
			}
		}
		m.given[key] = found
	}
	return found
}

// isRetry reports whether a step was the next attempt after a failure with the cause.
func (m *Miner) isRetry(cause string, s *observe.Step) bool {
	return slices.ContainsFunc(m.episodesOf(cause), func(e *episode) bool { return e.later == s })
}

// latestValue returns the runs that have replaced a value with which the fix used to pass, or nil if it has kept them all.
func (m *Miner) latestValue(f fix, before time.Time) []*observe.Step {
	if f.Setting() == "" {
		return nil
	}
	asked := map[string]bool{}
	for _, s := range slices.Backward(f.passes) {
		value, _ := valueIn(s, f.Setting())
		if asked[value] {
			continue
		}
		if len(asked) == threshold.FixValues {
			break
		}
		asked[value] = true
		if runs := m.replacements(f, value, before); len(runs) > 0 {
			return runs
		}
	}
	return nil
}

// updated returns a fix with the value that the latest sessions changed it to. That value needs evidence of its own.
func (m *Miner) updated(f fix, before time.Time) fix {
	runs := m.latestValue(f, before)
	last := latest(runs)
	value, _ := valueIn(last, f.Setting())
	f.passes = slices.DeleteFunc(runs, func(s *observe.Step) bool { given, _ := valueIn(s, f.Setting()); return given != value })
	switch f.Kind {
	case remedy.AddFlag:
		f.Detail = value
	case remedy.ReplaceWord:
		f.Name = last.Args[slices.IndexFunc(last.Args, func(a observe.Arg) bool { return a.Flag == f.Setting() })].String()
	}
	var found []observe.Moment
	for _, s := range f.passes {
		at := s.Call.Moment
		at.Guided = at.WasTold(f.Setting(), value) // a skill that gave the old value did not give this one
		found = append(found, at)
	}
	f.support.Stands = m.project.Support(found).Stands
	return f
}
