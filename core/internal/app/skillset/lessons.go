package skillset

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// LessonID is the ID that a person sees, which is unique across projects.
func LessonID(project string, l domain.Lesson) string {
	sum := sha256.Sum256([]byte(project + "\x00" + l.ID))
	return hex.EncodeToString(sum[:5])
}

// DescribeLesson returns a lesson as the API shows it.
func DescribeLesson(l domain.Lesson, state client.State, skill, project string) client.Lesson {
	return client.Lesson{
		ID: LessonID(project, l), Kind: client.LessonKind(l.Kind), State: state, Skill: skill, Project: project,
		Text: l.Line(), Modelled: l.Modelled(), Why: l.Why, Cause: l.Cause, Blocks: l.Blocks, Sessions: l.Sessions, Last: l.Last,
	}
}

// HeldLesson is a lesson with the skill that holds it.
type HeldLesson struct {
	domain.Lesson
	Skill, Project string
	Branch         domain.Branch
}

// Lessons returns the lessons of the skills that are not retired, each once.
func (s *Shelf) Lessons() []HeldLesson {
	var all []HeldLesson
	for _, name := range s.Names() {
		listed := map[string]bool{}
		for _, branch := range []domain.Branch{domain.Main, domain.Staging, domain.Review, domain.Baby} {
			v := s.Skills[name][branch]
			for _, l := range v.Lessons {
				if !listed[l.ID] {
					listed[l.ID], all = true, append(all, HeldLesson{l, name, v.Project, branch})
				}
			}
		}
	}
	return all
}

// SameLines reports whether two sets of lessons say the same, whatever their counts and order.
func SameLines(a, b []domain.Lesson) bool { return len(Missing(a, b)) == 0 && len(Missing(b, a)) == 0 }

// Missing returns the lines of a that b lacks.
func Missing(a, b []domain.Lesson) []string {
	var lines []string
	for _, l := range a {
		if !slices.ContainsFunc(b, l.Says) {
			lines = append(lines, l.Line())
		}
	}
	return lines
}
