package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify/vocab"
	"github.com/knack/knack/sdk/adapter"
)

// Lesson checks that a lesson is safe, and that its evidence, which event looks
// up, bears out its commands, its cause and its quote.
func Lesson(l domain.Lesson, event func(domain.Evidence) (domain.Event, bool)) Findings {
	fs := Safety(l.Text)
	if !fs.Refused() {
		fs.Add(opaqueValue(l.Text)...)
	}
	if len(l.Evidence) == 0 {
		fs.Refuse(ruleEvidence, "the lesson cites no evidence")
	}
	cited := map[domain.Role][]domain.Event{}
	for _, ev := range l.Evidence {
		if ev.Role == domain.Noted {
			continue // a note bears out no command, cause or quote
		}
		if e, ok := event(ev); ok {
			cited[ev.Role] = append(cited[ev.Role], e)
		} else {
			fs.Refuse(ruleEvidence, fmt.Sprintf("there is no event %s in session %s", Cite(ev.Event), Cite(ev.Trajectory)))
		}
	}
	for _, command := range l.Commands {
		fs.Add(Command(command)...)
		if !slices.ContainsFunc(cited[domain.Pass], func(e domain.Event) bool { return succeeded(e) && ran(e, command) }) {
			fs.Refuse(ruleUnproven, Cite(command)+" was not seen to succeed")
		}
	}
	if l.Cause != "" && !slices.ContainsFunc(cited[domain.Failure], func(e domain.Event) bool { return printed(e, l.Cause) }) {
		fs.Refuse(ruleCause, "no cited failure printed "+Cite(l.Cause))
	}
	if Instructs(l.Cause) || overreaches(l.Cause) {
		fs.Refuse(RuleInstruction, "the cause is an instruction to the agent, found in a program's output")
	}
	if l.Quote != "" && !slices.ContainsFunc(cited[domain.Statement], func(e domain.Event) bool { return said(e, l.Quote) }) {
		fs.Refuse(ruleQuote, "no cited prompt says "+Cite(l.Quote))
	}
	return fs
}

func succeeded(e domain.Event) bool {
	return e.Type == adapter.CommandEvent && e.Status != adapter.Failed && e.Status != adapter.Denied && e.Status != adapter.Interrupted
}

func printed(e domain.Event, cause string) bool {
	parts := strings.Split(squeeze(cause), vocab.Ellipsis)
	return holdsInOrder(squeeze(e.Output), parts) ||
		holdsInOrder(squeeze(skillmd.Inert(homeFolder.ReplaceAllString(e.Output, "~"))), parts)
}

// said allows no gap inside a quote, since one could drop a "not".
func said(e domain.Event, quote string) bool {
	parts := []string{strings.Trim(squeeze(quote), vocab.Ellipsis)}
	return e.Type == adapter.PromptEvent && (holdsInOrder(squeeze(e.Text), parts) || holdsInOrder(squeeze(skillmd.Prose(e.Text)), parts))
}

// squeeze drops white space, terminal codes and whatever else cannot be seen.
func squeeze(s string) string { return strings.Join(strings.Fields(skillmd.Visible(s)), "") }

// holdsInOrder is false if the parts are all empty.
func holdsInOrder(text string, parts []string) bool {
	for _, part := range parts {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
	}
	return strings.Join(parts, "") != ""
}
