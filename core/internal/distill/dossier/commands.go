package dossier

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// routine matches the uses of git and gh that are the same in every project. Habits cover how commits and pull requests are named.
var routine = lazy.MustCompile(`^(?:git(?: (?:add|commit|push|fetch|init|config|clone|clean))?|gh(?: (?:auth.*|pr (?:view|list|diff|checks|checkout|status|close)|issue (?:view|list)|run list|search.*|pr|run|repo))?)$`)

func isWorthShowing(s *observe.Step) bool {
	return !s.Call.Guided && !s.Reads() && !s.Edits() && !s.Asks() && !observe.Utilities[s.Program()] && !s.Words[0].Expands
}

// commands returns an item for each command that did work and passed.
func (b builder) commands() []Item {
	var items []Item
	for _, head := range b.Project.Heads() {
		steps := slices.DeleteFunc(slices.Clone(b.Project.Steps(head)), func(s *observe.Step) bool { return !isWorthShowing(s) })
		passed := slices.DeleteFunc(slices.Clone(steps), func(s *observe.Step) bool { return !s.Passed() })
		// One session's command is worth showing only if that is much of the project.
		rare := len(passed) == 0 || !b.small && observe.CountRoots(observe.Moments(passed)) < 2
		if !rare && !routine.MatchString(head) && !strings.Contains(head, "/tmp/") {
			items = append(items, b.command(head, steps, passed))
		}
	}
	return items
}

func (b builder) command(head string, steps, passed []*observe.Step) Item {
	item := newItem(Command, head, observe.Moments(passed))
	item.rank = float64(item.Sessions) + math.Log2(float64(len(passed)))/4
	switch task := observe.TaskOf(head); {
	case passed[0].Inspects() || passed[0].Outside:
		item.rank /= 2
	case task != observe.Tool && task != observe.Commit:
		item.rank += 0.5
	}
	if item.Sessions > 1 {
		item.Weight = 3
	}
	text := fmt.Sprintf("`%s` (%s; passed %d of %d", b.brief(head, 100), item.support(), len(passed), len(steps))
	if last := steps[len(steps)-1]; last.Call.Failed && len(last.Call.Work()) == 1 {
		text += "; its latest run, on " + date(last.Call.Time) + ", failed"
	}
	lines := []string{text + ")" + b.purpose(passed)}
	for _, form := range formsOf(passed, min(5, 2+item.Sessions/3)) {
		item.cite(domain.Pass, form.step.Call.Moment)
		if shown := b.step(form.step, true); shown != head || form.sessions != item.Sessions {
			lines = append(lines, fmt.Sprintf("  %d× %s", form.sessions, shown))
		}
	}
	text = strings.Join(lines, "\n")
	if item.Sessions > 1 {
		text += b.printed(passed) + b.sequel(passed, item.Sessions)
	}
	item.Text = text
	return item
}

// form is one way to run a command: a step, and the number of sessions that ran one with the same folder, variables and flags.
type form struct {
	step     *observe.Step
	sessions int
}

// formsOf returns the commonest forms of the steps, each shown by its commonest spelling.
func formsOf(steps []*observe.Step, most int) []form {
	if inside := slices.DeleteFunc(slices.Clone(steps), func(s *observe.Step) bool { return s.Outside }); 3*len(inside) >= len(steps) {
		steps = inside
	}
	shapes, spellings, latest := observe.Tally{}, map[string]observe.Tally{}, map[string]*observe.Step{}
	for _, s := range steps {
		shape := shapeOf(s)
		if shapes.Add(shape, s.Call.Moment); spellings[shape] == nil {
			spellings[shape] = observe.Tally{}
		}
		spellings[shape].Add(s.Signature, s.Call.Moment)
		latest[s.Signature] = s
	}
	var forms []form
	for i, shape := range first(ranked(shapes), most) {
		if signature, _ := spellings[shape].Top(); i < 2 || len(shapes[shape]) > 1 {
			forms = append(forms, form{latest[signature], len(shapes[shape])})
		}
	}
	return forms
}

var operationName = lazy.MustCompile(`\b(?:query|mutation)\b[^{]*\{\s*(\w+)[^{]*(?:\{\s*(\w+)[^{]*\{\s*(\w+))?`)

func shapeOf(s *observe.Step) string {
	var parts []string
	if !s.Outside {
		parts = append(parts, s.Dir)
	}
	for _, v := range s.Env {
		if !observe.IsIncidental(v.Name) {
			parts = append(parts, v.Name)
		}
	}
	for _, a := range s.Args {
		if m := operationName.FindStringSubmatch(a.Value.Text); m != nil {
			return strings.Join(m[1:], " ") // GraphQL calls differ in what they ask for, and not in their flags
		}
		switch {
		case a.IsOperand():
			parts = append(parts, "operand")
		case !a.InHead && !a.Incidental():
			parts = append(parts, a.Flag)
		}
	}
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), " ")
}

// purpose returns the description that agents gave the steps most often.
func (b builder) purpose(steps []*observe.Step) string {
	descriptions := observe.Tally{}
	for _, s := range steps {
		if c := s.Call; c.Description != "" && len(c.Work()) == 1 {
			descriptions.Add(c.Description, c.Moment)
		}
	}
	if description, n := descriptions.Top(); n > 0 {
		return " “" + b.brief(description, 70) + "”"
	}
	return ""
}

// echo matches the line in which a task runner shows what it runs.
var echo = lazy.MustCompile(`^[>$] [a-z][\w./-]*(?: |$)`)

// printed returns some output of the latest run that stood alone: what a task says that it runs, and its last line.
func (b builder) printed(steps []*observe.Step) string {
	for _, s := range slices.Backward(steps) {
		lines := s.Call.Lines()
		if task := s.Task(); len(s.Call.Steps) > 1 || len(lines) == 0 || task == observe.Commit || s.Inspects() {
			continue
		}
		echoes := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !echo.MatchString(line) })
		if text := b.output(append(first(echoes, 3), lines[len(lines)-1]), 150); text != "" {
			return "\n  prints: " + text
		}
	}
	return ""
}

// sequel names the command that most sessions ran next, if there is one.
func (b builder) sequel(steps []*observe.Step, sessions int) string {
	next := observe.Tally{}
	for _, s := range steps {
		if after := following(s); after != nil && after.Head != s.Head {
			next.Add(after.Head, s.Call.Moment)
		}
	}
	if head, n := next.Top(); n > 2 && 2*n >= sessions {
		return fmt.Sprintf("\n  followed by `%s` in %d", b.brief(head, 60), n)
	}
	return ""
}

// following returns the next step that did work, unless a file was edited first.
func following(s *observe.Step) *observe.Step {
	const soon = 4
	rest := s.Call.Steps[slices.Index(s.Call.Steps, s)+1:]
	for _, c := range first(s.Call.Session.Calls[s.Call.Index+1:], soon) {
		if c.Edits == s.Call.Edits {
			rest = append(slices.Clip(rest), c.Steps...)
		}
	}
	if i := slices.IndexFunc(rest, func(s *observe.Step) bool { return isWorthShowing(s) && s.Head != "git add" }); i >= 0 {
		return rest[i]
	}
	return nil
}
