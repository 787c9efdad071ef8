package skillset

import (
	"slices"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/screen"
)

// Screen returns why a lesson would wait for a person: what following it would do, and any doubt about its evidence.
func Screen(l domain.Lesson) verify.Findings {
	findings := screen.Lesson(l)
	if l.Doubt != "" {
		findings = append(findings, verify.Finding{Verdict: verify.Review, Rule: string(l.Doubt), Detail: guard.Reason(l.Doubt)})
	}
	for _, command := range l.Blocks {
		findings = append(findings, verify.Finding{Verdict: verify.Review, Rule: "blocks", Detail: "it would stop agents from running " + verify.Cite(command)})
	}
	return findings
}

// Risks returns why a lesson needs approval, unless one of the approved lessons covers it.
// An approval covers any wording of the same claim that has no other command or file, and no new kind of risk.
func Risks(l domain.Lesson, approved []domain.Lesson) verify.Findings {
	findings := Screen(l)
	if len(findings) > 0 && slices.ContainsFunc(approved, func(other domain.Lesson) bool {
		if !other.SameClaim(l) || other.File != l.File || !l.RunsOnly(other) || !slices.Equal(l.Blocks, other.Blocks) {
			return false
		}
		known := Screen(other)
		return !slices.ContainsFunc(findings, func(f verify.Finding) bool {
			return !slices.ContainsFunc(known, func(k verify.Finding) bool { return k.Rule == f.Rule })
		})
	}) {
		return nil
	}
	return findings
}

// RiskyIn returns the lessons that need an approval which none of the approved lessons gives.
func RiskyIn(lessons, approved []domain.Lesson) []domain.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l domain.Lesson) bool { return len(Risks(l, approved)) == 0 })
}

// Details returns the text of each finding that has a verdict.
func Details(findings verify.Findings, verdict verify.Verdict) (all []string) {
	for _, f := range findings {
		if f.Verdict == verdict {
			all = append(all, f.Detail)
		}
	}
	return all
}
