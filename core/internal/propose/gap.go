package propose

import (
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/recipe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// Gaps proposes a skill for each much-used command, and for the commit convention, that none of skills covers.
// Only what one of lessons says is proposed. That leaves out agents' habits, and all that is unproven or objected to.
func Gaps(p *observe.Project, lessons []domain.Lesson, skills []Skill) []Proposal {
	var proposals []Proposal
	convention, hasConvention := recipe.CommitConvention(p)
	for _, head := range p.Heads() {
		runs := slices.DeleteFunc(slices.Clone(p.Steps(head)), func(s *observe.Step) bool { return s.Outside })
		if len(runs) < threshold.GapRuns {
			continue
		}
		about := slices.DeleteFunc(slices.Clone(lessons), func(l domain.Lesson) bool { return l.Personal || (l.Program != head && !recipe.Lists(l, head)) })
		// Several commands may share one line, which is proposed once.
		if slices.ContainsFunc(about, func(l domain.Lesson) bool {
			return l.Kind == domain.Recipe && len(l.Commands) > 0 &&
				!slices.ContainsFunc(proposals, func(earlier Proposal) bool { return slices.ContainsFunc(earlier.Lessons, l.SameClaim) })
		}) {
			proposals = append(proposals, pattern(p, head, runs, about))
		}
	}
	if l := convention.Lesson; hasConvention && convention.All >= threshold.GapCommits && slices.ContainsFunc(lessons, l.SameClaim) {
		proposals = append(proposals, commits(p, convention))
	}
	return Uncovered(proposals, skills)
}

// Uncovered returns those of gaps that none of skills covers.
func Uncovered(gaps []Proposal, skills []Skill) []Proposal {
	return slices.DeleteFunc(slices.Clone(gaps), func(gap Proposal) bool { return covered(skills, gap.Lessons, gap.Words) })
}

// covered reports whether a skill has one of lessons, or a line with all the words.
func covered(skills []Skill, lessons []domain.Lesson, words []string) bool {
	for _, s := range skills {
		if slices.ContainsFunc(s.Lessons, func(held domain.Lesson) bool { return slices.ContainsFunc(lessons, held.SameClaim) }) {
			return true
		}
		for line := range strings.Lines(strings.ToLower(s.Text)) {
			if !slices.ContainsFunc(words, func(word string) bool {
				return !observe.Mentions(line, strings.ToLower(strings.TrimPrefix(word, "./")))
			}) {
				return true
			}
		}
	}
	return false
}

func pattern(p *observe.Project, head string, runs []*observe.Step, lessons []domain.Lesson) Proposal {
	passed := observe.Moments(slices.DeleteFunc(slices.Clone(runs), func(s *observe.Step) bool { return !s.Passed() }))
	sessions, evidence := observe.CountRoots(observe.Moments(runs)), observe.Cite("", passed)
	var words []string
	for word := range strings.FieldsSeq(head) {
		if !observe.Launches(word) {
			words = append(words, strings.TrimSuffix(path.Base(word), path.Ext(word)))
		}
	}
	project, command := skillmd.Prose(p.Name), skillmd.Code(head)
	return Proposal{
		Signal: UnmatchedPattern, Skill: nameOf(p.Name, words...), Metric: float64(len(runs)), SampleSize: sessions,
		Confidence: recurs(observe.CountRoots(passed), sessions), Evidence: evidence[:min(len(evidence), maxEvidence)],
		Reason: reason("No skill covers `%s`, which ran %d times in %d sessions", skillmd.Brief(head, 60), len(runs), sessions),
		Scaffold: scaffold(fmt.Sprintf("Run %s in %s", command, project),
			fmt.Sprintf("How %s is run in %s. Use before running it, or when it fails.", command, project), lessons...),
		Lessons: lessons, Words: strings.Fields(head),
	}
}

func commits(p *observe.Project, c recipe.Convention) Proposal {
	project, evidence := skillmd.Prose(p.Name), slices.Clone(c.Lesson.Evidence[:min(len(c.Lesson.Evidence), maxEvidence)])
	for i := range evidence {
		evidence[i].Role = ""
	}
	return Proposal{
		Signal: CommitConvention, Skill: nameOf(p.Name, "commit", "messages"), Metric: rate(c.Kept, c.All), SampleSize: c.All,
		Confidence: recurs(c.Kept, c.All), Evidence: evidence,
		Reason:   reason("%d of %d commit subjects keep to a convention that no skill states", c.Kept, c.All),
		Scaffold: scaffold("Commit messages in "+project, "How commit messages are written in "+project+". Use before committing.", c.Lesson),
		Lessons:  []domain.Lesson{c.Lesson}, Words: []string{c.Lesson.Remedy},
	}
}

// recurs returns the chance that what held in part of whole cases holds in the next, by the rule of succession.
func recurs(part, whole int) float64 { return min(math.Round(100*rate(part+1, whole+2))/100, 0.99) }

// noAngles keeps a parameter such as <id> out of a description, which may have no angle brackets.
var noAngles = strings.NewReplacer("<", "{", ">", "}")

func scaffold(title, description string, lessons ...domain.Lesson) skillmd.Doc {
	var body strings.Builder
	fmt.Fprintf(&body, "# %s\n\n", title)
	for _, l := range lessons {
		fmt.Fprintf(&body, "- %s\n", l.Line())
	}
	return skillmd.Doc{Description: noAngles.Replace(description), Body: body.String()}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// nameOf leaves room for a number that tells two of a name apart.
func nameOf(project string, words ...string) string {
	const longestProject, longest = 24, 60
	slug := func(text string, limit int) string {
		text = notInName.ReplaceAllString(strings.ToLower(text), "-")
		return strings.Trim(text[:min(len(text), limit)], "-")
	}
	if name := slug(slug(project, longestProject)+" "+strings.Join(words, " "), longest); name != "" {
		return name
	}
	return "command"
}
