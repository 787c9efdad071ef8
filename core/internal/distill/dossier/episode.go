package dossier

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// outcome is what came of a failure. The earlier ones tell a writer more.
type outcome int

const (
	approved outcome = iota
	changed
	prepared
	edited
	retried
	uncured
)

var outcomeWords = map[outcome]string{
	approved: "outside the sandbox", changed: "with a changed command", prepared: "after another command", edited: "after edits", retried: "on a plain retry",
}

// episode is a failure, and the calls that followed it up to the first that did the same job and passed.
type episode struct {
	failed  *observe.Step
	then    []*observe.Call
	outcome outcome
}

// follow looks for the cure of a call that failed with a cause.
func follow(c *observe.Call, cause string) episode {
	const window, unsolved = 10, 2
	e := episode{failed: culprit(c, cause), outcome: uncured}
	// What follows the person's next prompt but one is other work.
	calls := c.Session.Calls
	if next := slices.IndexFunc(c.Session.Prompts, func(p observe.Prompt) bool { return p.After > c.Index }); next >= 0 && next+1 < len(c.Session.Prompts) {
		calls = calls[:c.Session.Prompts[next+1].After]
	}
	for _, later := range first(calls[c.Index+1:], 5*window) {
		if len(later.Work()) == 0 && later.Changes == c.Changes && !e.failed.Reads() {
			continue
		}
		i := slices.IndexFunc(later.Steps, func(s *observe.Step) bool { return s.Passed() && !s.Asks() && doesSameJob(e.failed, s) })
		if len(later.Work()) > 0 || i >= 0 {
			e.then = append(e.then, later)
		}
		if i >= 0 {
			e.outcome = e.outcomeOf(later.Steps[i])
			return e
		}
		if len(e.then) == window {
			break
		}
	}
	e.then = slices.DeleteFunc(first(e.then, unsolved), func(later *observe.Call) bool { return later.Index > c.Index+2*unsolved })
	return e
}

// end returns the ID of the event that cured the failure, if one did.
func (e episode) end() string {
	if e.outcome == uncured {
		return ""
	}
	return e.then[len(e.then)-1].Event
}

// cure names how the failure was got past, by the commands that then passed.
func (e episode) cure() string {
	heads := []string{outcomeWords[e.outcome]}
	for _, c := range e.then {
		for _, s := range c.Work() {
			if s.Passed() && e.outcome != edited && e.outcome != uncured {
				heads = append(heads, s.Head)
			}
		}
	}
	return strings.Join(first(slices.Compact(heads), 2), "\n")
}

// culprit returns the step of a failed call that the error names, or else its last that did work.
func culprit(c *observe.Call, cause string) *observe.Step {
	if i := slices.IndexFunc(c.Steps, func(s *observe.Step) bool { return s.NamedIn(cause) != "" }); i >= 0 {
		return c.Steps[i]
	}
	if work := c.Work(); len(work) > 0 {
		return work[len(work)-1]
	}
	return c.Steps[0]
}

// doesSameJob reports whether a later step has the failed one's head, its kind of task, or most of its words.
func doesSameJob(failed, later *observe.Step) bool {
	task, other := failed.Task(), later.Task()
	switch {
	case later.Head == failed.Head:
		return true
	case task.Checks() || task == observe.Build:
		return task == other
	case other.Checks():
		return false
	}
	shared := 0
	for _, w := range failed.Words {
		for _, other := range later.Words {
			if other.Text == w.Text {
				shared++
				break
			}
		}
	}
	return later.Reads() == failed.Reads() && 2*shared > len(failed.Words)
}

func (e episode) outcomeOf(cure *observe.Step) outcome {
	c := e.failed.Call
	switch {
	case cure.Call.Escalated && !c.Escalated:
		return approved
	case cure.Call.Edits != c.Edits:
		return edited
	case cure.Signature != e.failed.Signature:
		return changed
	case len(e.then) > 1 || len(cure.Call.Work()) > len(c.Work()):
		return prepared
	case cure.Call.Changes != c.Changes:
		return edited
	}
	return retried
}

