package skillset

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// Line is a lesson that the person can decide on.
type Line struct {
	HeldLesson
	// Wording is what it says: the person's wording, if they edited it.
	Wording string
	// Replaces is the live lesson that a waiting line rewords, if any.
	Replaces domain.Lesson
}

// PublicID returns the ID that the person knows the lesson by.
func (l Line) PublicID() string { return LessonID(l.Project, l.Lesson) }

// Waits reports whether the line waits for approval.
func (l Line) Waits() bool { return l.Branch == domain.Review }

// Digest is a hash of the line's wording, file and blocks. A decision gives it to say what the person saw.
func (l Line) Digest() string {
	sum := sha256.Sum256(append(fmt.Append(nil, l.Wording, l.File), strings.Join(l.Blocks, "\n")...))
	return fmt.Sprintf("%x", sum[:6])
}

// Line returns a lesson with the wording that it has in its skill.
func (s *Shelf) Line(held HeldLesson) Line {
	if edited := s.Skills[held.Skill][held.Branch].EditedText(held.Lesson); edited != "" {
		return Line{HeldLesson: held, Wording: edited}
	}
	return Line{HeldLesson: held, Wording: held.Line()}
}

// WaitingLines returns the lines of the version in review that are neither live nor on trial. An import has none, since it waits whole.
func (s Skill) WaitingLines(name string) (lines []Line) {
	if s.ImportWaits() {
		return nil
	}
	pending := s[domain.Review]
	for _, l := range pending.Lessons {
		if !slices.ContainsFunc(s[domain.Main].Lessons, l.Says) && !slices.ContainsFunc(s[domain.Staging].Lessons, l.Says) {
			replaces, _ := CounterpartOf(l, s[domain.Main].Lessons, pending.Lessons)
			lines = append(lines, Line{HeldLesson{l, name, pending.Project, domain.Review}, l.Line(), replaces})
		}
	}
	return lines
}

// CounterpartOf finds l among the lessons of another version, where it may have another wording or ID.
// Siblings are the lessons of l's own version. They are different lessons, so none of them is a match.
func CounterpartOf(l domain.Lesson, lessons, siblings []domain.Lesson) (domain.Lesson, bool) {
	i := IndexOfID(lessons, l.ID)
	if i < 0 {
		i = slices.IndexFunc(lessons, func(other domain.Lesson) bool { return other.SameClaim(l) && IndexOfID(siblings, other.ID) < 0 })
	}
	if i < 0 {
		return domain.Lesson{}, false
	}
	return lessons[i], true
}

// IndexOfID returns the index of the lesson that has an ID, or -1.
func IndexOfID(lessons []domain.Lesson, id string) int {
	return slices.IndexFunc(lessons, func(l domain.Lesson) bool { return l.ID == id })
}

// WithLesson returns lessons with l in the place of its earlier wording, or else where it stands among its siblings.
func WithLesson(lessons []domain.Lesson, l domain.Lesson, siblings []domain.Lesson) []domain.Lesson {
	lessons = slices.Clone(lessons)
	if old, ok := CounterpartOf(l, lessons, siblings); ok {
		lessons[IndexOfID(lessons, old.ID)] = l
		return lessons
	}
	at := slices.IndexFunc(lessons, func(other domain.Lesson) bool { return IndexOfID(siblings, other.ID) > IndexOfID(siblings, l.ID) })
	if at < 0 {
		at = len(lessons)
	}
	return slices.Insert(lessons, at, l)
}

// WithoutLesson returns lessons without l, in whichever wording they have it.
func WithoutLesson(lessons []domain.Lesson, l domain.Lesson, siblings []domain.Lesson) []domain.Lesson {
	if old, ok := CounterpartOf(l, lessons, siblings); ok {
		return slices.DeleteFunc(slices.Clone(lessons), old.Says)
	}
	return lessons
}

// WithoutRisky returns the lessons that need no approval. Where one that does rewords a live lesson, the live one takes its place.
func WithoutRisky(lessons, live, approved []domain.Lesson) (safe []domain.Lesson) {
	for _, l := range lessons {
		if len(Risks(l, approved)) == 0 {
			safe = append(safe, l)
		} else if old, ok := CounterpartOf(l, live, lessons); ok && !old.Says(l) && len(Risks(old, approved)) == 0 {
			safe = append(safe, old)
		}
	}
	return safe
}
