package mining

import (
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
)

// reviewExisting compares the lessons already in a project's skills with those that mining supports now (standing), and returns
// the lessons to keep and those to withdraw. A mined lesson that the person approved is kept as long as the sessions do not
// contradict it.
func (p *Pass) reviewExisting(m *MinedProject, standing []domain.Lesson, dropped []writing.Dropped) ([]domain.Lesson, skillset.Withdrawals) {
	withdrawn, approved := skillset.Withdrawals{}, p.Approvals(m.Project.Project)
	for _, held := range p.Shelf.Lessons() {
		l, s := held.Lesson, p.Shelf.Skills[held.Skill]
		if v := s[held.Branch]; !m.WasKnownAs(held.Project) || !v.IsMined() || s.FromHub() || slices.ContainsFunc(standing, l.Says) {
			continue
		}
		if slices.ContainsFunc(standing, l.SameClaim) {
			// The claim is still supported, but reworded. The old wording may stay while the new one waits, unless it names something that
			// is gone from the checkout.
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
