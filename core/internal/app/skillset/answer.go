package skillset

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// Answer returns a lesson on a branch that answers a recurring failure or correction. If there is none, its Skill is "".
// A skill that answers it on main is passed over for the other branches.
func (s *Shelf) Answer(branch domain.Branch, r domain.Recurring) (found HeldLesson) {
	answers := func(l domain.Lesson) bool { return Answers(l, r) }
	for name, versions := range s.Skills {
		v := versions[branch]
		if (v.Project != r.Project && v.Project != "") || (found.Skill != "" && found.Skill < name) ||
			(branch != domain.Main && slices.ContainsFunc(versions[domain.Main].Lessons, answers)) {
			continue
		}
		if i := slices.IndexFunc(v.Lessons, answers); i >= 0 {
			found = HeldLesson{v.Lessons[i], name, v.Project, branch}
		}
	}
	return found
}

// Answers reports whether a lesson covers a recurring failure or correction.
func Answers(l domain.Lesson, r domain.Recurring) bool {
	switch {
	case slices.Contains(r.Lessons, l.ID):
		return true
	case r.Correction: // a dictated rule cites no prompt
		return l.Kind == domain.Rule && strings.Contains(strings.ToLower(l.Text), strings.ToLower(strings.TrimRight(r.Cause, ".!")))
	}
	anyCommand := l.Kind == domain.Fix && l.Subject == "" && l.Cause != ""
	return l.Cause == r.Cause || (anyCommand && strings.Contains(r.Cause, l.Cause))
}
