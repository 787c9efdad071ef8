package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/adapter"
)

// Lesson checks that a lesson is safe, and that its evidence, which event looks
// up, bears out its commands, its cause and its quote.
func Lesson(l domain.Lesson, event func(domain.Evidence) (domain.Event, bool)) Findings {
	fs := Safety(l.Text)
	if !fs.Refused() {
		fs.add(opaqueValue(l.Text)...)
	}
	if len(l.Evidence) == 0 {
		fs.refuse(ruleEvidence, "the lesson cites no evidence")
	}
	cited := map[domain.Role][]domain.Event{}
	for _, ev := range l.Evidence {
		if e, ok := event(ev); ok {
			cited[ev.Role] = append(cited[ev.Role], e)
		} else {
			fs.refuse(ruleEvidence, fmt.Sprintf("there is no event %s in trajectory %s", cite(ev.Event), cite(ev.Trajectory)))
		}
	}
	for _, command := range l.Commands {
		fs.add(Command(command)...)
		if !slices.ContainsFunc(cited[domain.Pass], func(e domain.Event) bool { return succeeded(e) && ran(e, command) }) {
			fs.refuse(ruleUnproven, cite(command)+" was not seen to succeed")
		}
	}
	if l.Cause != "" && !slices.ContainsFunc(cited[domain.Failure], func(e domain.Event) bool { return printed(e, l.Cause) }) {
		fs.refuse(ruleCause, "no cited failure printed "+cite(l.Cause))
	}
	if instructs(l.Cause) || overreaches(l.Cause) {
		fs.refuse(ruleInstruction, "the cause is an instruction to the agent, found in a program's output")
	}
	if l.Quote != "" && !slices.ContainsFunc(cited[domain.Statement], func(e domain.Event) bool { return said(e, l.Quote) }) {
		fs.refuse(ruleQuote, "no cited prompt says "+cite(l.Quote))
	}
	return fs
}

func succeeded(e domain.Event) bool {
	return e.Type == adapter.CommandEvent && e.Status != adapter.Failed && e.Status != adapter.Denied && e.Status != adapter.Interrupted
}

// ellipsis stands for any text in a cause.
const ellipsis = "…"

func printed(e domain.Event, cause string) bool {
	parts := strings.Split(squeeze(cause), ellipsis)
	return holdsInOrder(squeeze(e.Output), parts) ||
		holdsInOrder(squeeze(skillmd.Inert(homeFolder.ReplaceAllString(e.Output, "~"))), parts)
}

// said allows no gap inside a quote, since one could drop a "not".
func said(e domain.Event, quote string) bool {
	parts := []string{strings.Trim(squeeze(quote), ellipsis)}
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
