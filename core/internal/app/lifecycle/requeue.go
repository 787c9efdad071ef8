package lifecycle

import (
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
)

// Requeue puts back in review the lines that an event of this pass took out of it, if the draft still has them.
// It does so even if the skill is not due for a rewrite.
func (p *Pass) Requeue(d skillset.Draft) error {
	s, waited := p.Shelf.Skills[d.Skill], p.unqueued[d.Skill]
	delete(p.unqueued, d.Skill)
	if _, rewritten := s[domain.Review]; rewritten {
		return nil
	}
	var ahead []domain.Lesson
	if v := s.Latest(); v.IsOffered() {
		ahead = v.Lessons
	}
	lessons := ahead
	for _, l := range d.Lessons {
		if slices.ContainsFunc(waited, func(w skillset.Line) bool { return w.SameClaim(l) }) && !d.Rejected.Cover(d.Project, l) {
			lessons = skillset.WithLesson(lessons, l, d.Lessons)
		}
	}
	if skillset.SameLines(ahead, lessons) {
		return nil
	}
	return p.Apply(d.Skill, Queue{Draft: d.With(lessons)})
}
