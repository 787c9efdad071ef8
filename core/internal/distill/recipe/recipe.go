// Package recipe mines the commands by which a project is built, checked and shipped.
// It words only those whose purpose is sure, and that a model could not have guessed.
package recipe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/objection"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
)

// Findings returns the ways in which a project's commands are run, and its customs of shipping a change.
// Documented reports whether the project's instructions to agents show a command.
func Findings(p *observe.Project, objections objection.List, documented func(command string) bool) []domain.Finding {
	ways, idle := findWays(p, objections)
	b := &book{project: p, left: keepUsual(ways)}
	b.drop(guard.Documented, func(w *way) bool { return documented(w.spelling.text) })
	b.release()
	b.closingCheck()
	b.partChecks()
	b.fileChecks()
	b.tools()
	b.others()

	findings := b.lines
	for _, filter := range idle {
		findings = append(findings, filter.finding())
	}
	findings = slices.Concat(findings, commitHook(p), commitSubject(p), branchName(p), pullRequestLine(p), changelog(p))
	for _, w := range ways {
		// A command that nothing names and that one session ran is no finding.
		if w.guard != "" && (w.purpose != unnamed || w.support.Roots > 1) {
			findings = append(findings, w.finding())
		}
	}
	return findings
}

// book gathers ways into lines.
type book struct {
	project *observe.Project
	// left are the ways that are in no line yet and were not dropped, the best first.
	left  []*way
	lines []domain.Finding
	// closing are the ways in the closing check.
	closing []*way
}

// pick returns the ways left that fit.
func (b *book) pick(fits func(*way) bool) []*way {
	return slices.DeleteFunc(slices.Clone(b.left), func(w *way) bool { return !fits(w) })
}

// drop sets aside the ways left that fit.
func (b *book) drop(g domain.Guard, fits func(*way) bool) {
	b.left = slices.DeleteFunc(b.left, func(w *way) bool {
		if fits(w) {
			w.guard = g
		}
		return w.guard != ""
	})
}

// add makes a line of ways. Claim identifies it, and the first way says what it is about.
func (b *book) add(text string, ways []*way, claim ...string) *domain.Lesson {
	var moments []observe.Moment
	for _, w := range ways {
		moments = append(moments, momentsOf(w.passed)...)
	}
	l := b.project.Support(moments).Lesson(domain.Recipe, claim...)
	l.Text, l.Program, l.Task, l.Evidence = text, ways[0].head, string(ways[0].task()), observe.Cite(domain.Pass, moments)
	for _, w := range ways {
		l.Commands, l.Evidence = append(l.Commands, w.spelling.text), observe.Led(w.spelling.example.Call.Evidence(domain.Pass), l.Evidence)
	}
	b.left = slices.DeleteFunc(b.left, func(w *way) bool { return slices.Contains(ways, w) })
	claimed := domain.Claim{Kind: domain.Recipe, Subject: strings.Join(l.Commands, ", ")}
	b.lines = append(b.lines, domain.Finding{Claim: claimed, Sessions: l.Sessions, Evidence: l.Evidence, Lesson: l})
	return &b.lines[len(b.lines)-1].Lesson
}
