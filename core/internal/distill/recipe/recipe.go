// Package recipe mines the commands by which a project is built, checked and
// shipped, where a model could not have guessed them.
package recipe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// recipe is a head that is in use, with its runs that passed.
type recipe struct {
	head string
	task observe.Task
	// tried are all its runs in the project.
	tried, passed []*observe.Step
	// roots counts those in which it passed.
	roots int
}

// Lessons returns a project's recipes, its closing check and its customs of shipping a change.
func Lessons(p *observe.Project, objections observe.Objections, documented func(command string) bool) []domain.Lesson {
	var recipes []recipe
	var lessons []domain.Lesson
	for _, head := range p.Heads() {
		if r, ok := find(p, head); ok && !objections.Against(observe.EndOfTime, head) {
			recipes = append(recipes, r)
		}
	}
	recipes = oneOfEach(recipes)
	labels := map[string]bool{}
	for _, r := range recipes {
		lessons = append(lessons, r.lessons(p, objections, r.isOvershadowed(recipes), labels)...)
	}
	return slices.Concat(lessons, closingCheck(p, recipes, objections, documented),
		commitHook(p), commitSubject(p), branchName(p), pullRequestLine(p), changelog(p), releaseTag(p))
}

func find(p *observe.Project, head string) (recipe, bool) {
	r := recipe{head: head, task: observe.TaskOf(head)}
	for _, s := range p.Steps(head) {
		if s.Reads() || s.Edits() || s.Outside || isBackground(s) || s.Call.Refuted() {
			continue
		}
		if r.tried = append(r.tried, s); s.Passed() {
			r.passed = append(r.passed, s)
		}
	}
	support := p.Support(observe.Moments(r.tried))
	r.roots = observe.CountRoots(observe.Moments(r.passed))
	if r.task == observe.Tool {
		// Where its name does not say what it does, the verb that agents describe it with may.
		verb, _, _ := strings.Cut(typicalDescription(r.passed), " ")
		if task := observe.TaskOf(verb); r.isTask() {
			r.task = task
		}
	}
	return r, established(support) && r.roots >= 2 && 5*r.roots >= support.Roots && !r.isGone()
}

// isTask reports whether the recipe is one that the project has given a name in its task runner.
func (r recipe) isTask() bool {
	words := strings.Fields(r.head)
	return len(words) > 1 && observe.RunsTasks(words[len(words)-2])
}

// oneOfEach keeps the most used of the heads that run the same thing: "npm test" and "npm run test", "pytest" and "uv run pytest".
func oneOfEach(recipes []recipe) []recipe {
	same := func(a, b string) bool {
		a, b = strings.Replace(a, " run ", " ", 1), strings.Replace(b, " run ", " ", 1)
		return a == b || strings.HasSuffix(a, " "+b) || strings.HasSuffix(b, " "+a)
	}
	slices.SortStableFunc(recipes, func(a, b recipe) int { return b.roots - a.roots })
	var kept []recipe
	for _, r := range recipes {
		if !slices.ContainsFunc(kept, func(better recipe) bool { return same(better.head, r.head) || r.isRareVariantOf(better) }) {
			kept = append(kept, r)
		}
	}
	return kept
}

// isRareVariantOf reports whether the recipe is a task such as test:db:old beside test:db, and the logs hardly show what for.
func (r recipe) isRareVariantOf(other recipe) bool {
	return r.roots == 2 && strings.Contains(other.name(), ":") && strings.HasPrefix(r.head, other.head+":")
}

// isOvershadowed reports whether the same check is far more often run through another program,
// or is a linter that is run bare beside the project's own task.
func (r recipe) isOvershadowed(recipes []recipe) bool {
	return r.task.Checks() && slices.ContainsFunc(recipes, func(other recipe) bool {
		if other.task != r.task || other.head == r.head {
			return false
		}
		return (r.task == observe.Lint && !r.isTask() && other.isTask() && r.plainLabel() == other.plainLabel()) ||
			other.roots >= 3*r.roots && !isKnown(other.passed[0]) && other.passed[0].Program() != r.passed[0].Program()
	})
}

// established asks more of a habit in a project with many sessions, where two can agree by chance.
func established(s observe.Support) bool { return s.Stands && s.Roots >= min(2+s.Among/60, 5) }

var (
	deprecated = lazy.MustCompile(`(?i)(?:command|script|task|target)\W+(?:\S+ )?(?:is|has been) deprecated|^\W*deprecated\W+use\b`)
	missing    = lazy.MustCompile(`(?i)command not found|missing script|no rule to make target|(?:task|command|recipe)\b.*\bnot found|unknown (?:command|task)|no such file`)
)

// isGone reports whether the command says that it is deprecated, or has not existed in its last two roots.
func (r recipe) isGone() bool {
	last := r.passed[len(r.passed)-1]
	name := r.name()
	if slices.ContainsFunc(last.Call.Lines(), func(line string) bool { return observe.Mentions(line, name) && deprecated.MatchString(line) }) {
		return true
	}
	var refused []observe.Moment
	for _, s := range r.tried[slices.Index(r.tried, last)+1:] {
		if s.Call.Failed && slices.ContainsFunc(s.Call.Lines(), func(line string) bool { return observe.Mentions(line, name) && missing.MatchString(line) }) {
			refused = append(refused, s.Call.Moment)
		}
	}
	return observe.CountRoots(refused) >= 2
}

// Findings returns what the miner finds.
func Findings(p *observe.Project, objections observe.Objections, documented func(command string) bool) []domain.Finding {
	var findings []domain.Finding
	for _, l := range Lessons(p, objections, documented) {
		findings = append(findings, domain.FindingOf(l))
	}
	return findings
}
