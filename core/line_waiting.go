package core

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/knack/knack/core/internal/domain"
)

// line is a lesson that the person can decide on.
type line struct {
	heldLesson
	// text is what it says: the person's wording, if they edited it.
	text string
	// replaces is the live lesson that a waiting line rewords, if any.
	replaces domain.Lesson
}

func (l line) id() string  { return lessonID(l.project, l.Lesson) }
func (l line) waits() bool { return l.branch == domain.Review }

// digest changes with all that the person is shown of a line, but for its evidence.
func (l line) digest() string {
	sum := sha256.Sum256(fmt.Append(nil, l.text, l.File))
	return fmt.Sprintf("%x", sum[:6])
}

func (s *shelf) line(held heldLesson) line {
	if edited := s.skills[held.skill][held.branch].editedText(held.Lesson); edited != "" {
		return line{heldLesson: held, text: edited}
	}
	return line{heldLesson: held, text: held.Line()}
}

// waitingLines returns the lines of the version in review that are neither live nor on trial. An import has none, since it waits whole.
func (s skill) waitingLines(name string) (lines []line) {
	if s.importWaits() {
		return nil
	}
	pending := s[domain.Review]
	for _, l := range pending.Lessons {
		if !slices.ContainsFunc(s[domain.Main].Lessons, l.Says) && !slices.ContainsFunc(s[domain.Staging].Lessons, l.Says) {
			replaces, _ := counterpartOf(l, s[domain.Main].Lessons, pending.Lessons)
			lines = append(lines, line{heldLesson{l, name, pending.Project, domain.Review}, l.Line(), replaces})
		}
	}
	return lines
}

// counterpartOf returns the one of lessons that l is a wording of. Siblings are the lessons of l's own version, none of which it can be.
func counterpartOf(l domain.Lesson, lessons, siblings []domain.Lesson) (domain.Lesson, bool) {
	i := indexOfID(lessons, l.ID)
	if i < 0 {
		i = slices.IndexFunc(lessons, func(other domain.Lesson) bool { return other.SameClaim(l) && indexOfID(siblings, other.ID) < 0 })
	}
	if i < 0 {
		return domain.Lesson{}, false
	}
	return lessons[i], true
}

func indexOfID(lessons []domain.Lesson, id string) int {
	return slices.IndexFunc(lessons, func(l domain.Lesson) bool { return l.ID == id })
}

// withLesson returns lessons with l in the place of its earlier wording, or else where it stands among its siblings.
func withLesson(lessons []domain.Lesson, l domain.Lesson, siblings []domain.Lesson) []domain.Lesson {
	lessons = slices.Clone(lessons)
	if old, ok := counterpartOf(l, lessons, siblings); ok {
		lessons[indexOfID(lessons, old.ID)] = l
		return lessons
	}
	at := slices.IndexFunc(lessons, func(other domain.Lesson) bool { return indexOfID(siblings, other.ID) > indexOfID(siblings, l.ID) })
	if at < 0 {
		at = len(lessons)
	}
	return slices.Insert(lessons, at, l)
}

// withoutLesson returns lessons without l, in whichever wording they have it.
func withoutLesson(lessons []domain.Lesson, l domain.Lesson, siblings []domain.Lesson) []domain.Lesson {
	if old, ok := counterpartOf(l, lessons, siblings); ok {
		return slices.DeleteFunc(slices.Clone(lessons), old.Says)
	}
	return lessons
}

// withoutRisky returns the lessons that need no approval. Where one that does rewords a live lesson, the live one takes its place.
func withoutRisky(lessons, live, approved []domain.Lesson) (safe []domain.Lesson) {
	for _, l := range lessons {
		if len(risks(l, approved)) == 0 {
			safe = append(safe, l)
		} else if old, ok := counterpartOf(l, live, lessons); ok && !old.Says(l) && len(risks(old, approved)) == 0 {
			safe = append(safe, old)
		}
	}
	return safe
}

// requeue has the lines that an event took out of review wait again, if they still stand. They need no rewrite to be due.
func (p *pass) requeue(d draft) error {
	s, waited := p.shelf.skills[d.name], p.unqueued[d.name]
	delete(p.unqueued, d.name)
	if _, rewritten := s[domain.Review]; rewritten {
		return nil
	}
	var ahead []domain.Lesson
	if v := s.latest(); v.isOffered() {
		ahead = v.Lessons
	}
	lessons := ahead
	for _, l := range d.Lessons {
		if slices.ContainsFunc(waited, func(w line) bool { return w.SameClaim(l) }) && !d.rejected.cover(d.project, l) {
			lessons = withLesson(lessons, l, d.Lessons)
		}
	}
	if sameLines(ahead, lessons) {
		return nil
	}
	return p.apply(d.name, queueEvent{draft: d.with(lessons)})
}
