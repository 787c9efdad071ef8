package geminicli

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/sdk/adapter"
)

const contextTag = "<session_context>"

// injected are the starts of messages that Gemini CLI sends in the person's name.
var injected = []string{
	"System: Please continue.", "System: Potential loop detected.", "[System: ", "[Function Response: ",
	"Here is the user's editor context", "Here is a summary of changes in the user's editor context",
	"- **Workspace Directories:**", "### [System Note: ",
}

func (s *session) user(m adapter.Value) {
	sent := escaped.Content(m.Get("content"))
	switch {
	case escaped.HasPrefix(sent, contextTag):
		s.setFolder(workspace(sent))
		s.replaying = s.begun
	case isSummary(sent):
		s.replaying = true
	case s.replaying:
	case escaped.HasPrefix(sent, backgroundLead):
		s.backgroundEnded(sent)
	case s.delegated:
	case escaped.HasPrefix(sent, ownCommandLead):
		s.out.Add(ownCommand(s.event(adapter.CommandEvent, m, ""), sent))
	default:
		s.briefed(m, sent)
		e := s.event(adapter.PromptEvent, m, "")
		if e.Text = typed(m, sent); e.Text != "" {
			s.out.Add(e)
			if s.turns.Since(e.ID) == 0 { // a message is written again whenever it changes
				s.turns.Begin(e.ID)
				s.turns.Prompted(e.ID)
			}
		}
	}
}

// isSummary recognises what stands for the start of a history that was compressed.
func isSummary(t adapter.Text) bool {
	return strings.Contains(string(t), "<state_snapshot>") && strings.Contains(string(t), "</state_snapshot>") ||
		strings.Contains(string(t), "<intent_summary>") && strings.Contains(string(t), "</intent_summary>")
}

// typed returns what the person typed of a message, which may be nothing.
func typed(m adapter.Value, sent adapter.Text) adapter.Text {
	if escaped.HasPrefix(sent, `User steering update:\n`) {
		text, _ := escaped.Element(sent, "user_input")
		return escaped.TrimSpace(text)
	}
	for _, part := range m.Get("content").Items() {
		if part.Get("functionResponse").Exists() {
			return ""
		}
	}
	// What was displayed is from before custom commands and @ paths were expanded.
	text := cmp.Or(escaped.Content(m.Get("displayContent")), sent)
	text, _, _ = escaped.Cut(text, `\n--- Content from referenced `)
	text = harness.Typed(withoutHookContext(text))
	if text == "Please continue." || escaped.HasPrefix(text, injected...) {
		return ""
	}
	return text
}

func withoutHookContext(t adapter.Text) (kept adapter.Text) {
	for {
		before, rest, _ := escaped.Cut(t, hookOpen)
		_, after, closed := escaped.Cut(rest, hookClose)
		if !closed {
			return kept + t
		}
		kept, t = kept+before, after
	}
}
