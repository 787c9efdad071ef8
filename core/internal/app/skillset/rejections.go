package skillset

import (
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify/screen"
)

// Rejections is all that the person has refused, oldest first.
type Rejections []store.Rejection

// ReadRejections returns all the rejections in the store.
func ReadRejections(s *store.Store) (Rejections, error) {
	all, err := s.Rejected.All()
	return slices.SortedFunc(maps.Values(all), func(a, b store.Rejection) int { return a.Time.Compare(b.Time) }), err
}

// Cover reports whether the person refused a lesson, in these words or in others.
func (rs Rejections) Cover(project domain.Project, l domain.Lesson) bool {
	return slices.ContainsFunc(rs, func(r store.Rejection) bool {
		applies := project.WasKnownAs(r.Project) || (r.Project == "" && (l.Personal || l.Modelled()))
		return applies && !slices.Contains(r.Spared, l.ID) && RepeatsRejected(l, r.Lesson)
	})
}

// Of returns the rejections that keep any of a project's lessons out.
func (rs Rejections) Of(project string, lessons []domain.Lesson) Rejections {
	return slices.DeleteFunc(slices.Clone(rs), func(r store.Rejection) bool {
		return !slices.ContainsFunc(lessons, func(l domain.Lesson) bool { return Rejections{r}.Cover(domain.Project{ID: project}, l) })
	})
}

// SplitByEdit separates the rejections that hand edits made from the others.
func (rs Rejections) SplitByEdit() (byEdit, others Rejections) {
	for _, r := range rs {
		if r.ByEdit {
			byEdit = append(byEdit, r)
		} else {
			others = append(others, r)
		}
	}
	return byEdit, others
}

// IDs returns the IDs that the person knows the rejected lessons by.
func (rs Rejections) IDs() (ids []string) {
	for _, r := range rs {
		ids = append(ids, LessonID(r.Project, r.Lesson))
	}
	return ids
}

// UpstreamHas reports whether a version came from the team's hub with the line of a rejected lesson.
func (v Version) UpstreamHas(r store.Rejection) bool {
	return v.Upstream != nil && v.Project == r.Project && strings.Contains(string(v.Upstream.Files[domain.SkillFile]), r.Lesson.Text)
}

// RepeatsRejected reports whether a lesson says the same as a rejected one. A model's line that was risky, or went
// beyond its evidence, may have been rejected for that alone, so a line without such a fault does not repeat it.
func RepeatsRejected(l, refused domain.Lesson) bool {
	oversteps := func(l domain.Lesson) bool { return l.Doubt == guard.LooselySaid || len(screen.Lesson(l)) > 0 }
	return saysAlike(l, refused) && (l.Text == refused.Text || !refused.Modelled() || refused.Kind == domain.Fix || !oversteps(refused) || oversteps(l))
}

// Covers reports whether one lesson makes another needless: it says the same, or answers the same error of the same command.
func Covers(l, other domain.Lesson) bool {
	sameFailure := l.Kind == domain.Fix && other.Kind == domain.Fix && l.Cause != "" && l.Cause == other.Cause && l.Subject == other.Subject
	return sameFailure || saysAlike(l, other)
}

func saysAlike(l, refused domain.Lesson) bool {
	switch {
	case refused.SameClaim(l), refused.Kind == domain.Recipe && len(refused.Commands) == 1 && l.Runs(refused.Commands[0]):
		return true
	case !l.Modelled() && !refused.Modelled():
		return false
	case refused.Kind == domain.Rule && holdsRule(l.Text, refused.Text):
		return true
	case refused.Kind == domain.Fix && l.Kind != domain.Fix && refused.Remedy != "" && refused.Subject != "":
		// A writer may bring a fix back as a recipe.
		return slices.ContainsFunc(l.Commands, func(command string) bool {
			return strings.Contains(command, refused.Subject) && strings.Contains(command, refused.Remedy)
		})
	case len(l.Commands)+len(refused.Commands) > 0 && l.Quote == "":
		return l.Kind != refused.Kind && refused.Kind != domain.Fix && len(l.Commands) > 0 && l.SameCommands(refused)
	}
	const alike = 0.3
	return l.Remedy == refused.Remedy && (nearDuplicate(l.Text, refused.Text) ||
		l.SharesEvidence(refused, domain.Statement) && index.Similarity(l.Text, refused.Text) >= alike)
}

var negation = lazy.MustCompile(`(?i)\b(?:never|not|no|avoid)\b|n't\b`)

// nearDuplicate compares words, and tells "never do this" from "do this".
func nearDuplicate(a, b string) bool {
	return index.Similarity(a, b) >= index.NearDuplicate && negation.MatchString(a) == negation.MatchString(b)
}

// holdsRule reports whether a line includes a rule, even if it says more.
func holdsRule(line, rule string) bool {
	words := dossier.Words(rule)
	return len(words) >= threshold.SharedWords && negation.MatchString(line) == negation.MatchString(rule) &&
		threshold.Reaches(dossier.Shared(words, dossier.Words(line)), len(words), threshold.RuleRepeated)
}
