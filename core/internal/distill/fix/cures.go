package fix

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Cures returns what got a session past each failure that it overcame, by the ID of the failure's event.
// Unlike a fix, a cure need not have been seen in any other session.
func Cures(s *observe.Session) map[string]domain.Cure {
	cures, passes := map[string]domain.Cure{}, map[*observe.Call]*observe.Call{}
	for _, c := range slices.Backward(s.Calls) {
		if !c.Failed {
			continue
		}
		// The empty cause stands for any failure of the same step.
		for _, cause := range append(slices.Clone(c.Causes), "") {
			steps := culprits([]*observe.Call{c}, cause)
			if len(steps) == 0 {
				continue
			}
			if pass := follow(steps[0], cause).passAmong(passes); pass != nil {
				passes[c], cures[c.Event] = pass, domain.Cure{Passed: pass.Event, Prepared: changesBetween(steps[0], pass)}
				break
			}
		}
	}
	return cures
}

// passAmong returns the call that got past the failure, or nil. Passes has those of the later failures.
// A retry that passed in the end is preferred to another command that did the same job.
func (e *episode) passAmong(passes map[*observe.Call]*observe.Call) *observe.Call {
	tries := []*observe.Step{e.later}
	for _, t := range slices.Backward(e.tried) {
		if t.cured && t.Kind == remedy.Substitute {
			tries = append(tries, t.step)
		}
	}
	for _, s := range tries {
		switch {
		case s == nil || s.Call.Refuted():
		case !s.Call.Failed:
			return s.Call
		case passes[s.Call] != nil:
			return passes[s.Call]
		}
	}
	return nil
}

// changesBetween returns the events of the few commands that changed something between a failure and a pass, in order.
// Of too many, it keeps the last of those that edit, prepare, or were named by the error.
func changesBetween(failed *observe.Step, pass *observe.Call) (events []string) {
	const most = 5
	var all, likely []*observe.Call
	for _, c := range pass.Session.Calls[failed.Call.Index+1 : pass.Index] {
		steps := slices.DeleteFunc(slices.Clone(c.Steps), func(s *observe.Step) bool { return !changes(s) || isAttempt(failed, s) })
		if len(steps) == 0 || slices.ContainsFunc(all, func(seen *observe.Call) bool { return seen.Script == c.Script }) {
			continue
		}
		if all = append(all, c); slices.ContainsFunc(steps, func(s *observe.Step) bool {
			return s.Edits() || prepares(s) || observe.Mentions(failed.Call.Output(), s.Head)
		}) {
			likely = append(likely, c)
		}
	}
	if len(all) > most && len(likely) > 0 {
		all = likely
	}
	for _, c := range all[max(0, len(all)-most):] {
		events = append(events, c.Event)
	}
	return events
}

// changes reports whether a step may have changed what a later command finds. Most inline scripts only print.
func changes(s *observe.Step) bool {
	if s.Edits() {
		return (s.Call.Status != adapter.Failed || len(s.Call.Work()) > 0) &&
			(!observe.IsInterpreter(s.Program()) || strings.Contains(strings.ToLower(s.Call.Script), "write") || slices.ContainsFunc([]string{"-i", "-pi", "-0pi"}, s.Has))
	}
	task := s.Task()
	return !s.Call.Failed && !s.Reads() && !s.Asks() && !s.Inspects() && !s.Rehearses() && (rewrites(s) || (task != observe.Test && task != observe.Lint))
}
