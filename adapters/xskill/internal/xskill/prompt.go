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
	} else if typed := typedText(text); typed != "" {
		t.add(s.line, adapter.Event{Type: adapter.PromptEvent, Text: typed})
	}
}

func typedText(text string) adapter.Text {
	_, isMarked := adapter.FindMarker(adapter.Escape(text))
	if isMarked || strings.Contains(text, "Base directory for this skill: ") {
		return ""
	}
	// Cursor puts the time and other context before what was typed.
	if start := strings.Index("\n"+text, "\n<user_query>"); start >= 0 {
		text = text[start:]
	} else if strings.HasPrefix(text, "<timestamp>") {
		return ""
	}
	end := missingEnd(text)
	text = "\n" + strings.TrimSuffix(harness.Typed(adapter.Escape(text+end)).String(), end)
	for _, start := range injected {
		text, _, _ = strings.Cut(text, "\n"+start)
	}
	return adapter.Escape(strings.TrimSpace(text))
}

// missingEnd returns the closing tag of a leading element that lost it when the message was cut short.
// Only a name of several words counts, since a prompt may well start with a lone <div>.
func missingEnd(text string) string {
	for {
		end := strings.IndexAny(text, " >")
		if end < 0 || text[0] != '<' || !strings.ContainsAny(text[:end], "-_") {
			return ""
		}
		tag := "</" + text[1:end] + ">"
		_, rest, closed := strings.Cut(text, tag)
		if !closed {
			return tag
		}
		text = strings.TrimSpace(rest)
	}
}
