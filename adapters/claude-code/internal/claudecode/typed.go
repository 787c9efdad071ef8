package claudecode

import (
	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/sdk/adapter"
)

// notices start the messages, besides those that package harness knows, of which no person typed any part.
var notices = []string{
	"<local-command-", "<tick>", "<post-tool-use-hook>", "Unknown skill: ", "Unknown slash command: ", "Unknown command: /",
	"[Image: source: ", "[Image: original ",
}

// typedPart returns what a person typed of a message, which may be nothing.
func typedPart(text adapter.Text) adapter.Text { return withoutNotices(harness.Typed(text)) }

// withoutNotices leaves out the texts that only Claude Code sends in the person's name.
func withoutNotices(text adapter.Text) adapter.Text {
	if escaped.HasPrefix(text, notices...) {
		return ""
	}
	// Accepting a plan can open a session with it. Only a comment on it is typed.
	if escaped.HasPrefix(text, `Implement the following plan:\n\n`) {
		_, feedback, _ := escaped.Cut(text, `\nUser feedback on this plan: `)
		return feedback
	}
	return text
}
