package skillset

import (
	"github.com/knack/knack/core/internal/domain"
)

// Draft is a topic on its way into a skill.
type Draft struct {
	Skill   string
	Project domain.Project
	domain.Topic
	// Standing are the project's lessons that are still true. After routing, it has only those that fit in no skill.
	Standing  []domain.Lesson
	Rejected  Rejections
	Withdrawn Withdrawals
	// Waits says that a model has yet to see the project's latest work. Until then a live skill only loses lessons.
	Waits bool
}

// With returns a copy of the draft that has other lessons.
func (d Draft) With(lessons []domain.Lesson) Draft {
	d.Lessons = lessons
	return d
}

// Withdrawals holds, by lesson ID, the check that each of a project's lessons now fails.
type Withdrawals map[string]domain.Guard

// Replaces reports whether the draft is a model's first version of a skill that the built-in writer wrote until now.
func (d Draft) Replaces(v Version) bool {
	_, written := domain.WrittenName(v.Topic)
	return d.IsWritten() && v.Commit != "" && !written
}
