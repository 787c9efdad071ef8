package mining

import (
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
)

// weighHeld compares the lessons in a project's skills with those that stand. It adds to those a mined
// lesson that the person approved, as long as the sessions do not speak against it.
func (p *Pass) weighHeld(m *mining, standing []domain.Lesson, dropped []writing.Dropped) ([]domain.Lesson, skillset.Withdrawals) {
	withdrawn, approved := skillset.Withdrawals{}, p.Approvals(m.Project.Project)
	for _, held := range p.Shelf.Lessons() {
		l, s := held.Lesson, p.Shelf.Skills[held.Skill]
		if v := s[held.Branch]; !m.WasKnownAs(held.Project) || v.Topic == domain.OwnTopic || s.FromHub() || slices.ContainsFunc(standing, l.Says) {
			continue
		}
		if slices.ContainsFunc(standing, l.SameClaim) {
			// The claim stands in other words. These may stay while those wait, unless they name what is gone.
			if _, g := m.Recheck(l); g == guard.GoneFromCheckout {
				withdrawn[l.ID] = g
			}
			continue
		}
		if !l.Modelled() && !m.Notes.Replied && held.Branch == domain.Main && slices.ContainsFunc(approved, l.SameClaim) {
			if l, g := m.Recheck(l); g == "" && l.Doubt == "" {
				standing = append(standing, l)
				continue
			}
		}
		if g := m.WhyDropped(l, dropped); g != "" {
			withdrawn[l.ID] = g
		}
	}
	return standing, withdrawn
}
