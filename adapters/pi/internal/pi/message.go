package pi

import (
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/adapters/internal/skilltext"
	"github.com/knack/knack/sdk/adapter"
)

// message reads a message. The event has its entry's session, id and time.
func (s *session) message(e adapter.Event, m adapter.Value) {
	switch role := m.Get("role").String(); role {
	case "system":
		e.Type, e.Names = adapter.OfferedEvent, skilltext.Offered(m.Get("sections", "skills").Text())
		if len(e.Names) > 0 {
			s.out.Add(e)
		}
	case "user":
		s.user(e, escaped.Content(m.Get("content")))
	case "assistant":
		s.assistant(e, m)
	case "toolResult":
		s.result(m)
		s.usage(e, m.Get("usage"))
	case "bashExecution":
		s.ownCommand(e, m)
	case "custom", "hookMessage", "branchSummary", "compactionSummary":
	default:
		s.out.Skip(`unknown role "` + role + `"`)
	}
}

func (s *session) user(e adapter.Event, text adapter.Text) {
	s.turns.Begin(s.recent...)
	s.recent = nil
	if rest, expanded := escaped.CutPrefix(text, `<skill name=\"`); expanded {
		name, _, _ := escaped.Cut(rest, `\"`)
		body, args := cutAtLast(text, "</skill>")
		load := e
		load.Type, load.ID = adapter.SkillEvent, e.ID+"-skill"
		defer s.out.Add(skilltext.Fill(load, name.String(), body)) // the load follows the prompt that asked for it
		text = "/skill:" + name + " " + escaped.TrimSpace(args)
	} else if escaped.HasPrefix(text, `<file name=\"`) { // files that were named with @ on the command line
		_, text = cutAtLast(text, "</file>")
	}
	if e.Type, e.Text = adapter.PromptEvent, harness.Typed(text); e.Text != "" {
		s.out.Add(e)
		s.turns.Prompted(e.ID)
	}
}

// cutAtLast cuts a text after the last closing tag. If there is none, all of it is before the cut.
func cutAtLast(t adapter.Text, tag string) (before, after adapter.Text) {
	i := strings.LastIndex(string(t), tag)
	if i < 0 {
		return t, ""
	}
	return t[:i+len(tag)], t[i+len(tag):]
}

func (s *session) assistant(e adapter.Event, m adapter.Value) {
	if model := m.Get("model").String(); model != s.model {
		s.model = model
		s.out.Add(adapter.Event{Type: adapter.TrajectoryEvent, ID: s.id, Model: model})
	}
	reply := e
	if reply.Type, reply.Text = adapter.ReplyEvent, escaped.TrimSpace(escaped.Content(m.Get("content"))); reply.Text != "" {
		s.out.Add(reply)
	}
	s.usage(e, m.Get("usage"))
	switch m.Get("stopReason").Text() {
	case "aborted":
		e.Type, e.ID = adapter.InterruptEvent, e.ID+"-interrupt"
		s.out.Add(e)
		return
	case "error": // pi runs no call of an answer that broke off
		return
	}
	for i, block := range m.Get("content").Items() {
		if block.Get("type").Text() == "toolCall" {
			call := e
			call.ID += "-" + strconv.Itoa(i)
			s.waiting.Add(s.newCall(call, block), s.out)
		}
	}
}

func (s *session) usage(e adapter.Event, usage adapter.Value) {
	e.Type, e.ID = adapter.UsageEvent, e.ID+"-usage"
	e.Tokens = adapter.Tokens{
		Input:  usage.Get("input").Int() + usage.Get("cacheWrite").Int(),
		Cached: usage.Get("cacheRead").Int(),
		Output: usage.Get("output").Int(),
	}
	if e.Tokens != (adapter.Tokens{}) {
		s.out.Add(e)
	}
}
