package fix

import (
	"slices"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/domain"
)

// Cures returns what got a session past each failure that it overcame, by the ID of the failure's event.
// Unlike a fix, a cure need not have been seen in any other session.
func Cures(s *observe.Session) map[string]domain.Cure {
	cures := map[string]domain.Cure{}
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
			if cure := follow(steps[0], cause).cureAmong(cures); cure.Passed != "" {
				cures[c.Event] = cure
				break
			}
		}
	}
	return cures
}

// cureAmong returns the episode's cure. If its next attempt failed too, that is the cure of the attempt, from later.
func (e episode) cureAmong(later map[string]domain.Cure) (cure domain.Cure) {
	var next *observe.Call
	if e.later != nil {
		next = e.later.Call
	}
	for _, t := range e.tried {
		if t.cured && t.Kind == remedy.RunFirst {
			cure.Prepared = t.step.Call.Event
		} else if t.cured && t.Kind == remedy.Substitute {
			next = t.step.Call
		}
	}
	switch {
	case next == nil || next.Refuted():
		return domain.Cure{}
	case next.Failed && cure.Prepared == "":
		return later[next.Event]
	case next.Failed:
		cure.Passed = later[next.Event].Passed
	default:
		cure.Passed = next.Event
	}
	return cure
}
