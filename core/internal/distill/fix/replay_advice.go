package fix

import (
	"slices"

	"github.com/knack/knack/core/internal/distill/advice"
	"github.com/knack/knack/core/internal/domain"
)

// ReplayAdvice counts the commands that a hook would have warned of, from the allowed fixes and the commands
// that came before each session. It counts each one, although a hook gives a piece of advice only once in a session.
func (m *Miner) ReplayAdvice(written []domain.Lesson, allow func(domain.Lesson) bool) (total domain.AdviceReplay) {
	began, past, adopted := m.beginnings(), m.newPast(), m.adopt(written)
	for _, s := range m.project.Sessions {
		known := past.fixes(m.causes(), began[s.Root])
		for _, w := range adopted {
			if w.since.Before(began[s.Root]) {
				known = append(slices.Clip(known), w.fix)
			}
		}
		var warnings []advice.Warning
		for _, f := range known {
			if w := advice.Of(f.lesson()); allow(f.lesson()) && w.IsFounded(m.project, began[s.Root]) {
				warnings = append(warnings, w)
			}
		}
		for _, c := range s.Calls {
			warned := slices.ContainsFunc(warnings, func(w advice.Warning) bool { return w.Fits(c.Steps) })
			switch {
			case c.Passed && warned:
				total.Passed, total.BeforePassed = total.Passed+1, total.BeforePassed+1
			case c.Passed:
				total.Passed++
			case c.Failed && warned:
				total.BeforeFailed++
			}
		}
	}
	return total
}
