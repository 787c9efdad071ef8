package revision

import (
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
)

// WithoutSupplied returns a project's lessons but for those that a live skill from the team's hub covers. The rest stay in the member's own skills.
func (p *Pass) WithoutSupplied(project domain.Project, lessons []domain.Lesson) []domain.Lesson {
	for _, live := range p.SuppliedFor(project) {
		lessons = slices.DeleteFunc(lessons, func(l domain.Lesson) bool {
			return slices.ContainsFunc(live.Lessons, func(hubs domain.Lesson) bool { return skillset.Covers(hubs, l) })
		})
	}
	return lessons
}
