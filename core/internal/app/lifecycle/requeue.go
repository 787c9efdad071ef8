package lifecycle

import (
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/domain"
)

// Requeue has the lines that an event took out of review wait again, if they still stand. They need no rewrite to be due.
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
