package skillset

import (
	"github.com/knack/knack/core/internal/domain"
)

// IsEmpty reports whether a version has no lesson and nothing that a person wrote.
func (v Version) IsEmpty() bool {
	return len(v.Lessons) == 0 && !v.Edited() && v.Imported == nil && v.Topic != domain.OwnTopic
}

// Draft is a topic on its way into a skill.
type Draft struct {
	Skill   string
	Project domain.Project
	domain.Topic
	// Standing are the project's lessons that stand. Once topics are routed, only those that have no room in a skill are left.
	Standing  []domain.Lesson
	Rejected  Rejections
	Withdrawn Withdrawals
	// Waits says that a model has yet to see the project's latest work. Until then a live skill only loses lessons.
	Waits bool
}

func (d Draft) With(lessons []domain.Lesson) Draft {
	d.Lessons = lessons
	return d
}

// Withdrawals holds, by lesson ID, the guard for each lesson in a project's skills that no longer stands.
type Withdrawals map[string]domain.Guard

// Replaces reports whether the draft is a writer's first of a skill that was mined until now.
func (d Draft) Replaces(v Version) bool {
	_, written := domain.WrittenName(v.Topic)
	return d.IsWritten() && v.Commit != "" && !written
}
