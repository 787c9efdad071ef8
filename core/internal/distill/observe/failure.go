package observe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Failure is one command as a hook sees it, with nothing else known of its project.
type Failure struct {
	call *Call
	// causes are the errors that it printed, unless it is known to have succeeded.
	causes []string
	// placed are the call's steps, with their folders and paths relative to the project as far as that is known.
	placed []*Step
}

// Recognise reads a command and its output. An empty status is an unknown one.
func Recognise(command, output string, status adapter.Status) Failure {
	status = cmp.Or(status, adapter.Unknown)
	if status == adapter.Denied || status == adapter.Interrupted {
		return Failure{call: &Call{}}
	}
	c := loneCall(command, output, status)
	c.judge()
	f := Failure{c, c.Causes, c.Steps}
	// A line that is known to mean failure needs no other sign of one, where nothing says that all went well.
	if work := c.Work(); !c.Failed && len(work) > 0 {
		if _, passed := c.statuses(); !passed && !slices.ContainsFunc(c.Lines(), printed.IsPassVerdict) {
			f.causes = printed.CausesIn(printed.ErrorLines(c.Lines()))
		}
	}
	return f
}

// In returns the failure of a command that ran in the folder cwd of the checkout at root.
func (f Failure) In(root, cwd string) Failure {
	c := &Call{Script: f.call.Script, output: f.call.output}
	c.parse(slashed(root), slashed(cwd))
	f.placed = c.Steps
	return f
}

// StepsOf returns the steps of a script that is to run in the folder cwd of the checkout at root.
func StepsOf(script, root, cwd string) []*Step {
	c := &Call{Script: script}
	c.parse(slashed(root), slashed(cwd))
	return c.Steps
}

// Recognise returns the call as a hook would have seen it with the given status.
func (c *Call) Recognise(status adapter.Status) Failure {
	f := Recognise(c.Script, c.Output(), status)
	f.placed = c.Steps
	return f
}

// loneCall returns a call of no session, which is yet to be judged.
func loneCall(script, output string, status adapter.Status) *Call {
	c := &Call{Script: script, output: output, Status: status}
	c.parse("", "")
	return c
}

// Succeeded reports whether the call's exit status says that all its work succeeded.
func (c *Call) Succeeded() bool {
	return c.Passed && c.Status == adapter.OK && !hidesStatus(c.Status, c.Work())
}

// runs reports whether the call has a step that is the given command, word for word.
func (c *Call) runs(command string) bool {
	wanted := loneCall(command, "", "").Steps
	return len(wanted) == 1 && slices.ContainsFunc(c.Steps, func(s *Step) bool {
		return s.Dir == wanted[0].Dir && slices.EqualFunc(s.Env, wanted[0].Env, shell.Variable.Same) && slices.EqualFunc(s.Words, wanted[0].Words, shell.Word.Same)
	})
}

// Causes returns the errors by which the failure could be known.
func (f Failure) Causes() []string { return f.causes }

// IsAnswered reports whether a fix speaks of this error, this command and these paths, and was not applied already.
func (f Failure) IsAnswered(l domain.Lesson) bool {
	c := f.call
	if !slices.Contains(f.causes, l.Cause) && ((c.Status != adapter.Failed && !c.Failed) || !c.Prints(l.Cause)) {
		return false
	}
	if slices.ContainsFunc(l.Commands, c.runs) {
		return false
	}
	meant := slices.DeleteFunc(slices.Clone(f.placed), func(s *Step) bool {
		return l.Subject != "" && !s.RunsSubject(l.Subject)
	})
	if len(l.Paths) == 0 {
		return (l.Subject == "" || len(meant) > 0) && !slices.ContainsFunc(meant, func(s *Step) bool { return s.wouldBeForced(l) })
	}
	return slices.ContainsFunc(meant, func(s *Step) bool { return s.Concerns(l.Paths) }) && !slices.ContainsFunc(meant, func(s *Step) bool {
		return !s.Concerns(l.Paths) && slices.ContainsFunc(s.Targets(), func(t Target) bool { return t.Listed != "" })
	})
}

// RunsSubject reports whether the step runs the command that a fix speaks of, as far as that can be told without its project.
func (s *Step) RunsSubject(subject string) bool {
	s.heading.Do(func() { s.fullHead = headOf(s.Words, headWords(s.Words)) + " " })
	return strings.HasPrefix(s.fullHead, subject+" ")
}

// wouldBeForced reports whether a fix that is limited to no paths, as an old or imported one may be,
// would have the step override a tool's refusal of a path that the fix does not name.
func (s *Step) wouldBeForced(l domain.Lesson) bool {
	words := strings.Fields(strings.Join(l.Commands, " "))
	return slices.ContainsFunc(words, Overrides) && !slices.ContainsFunc(s.Words, func(w shell.Word) bool { return Overrides(w.Text) }) &&
		slices.ContainsFunc(s.Targets(), func(t Target) bool { return t.Listed != "" && !slices.Contains(words, t.Word) })
}
