// Package check decides whether a line is true to its evidence. It turns a
// writer's line into a lesson, and says of any lesson whether it still stands. It does no I/O.
package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/objection"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// Source is what lines are checked against.
type Source struct {
	Project    *observe.Project
	Fixes      *fix.Miner
	Objections objection.List
	Findings   []domain.Finding
	// Documented is the text of the project's own instructions to agents.
	Documented string
}

// Checker checks the lines of one project.
type Checker struct {
	Source
	// steps holds all steps by the name of their program, and edited the files that sessions edited, with their folders.
	steps  func() map[string][]*observe.Step
	edited func() map[string]bool
}

// New returns a checker. It does no work until it is asked to.
func New(src Source) *Checker {
	c := &Checker{Source: src}
	c.steps, c.edited = sync.OnceValue(c.stepsByProgram), sync.OnceValue(c.editedPaths)
	return c
}

// Line is a line as a writer gave it.
type Line struct {
	Kind domain.LessonKind `json:"kind"`
	Text string            `json:"text"`
	// Evidence holds the IDs of items, and Cause the words by which a fix's error is known.
	Evidence []string `json:"evidence"`
	Cause    string   `json:"cause"`
}

// Refusal is the error for a line that fails a guard.
type Refusal struct {
	Guard domain.Guard
	// Detail, if set, names the part of the line that failed.
	Detail string
}

func (r Refusal) Error() string {
	if r.Detail == "" {
		return guard.Reason(r.Guard)
	}
	return guard.Reason(r.Guard) + ": " + r.Detail
}

// draft is a line on its way to a lesson.
type draft struct {
	domain.Lesson
	spans []skillmd.Span
	// prose is the text with a zero byte in the place of each span.
	prose string
	words map[string]bool
	cited []dossier.Item
	// failure is the cited error that a fix answers.
	failure *dossier.Item
	// passes holds, for each command, the steps that show it to work.
	passes [][]*observe.Step
	// lacks says what a refused command would need in order to pass, if that is known.
	lacks string
}

// doubt has the lesson wait for a person. The first reason is the one that is kept.
func (d *draft) doubt(g domain.Guard) {
	if d.Doubt == "" {
		d.Doubt = g
	}
}

func (d *draft) cite(evidence ...domain.Evidence) {
	for _, e := range evidence {
		if !slices.Contains(d.Evidence, e) {
			d.Evidence = append(d.Evidence, e)
		}
	}
}

// Line returns the lesson that a writer's line amounts to, or a [Refusal]. Items are all of the project's.
func (c *Checker) Line(line Line, items []dossier.Item) (domain.Lesson, error) {
	d, err := newDraft(line)
	if err != nil {
		return domain.Lesson{}, err
	}
	for _, item := range items {
		if l := item.Lesson; item.Kind == dossier.Line && l.Doubt == "" && (l.Line() == d.Text || l.Line() == line.Text) {
			return l, nil
		}
	}
	if d.cited = resolve(line.Evidence, items); len(d.cited) == 0 {
		return domain.Lesson{}, Refusal{Guard: guard.NoEvidence}
	}
	d.correctKind()
	d.demoteNotedRule()
	if err := c.findFailure(d, line.Cause); err != nil {
		return domain.Lesson{}, err
	}
	if err := c.checkSpans(d); err != nil {
		return domain.Lesson{}, err
	}
	support := c.supportByItems
	if d.Kind == domain.Rule {
		support = c.supportByWords
	}
	if err := support(d); err != nil {
		return domain.Lesson{}, err
	}
	c.identify(d)
	return d.Lesson, nil
}

const longestLine = 500 // characters

var (
	// decoration matches a bullet before a line, and the counts that a skill shows after one.
	decoration = lazy.MustCompile(`^[-*] +| \(\d+ sessions?(?:, last [\d-]+)?\)$`)
	itemID     = lazy.MustCompile(`[\[(][lcehpn]-[a-z]{5}[\]),]`)
	// bare matches what an agent could act on, and so must be in a code span to be checked.
	bare = lazy.MustCompile(`\w+://\S+|(?:^|[\s(])(?:--[a-z][\w-]+|[A-Z][A-Z0-9_]{2,}=\S+|(?:\.\.?|~)/\S+)|\$\(|&&|\s\|\s`)
)

func newDraft(line Line) (*draft, error) {
	if !slices.Contains([]domain.LessonKind{domain.Fix, domain.Recipe, domain.Pitfall, domain.Rule}, line.Kind) {
		return nil, Refusal{guard.Malformed, fmt.Sprintf("%.20q is not fix, recipe, pitfall or rule", line.Kind)}
	}
	if utf8.RuneCountInString(line.Text) > longestLine {
		return nil, Refusal{guard.Malformed, fmt.Sprintf("it has over %d characters", longestLine)}
	}
	text := decoration.ReplaceAllString(strings.Join(strings.Fields(skillmd.Visible(line.Text)), " "), "")
	d := &draft{Lesson: domain.Lesson{Kind: line.Kind}, words: dossier.Words(text)}
	d.spans, d.prose = skillmd.Spans(text)
	switch {
	case len(d.words) == 0 || len(strings.Fields(text)) < 2:
		return nil, Refusal{guard.Malformed, "it says nothing"}
	case strings.Contains(d.prose, "`"):
		return nil, Refusal{guard.Malformed, "a backquote is never closed"}
	case itemID.MatchString(d.prose):
		return nil, Refusal{guard.Malformed, "it names an item of the dossier"}
	case bare.MatchString(d.prose):
		return nil, Refusal{guard.BareCommand, strings.Trim(bare.FindString(d.prose), " (\x00")}
	}
	for i, part := range strings.Split(d.prose, "\x00") {
		if words := strings.TrimSpace(part); words != "" {
			part = strings.Replace(part, words, skillmd.Prose(words), 1)
		}
		if d.Text += part; i < len(d.spans) {
			d.Text += skillmd.Code(d.spans[i].Code)
		}
	}
	return d, nil
}

