package xskill

import (
	"strings"

	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/sdk/adapter"
)

const interruptNotice = "[Request interrupted by user"

// injected start the texts that agents send in the person's name. The bridges
// drop the flags that mark them, and join them to what was typed.
var injected = []string{
	interruptNotice,
	"Caveat: The messages below were generated",
	"This session is being continued from a previous conversation",
	"Stop hook feedback:",
	"# AGENTS.md instructions for ",
	"Called the Read tool with the following input:",
	"Continue if you have next steps, or stop and ask",
	"The following tool was executed by the user",
}

func (t *transcript) user(s section) {
	text := s.text()
	if strings.HasPrefix(text, interruptNotice) {
		t.add(s.line, adapter.Event{Type: adapter.InterruptEvent})
	} else if typed := harness.Typed(adapter.Escape(typedText(text))); typed != "" {
		t.add(s.line, adapter.Event{Type: adapter.PromptEvent, Text: typed})
	}
}

func typedText(text string) string {
	_, isMarked := adapter.FindMarker(adapter.Escape(text))
	if isMarked || strings.Contains(text, "Base directory for this skill: ") {
		return ""
	}
	text = "\n" + stripEnvelopes(text)
	for _, start := range injected {
		text, _, _ = strings.Cut(text, "\n"+start)
	}
	return strings.TrimSpace(text)
}

// stripEnvelopes removes leading elements whose names have several words, such
// as <system-reminder>. The last of them may have lost its end to a cut.
func stripEnvelopes(text string) string {
	for {
		end := strings.IndexAny(text, " >")
		if end < 0 || text[0] != '<' || !strings.ContainsAny(text[:end], "-_") {
			return text
		}
		name := text[1:end]
		inside, rest, _ := strings.Cut(text[end+1:], "</"+name+">")
		if name == "user_query" {
			return inside
		}
		text = strings.TrimSpace(rest)
	}
}
