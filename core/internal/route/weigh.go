package route

import (
	"slices"

	"github.com/knack/knack/core/internal/domain"
)

// What one piece of evidence adds to the weight of its atom.
const (
	newLesson = domain.RewriteWeight // a fix, pitfall or rule has met its own thresholds, and is enough alone
	newRecipe = 5
	reworded  = 4
	confirmed = 1
)

// File returns the candidates that a topic brings to a skill that holds the
// given lessons: the atoms with evidence that the skill does not cite yet.
// AtomOf gives the ID of the atom that an event lies in.
func File(topic domain.Topic, held []domain.Lesson, atomOf func(domain.Evidence) string) domain.Buffer {
	buffer := domain.Buffer{}
	for _, l := range topic.Lessons {
		var before domain.Lesson
		if i := slices.IndexFunc(held, func(h domain.Lesson) bool { return h.ID == l.ID }); i >= 0 {
			before = held[i]
		}
		for _, e := range l.Evidence {
			if !slices.Contains(before.Evidence, e) {
				atom := atomOf(e)
				buffer[atom] = min(domain.RewriteWeight, buffer[atom]+weight(l, before))
			}
		}
	}
	return buffer
}

func weight(l, before domain.Lesson) int {
	switch {
	case before.ID == "" && l.Kind == domain.Recipe:
		return newRecipe
	case before.ID == "":
		return newLesson
	case before.Text != l.Text:
		return reworded
	}
	return confirmed
}

// Due reports whether a skill should be rewritten. That is when its candidates weigh enough, when it holds a lesson that is no
// longer supported, or when a model has written something new for it.
func Due(topic domain.Topic, held []domain.Lesson, buffer domain.Buffer) bool {
	return buffer.Weight() >= domain.RewriteWeight || Withdraws(topic, held) ||
		slices.ContainsFunc(topic.Lessons, func(l domain.Lesson) bool {
			return (l.Modelled() || l.Why != "") && !slices.ContainsFunc(held, l.Says)
		})
}

// Withdraws reports whether a topic lacks one of the lessons that its skill holds.
func Withdraws(topic domain.Topic, held []domain.Lesson) bool {
	return sharedLessons(topic, held) < len(held)
}