// resolve returns the items that the IDs name. A present line brings along the errors, statements and notes that it rests on.
func resolve(ids []string, items []dossier.Item) []dossier.Item {
	var cited []dossier.Item
	add := func(wanted func(dossier.Item) bool) {
		for _, item := range items {
			if wanted(item) && !slices.ContainsFunc(cited, func(other dossier.Item) bool { return other.ID == item.ID }) {
				cited = append(cited, item)
			}
		}
	}
	for _, id := range ids {
		id = strings.ToLower(strings.Trim(id, "[] "))
		add(func(item dossier.Item) bool { return item.ID == id })
	}
	for _, line := range slices.Clone(cited) {
		if line.Kind != dossier.Line {
			continue
		}
		rests := func(role domain.Role, at observe.Moment) bool {
			return slices.Contains(line.Evidence, at.Evidence(role))
		}
		add(func(item dossier.Item) bool {
			return item.Kind == dossier.Note && slices.Contains(line.Evidence, item.Evidence[0])
		})
		add(func(item dossier.Item) bool { return item.Kind == dossier.Error && item.Cause == line.Cause })
		add(func(item dossier.Item) bool {
			return line.Cause != "" && slices.ContainsFunc(item.Failures, func(s *observe.Step) bool { return rests(domain.Failure, s.Call.Moment) }) ||
				!item.Phrase && slices.ContainsFunc(item.Said, func(s dossier.Said) bool { return rests(domain.Statement, s.Moment) })
		})
	}
	return cited
}

func (d *draft) cites(kind dossier.Kind) bool {
	return slices.ContainsFunc(d.cited, func(item dossier.Item) bool { return item.Kind == kind })
}

// correctKind gives a line the kind that its evidence fits, so that calling a rule something else spares it no check.
func (d *draft) correctKind() {
	onlySaid := !slices.ContainsFunc(d.cited, func(item dossier.Item) bool {
		return item.Kind != dossier.Statement && item.Lesson.Kind != domain.Rule
	})
	if onlySaid {
		d.Kind = domain.Rule
	}
}

// supportByItems keeps the cited items that the line is about, and takes its evidence from them.
func (c *Checker) supportByItems(d *draft) error {
	supported := false
	for _, item := range d.cited {
		showsCommand := slices.ContainsFunc(d.passes, func(steps []*observe.Step) bool {
			return slices.ContainsFunc(steps, func(s *observe.Step) bool { return strings.Contains(item.Text, s.Head) })
		})
		if !showsCommand && dossier.Shared(d.words, dossier.Words(item.Text)) < threshold.SharedWords && !slices.ContainsFunc(d.spans, func(s skillmd.Span) bool {
			return len(s.Code) > 3 && strings.Contains(item.Text, s.Code)
		}) && item.Kind != dossier.Habit {
			continue
		}
		if item.Kind == dossier.Habit && !showsCommand && dossier.Shared(d.words, dossier.Words(item.Text)) == 0 {
			continue
		}
		supported = supported || item.Kind != dossier.Statement || len(d.passes) > 0
		d.rest(item)
	}
	// That a command passed shows how to run it, and warns of nothing.
	onlyPasses := !slices.ContainsFunc(d.cited, func(item dossier.Item) bool { return item.Kind != dossier.Command })
	if !supported || onlyPasses && d.Kind == domain.Pitfall && d.Doubt == "" && !slices.ContainsFunc(d.spans, func(s skillmd.Span) bool { return s.Stance != skillmd.Named }) {
		return Refusal{Guard: guard.Unsupported}
	}
	if d.failure != nil {
		d.rest(*d.failure)
		d.Sessions, d.Last = d.failure.Sessions, d.failure.Last
	}
	d.weighNoted()
	roots := observe.Roots{}
	for _, s := range c.Project.Sessions {
		if slices.ContainsFunc(d.Evidence, func(e domain.Evidence) bool { return e.Trajectory == s.ID && e.Role != domain.Pass }) {
			roots[s.Family()] = true
		}
	}
	if d.Sessions = max(d.Sessions, len(roots)); d.Sessions < threshold.Sessions {
		d.doubt(guard.OneSession)
	}
	return nil
}

func (d *draft) rest(item dossier.Item) {
	d.cite(item.Evidence...)
	if d.Sessions = max(d.Sessions, item.Sessions); item.Last.After(d.Last) {
		d.Last = item.Last
	}
}
