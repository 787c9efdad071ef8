package check

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// Standing tests a lesson that was made earlier against all the sessions there are now. It returns the
// guard that withdraws it, or else the lesson, which may now have a doubt.
func (c *Checker) Standing(l domain.Lesson) (domain.Lesson, domain.Guard) {
	if l.Quote != "" && c.isReplaced(l) {
		return l, guard.Replaced
	}
	if l.Kind == domain.Fix && l.Cause != "" {
		if g := c.Fixes.Contradiction(l); g != "" {
			return l, g
		}
	}
	var heads []string
	for _, command := range l.Commands {
		for _, p := range patternsOf(command) {
			runs := c.runsOf(p)
			passes := passed(runs)
			switch {
			case len(passes) == 0 && l.Doubt != guard.PiecedUp && (l.Doubt != guard.NeverRun || hasStopped(p, runs)):
				return l, guard.NeverPassed
			case len(passes) == 0:
				continue
			case l.Kind != domain.Fix && hasStopped(p, runs):
				return l, guard.StoppedWorking
			}
			heads = append(heads, passes[len(passes)-1].Head)
		}
	}
	if l.Kind != domain.Rule && l.Doubt == "" && c.Objections.Against(observe.EndOfTime, append(heads, l.Remedy)...) {
		l.Doubt = guard.Objected
	}
	return l, ""
}

// isReplaced reports whether the person later took back, or changed, the statement that a rule rests on.
func (c *Checker) isReplaced(l domain.Lesson) bool {
	quotes := func(f domain.Finding) bool {
		return f.Kind == domain.Rule && f.Quote != "" && (strings.Contains(l.Quote, f.Quote) || strings.Contains(f.Quote, l.Quote))
	}
	return slices.ContainsFunc(c.Findings, func(f domain.Finding) bool { return f.Guard == guard.Replaced && quotes(f) }) &&
		!slices.ContainsFunc(c.Findings, func(f domain.Finding) bool { return f.Guard == "" && quotes(f) })
}

// hasStopped reports whether the latest sessions that ran a command were all told that something in it does not exist.
// Any other failure, such as that of a test, says nothing against the command.
func hasStopped(p pattern, runs []*observe.Step) bool {
	roots := observe.Roots{}
	for _, s := range slices.Backward(runs) {
		if s.Passed() {
			break
		}
		if slices.ContainsFunc(s.Call.Causes, func(cause string) bool {
			return slices.ContainsFunc(append([]string{p.program}, p.words...), func(word string) bool { return observe.Mentions(cause, word) }) && missing.MatchString(cause)
		}) {
			roots[s.Call.Session.Family()] = true
		}
	}
	return len(roots) >= threshold.FailingSessions
}

var missing = observe.MustCompile(`(?i)not found|no such|unknown|unrecogni[sz]ed|missing script|no rule to make|does not exist`)

// Paths returns the files and folders that a lesson relies on: those that it names, and that sessions had edited.
// A path that no session edited may be an example, or the output of a build.
func (c *Checker) Paths(l domain.Lesson) []string {
	var paths []string
	spans, _ := skillmd.Spans(l.Line())
	for _, span := range spans {
		if span.Stance == skillmd.Warned || l.Cause != "" && strings.Contains(span.Code, l.Cause) {
			continue
		}
		for word := range strings.FieldsSeq(span.Code) {
			if word = path.Clean(word); strings.Contains(word, "/") && c.edited()[word] {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

// Inputs returns the files of the project that a lesson's commands name in variables.
func (c *Checker) Inputs(l domain.Lesson) []string {
	var files []string
	for _, command := range l.Commands {
		for _, p := range patternsOf(command) {
			for _, v := range p.env {
				if file := path.Join(p.dir, v.Value.Text); relativeFile.MatchString(v.Value.Text) && relativeFile.MatchString(file) {
					files = append(files, file)
				}
			}
		}
	}
	return files
}

var relativeFile = observe.MustCompile(`^(?:\./)?\w[\w.-]*(?:/[\w.-]+)+\.[a-z]+$`)

func (c *Checker) editedPaths() map[string]bool {
	edited := map[string]bool{}
	for _, s := range c.Project.Sessions {
		for _, e := range s.Edits {
			for p := e.Path; !path.IsAbs(p) && p != "." && p != "" && !edited[p]; p = path.Dir(p) {
				edited[p] = true
			}
		}
	}
	return edited
}
