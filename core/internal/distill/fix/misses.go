package fix

import (
	"slices"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/domain"
)

// followed counts the roots that were given the fix and then tried it.
func (f fix) followed() domain.Followed {
	_, survived := f.misses(slices.DeleteFunc(slices.Clone(f.episodes), func(e *episode) bool { return !f.told[e.failed] }))
	cured := slices.DeleteFunc(slices.Clone(f.cured), func(s *observe.Step) bool { return !f.told[s] })
	return domain.Followed{Worked: observe.CountRoots(observe.Moments(cured)), Failed: observe.CountRoots(survived)}
}

// misses returns the failures that went away without any remedy, and those that the remedy did not cure.
func (f fix) misses(episodes []*episode) (unaided, survived []observe.Moment) {
	cured := observe.Roots{}
	for _, s := range f.cured {
		cured[s.Call.Session.Family()] = true
	}
	for _, e := range episodes {
		tried := e.survived && slices.ContainsFunc(e.tried, func(t trial) bool { return t.Remedy == f.Remedy && !t.cured })
		switch {
		case (tried || f.appliedIn(e.failed)) && !cured[e.failed.Call.Session.Family()]:
			survived = append(survived, e.failed.Call.Moment)
		case e.unaided():
			unaided = append(unaided, e.failed.Call.Moment)
		}
	}
	return unaided, survived
}

// appliedIn reports whether a step is the failed command with the fix made to it, or run just before it.
func (f fix) appliedIn(s *observe.Step) bool {
	switch f.Kind {
	case remedy.SetVariable:
		return f.sameValueIn(s)
	case remedy.RunFirst:
		return !f.isRepair() && slices.ContainsFunc(justBefore(s), f.In)
	case remedy.Substitute, remedy.Respell:
		return false
	}
	return f.In(s)
}

// justBefore returns the steps before one in its call, and those of the call before if that passed and no file has changed since.
func justBefore(s *observe.Step) []*observe.Step {
	c := s.Call
	steps := c.Steps[:slices.Index(c.Steps, s)]
	if c.Index > 0 {
		if previous := c.Session.Calls[c.Index-1]; previous.Passed && previous.Changes == c.Changes {
			return slices.Concat(previous.Steps, steps)
		}
	}
	return steps
}

// sameValueIn reports whether a step sets the fix's variable as the fix does.
func (f fix) sameValueIn(s *observe.Step) bool {
	if f.Kind != remedy.SetVariable || len(f.passes) == 0 {
		return false
	}
	want, _ := valueIn(f.passes[0], f.Name)
	value, given := valueIn(s, f.Name)
	return given && value == want
}