// episode shows what failed, what the agent made of it and what it did next, and has the item cite that.
func (b builder) episode(e episode, cause string, withOutput bool, item *Item) string {
	c := e.failed.Call
	item.cite(domain.Failure, c.Moment)
	text := "\n  " + date(c.Time) + " failed: " + b.call(c)
	if output := b.output(linesAbout(c, cause), 220); withOutput && len(output) > len(cause)+12 {
		text += "\n    output: " + output
	}
	if reason := b.output(reasonBehind(c, cause), 160); withOutput && reason != "" {
		text += "\n    also: " + reason
	}
	said := observe.Recall(c.Session, (*codec.Coder).String, func() string { return replyTo(c.Moment, e.end()) }, "reply", c.Event, e.end())
	if b.isAbout(said, e, cause) && !b.Instructs(said) {
		text += "\n    agent: " + b.brief(said, 220)
	}
	then := e.then
	if len(then) > 3 {
		then = append(slices.Clip(then[:1]), then[len(then)-2:]...)
	}
	if e.outcome == edited {
		if edits := c.Session.Edits[c.Edits:then[len(then)-1].Edits]; len(edits) > 0 {
			text += "\n    edited " + b.change(edits[0])
		}
		then = then[len(then)-1:]
	}
	lines := []string{text}
	for _, later := range then {
		switch {
		case later.Passed:
			item.cite(domain.Pass, later.Moment)
			lines = append(lines, "passed: "+b.call(later))
		case later.Failed:
			lines = append(lines, "failed: "+b.call(later))
		}
	}
	return strings.Join(lines, "\n    ")
}

// isAbout reports whether a reply speaks of a failure, and not of the agent's next piece of work.
func (b builder) isAbout(reply string, e episode, cause string) bool {
	reply = b.brief(reply, 220)
	return printed.HasErrorWord(reply) || Shared(Words(reply), Words(cause+" "+e.failed.Head)) > 0 || reply != "" && len(reply) < 140
}

// linesAbout returns the line of a call's output that has the cause, and the two after it.
func linesAbout(c *observe.Call, cause string) []string {
	part := slices.MaxFunc(strings.Split(cause, printed.Gap), func(a, b string) int { return len(a) - len(b) })
	lines := c.Lines()
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, part) }); i >= 0 {
		return first(lines[i:], 3)
	}
	return nil
}

// reasonBehind returns the clearest error line of a call that the lines about a cause leave out. The last words of a hook or a runner seldom say why it failed.
func reasonBehind(c *observe.Call, cause string) []string {
	about := linesAbout(c, cause)
	var reason []string
	best := clarity(cause) - 20
	for _, other := range c.Causes {
		if score := clarity(other); score > best && printed.HasErrorWord(other) {
			if line := first(linesAbout(c, other), 1); len(line) > 0 && !slices.Contains(about, line[0]) {
				reason, best = line, score
			}
		}
	}
	return reason
}

// replyTo returns what the agent said soon after an event, before the person spoke again and before the event that has the ID until.
func replyTo(at observe.Moment, until string) string {
	const soon = 8
	_, after := around(at)
	for _, e := range first(after, soon) {
		if e.Type == adapter.PromptEvent || e.ID == until {
			break
		} else if e.Type == adapter.ReplyEvent {
			return e.Text
		}
	}
	return ""
}

// change returns an edit's file, with the first line that it removes and the first that it adds.
func (c *cleaner) change(e observe.Edit) string {
	parts, diff := []string{c.brief(e.Path, 80)}, e.Diff()
	for _, sign := range []string{"-", "+"} {
		for line := range strings.Lines(diff) {
			rest, ok := strings.CutPrefix(line, sign)
			other := map[string]string{"-": "+", "+": "-"}[sign] + rest
			if ok && len(strings.TrimSpace(rest)) > 3 && !strings.HasPrefix(rest, sign+sign) && !strings.Contains(diff, "\n"+other) {
				parts = append(parts, sign+"`"+c.brief(rest, 70)+"`")
				break
			}
		}
	}
	return strings.Join(parts, " ")
}
