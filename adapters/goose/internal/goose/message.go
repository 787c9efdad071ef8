package goose

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

type message struct {
	id, role, time    string
	content, metadata adapter.Value
}

func decodeMessage(v adapter.Value) message {
	return message{
		id: v.Get("id").String(), role: v.Get("role").String(), time: stamp(v.Get("created")),
		content: v.Get("content"), metadata: v.Get("metadata"),
	}
}

// injected reports whether Goose wrote the message for the model alone.
func (m message) injected() bool { return m.metadata.Get("userVisible").Raw() == "false" }

// uuid returns the message's id if it has been the same in every store.
// Ids of other shapes were dropped or made up on the way into the database.
func (m message) uuid() string {
	if rest, ok := strings.CutPrefix(m.id, "msg_"); ok && len(rest) == 36 && !strings.Contains(rest, "_") {
		return rest
	}
	return ""
}

func (s *session) add(m message) {
	switch {
	case s.kind == "hidden": // the person asked for no session to be kept
		return
	case s.id == "" || m.role != "user" && m.role != "assistant" || !m.content.IsArray():
		s.out.Skip("message with no session, no known role or no content")
		return
	case s.header.Type != "":
		s.header.Time = cmp.Or(s.header.Time, m.time)
		s.out.Add(s.header)
		s.header.Type = ""
	}
	s.releaseHeld(m)
	if m.role == "user" {
		s.user(m)
	} else {
		s.assistant(m, escaped.TrimSpace(escaped.Content(m.content)))
	}
	for _, block := range m.content.Items() {
		s.block(m, block)
	}
	if usage := m.metadata.Get("usage"); usage.Exists() {
		e := s.event(adapter.UsageEvent, m.time, m.id)
		cached := usage.Get("cacheReadTokens").Int()
		e.Tokens = adapter.Tokens{Input: max(usage.Get("inputTokens").Int()-cached, 0), Cached: cached, Output: usage.Get("outputTokens").Int()}
		s.out.Add(e)
	}
}

func (s *session) block(m message, block adapter.Value) {
	switch kind := block.Get("type").String(); kind {
	case "toolRequest", "frontendToolRequest":
		s.request(m, block)
	case "toolResponse":
		s.respond(block)
	case "text", "image", "document", "thinking", "redactedThinking", "reasoning", "toolConfirmationRequest", "actionRequired",
		"systemNotification", "error", "contextLengthExceeded", "summarizationRequested", "conversationCompacted":
	default:
		s.out.Skip(`content of unknown type "` + kind + `"`)
	}
}

func (s *session) assistant(m message, text adapter.Text) {
	s.compacted = m.injected()
	switch {
	case text == "" || m.injected():
	case isInterruptNotice(text):
		s.out.Add(s.event(adapter.InterruptEvent, m.time, ""))
	default:
		e := s.event(adapter.ReplyEvent, m.time, string(text))
		e.Text = text
		s.out.Add(e)
	}
}

// isInterruptNotice recognises what Goose says in the model's name after Ctrl-C.
func isInterruptNotice(text adapter.Text) bool {
	return text == "Yes — what would you like me to do?" ||
		strings.HasSuffix(string(text), " was interrupted. How would you like to proceed?")
}
