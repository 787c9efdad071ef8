package fix

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/form"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
)

// exampleOf returns the command that shows a fix.
func (m *Miner) exampleOf(f fix) form.Form {
	failedHead := commonHead(f.cured)
	if f.Kind == remedy.SetVariable && f.subject != failedHead {
		// A variable that a whole program needs is shown on its most used command.
		for _, head := range m.project.Heads() {
			if strings.HasPrefix(head, f.subject+" ") {
				f.passes = append(slices.Clip(f.passes), slices.DeleteFunc(slices.Clone(observe.Until(f.support.Last.Add(1), m.project.Steps(head))), func(s *observe.Step) bool {
					return !works(s) || !f.sameValueIn(s) || s.Call.Time.After(f.support.Last)
				})...)
			}
		}
		failedHead = commonHead(f.passes)
	}
	passes := slices.DeleteFunc(slices.Clone(f.passes), func(s *observe.Step) bool { return !strings.HasSuffix(s.Head, failedHead) })
	if len(passes) == 0 {
		head := commonHead(f.passes)
		passes = slices.DeleteFunc(slices.Clone(f.passes), func(s *observe.Step) bool { return s.Head != head })
	}
	// What the failures and their cures have in common is part of the command; the rest was one task's.
	usual := slices.Concat(passes, f.failures)
	if f.Kind == remedy.RunFirst || f.Kind == remedy.Substitute {
		usual = passes
	}
	return form.Of(passes, form.Options{Usual: usual, Pinned: f.pinned(passes)})
}

// pinned returns the flags, variables and words that make up the fix, which must not become parameters.
func (f fix) pinned(passes []*observe.Step) []string {
	var pinned []string
	for _, r := range append([]remedy.Remedy{f.Remedy}, f.along...) {
		switch {
		case r.Kind == remedy.ChangeDir:
			pinned = append(pinned, "cd")
		case r.Kind == remedy.Wrap:
			pinned = slices.Concat(pinned, strings.Fields(r.Name), strings.Fields(commonHead(f.cured)))
		case r.Kind == remedy.ReplaceWord:
			pinned = append(pinned, remedy.FlagOf(r.Name))
		case r.Kind == remedy.SetVariable, r.Kind == remedy.AddFlag && !strings.HasPrefix(r.Detail, "/"):
			pinned = append(pinned, r.Token())
		case r.Kind == remedy.RunFirst && r == f.Remedy && (observe.CountRoots(observe.Moments(passes)) == 1 || observe.Utilities[passes[0].Program()]):
			for _, a := range passes[0].Args {
				pinned = append(pinned, a.Flag+a.Value.Text, a.Flag)
			}
		}
	}
	return pinned
}

// failedForm writes the usual command among failures, with parameters for what is one run's. It names no path in a home folder.
func failedForm(failures []*observe.Step, pinned ...string) string {
	head := commonHead(failures)
	failures = slices.DeleteFunc(slices.Clone(failures), func(s *observe.Step) bool { return s.Head != head })
	for _, command := range []string{form.Of(failures, form.Options{Pinned: pinned}).Command, head} {
		if !observe.NamesHome(command) {
			return command
		}
	}
	return failures[0].Program()
}
