package core

import (
	"slices"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
)

// screen returns why a lesson would wait for a person: what following it would do, and any doubt about its evidence.
func screen(l domain.Lesson) verify.Findings {
	findings := verify.Screen(l)
	if l.Doubt != "" {
		findings = append(findings, verify.Finding{Verdict: verify.Review, Rule: string(l.Doubt), Detail: guard.Reason(l.Doubt)})
	}
	return findings
}

// risks returns why a lesson needs approval, unless one of the approved lessons covers it.
// An approval covers any wording of the same claim that has no other command or file, and no new kind of risk.
func risks(l domain.Lesson, approved []domain.Lesson) verify.Findings {
	findings := screen(l)
	if len(findings) > 0 && slices.ContainsFunc(approved, func(other domain.Lesson) bool {
		if !other.SameClaim(l) || other.File != l.File || !l.RunsOnly(other) {
			return false
		}
		known := screen(other)
		return !slices.ContainsFunc(findings, func(f verify.Finding) bool {
			return !slices.ContainsFunc(known, func(k verify.Finding) bool { return k.Rule == f.Rule })
		})
	}) {
		return nil
	}
	return findings
}

// riskyIn returns the lessons that need an approval which none of the approved lessons gives.
func riskyIn(lessons, approved []domain.Lesson) []domain.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l domain.Lesson) bool { return len(risks(l, approved)) == 0 })
}

// approvals returns the lessons that the person approved in any of a project's skills, retired ones too, since a lesson can move between them.
func (p *pass) approvals(project domain.Project) []domain.Lesson {
	var approved []domain.Lesson
	for name, life := range p.lives {
		if len(life.Approved) > 0 && project.WasKnownAs(p.shelf.skills[name].latest().Project) {
			approved = append(approved, life.Approved...)
		}
	}
	return approved
}

// lacksApproval returns a test of whether a lesson needs an approval that neither the project's skills nor the person's own have.
func (p *pass) lacksApproval(project domain.Project) func(domain.Lesson) bool {
	approved := slices.Concat(p.approvals(project), p.approvals(domain.Project{}))
	return func(l domain.Lesson) bool { return len(risks(l, approved)) > 0 }
}
