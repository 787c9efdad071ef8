package copilotcli

import (
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/adapters/internal/skilltext"
	"github.com/knack/knack/sdk/adapter"
)

// user reads a message in the person's name. Those that skills, schedules and other agents send have a source.
func (s *session) user(e adapter.Event, data adapter.Value) {
	source := data.Get("source").Text()
	if e.Trajectory != s.id || source != "" && source != "user" || data.Get("isAutopilotContinuation").Bool() {
		return
	}
	if e.Type, e.Text = adapter.PromptEvent, harness.Typed(data.Get("content").Text()); e.Text != "" {
		s.lastPrompt, s.unanswered = e.ID, []adapter.Event{e}
		s.writePrompt()
	}
}

// writePrompt writes the unanswered prompt, with what is known by now of who sent it.
func (s *session) writePrompt() {
	for _, e := range s.unanswered {
		if s.headless {
			e.By = adapter.ByScript
		}
		s.out.Add(e)
	}
}

func (s *session) systemPrompt(e adapter.Event, data adapter.Value) {
	text := data.Get("content").Text()
	if intro, _ := escaped.CutLine(text); e.Trajectory == s.id && escaped.HasPrefix(intro, "You are ") {
		s.headless = strings.Contains(string(intro), "non-interactive mode")
		s.writePrompt()
	}
	if e.Type, e.Names = adapter.OfferedEvent, skilltext.Offered(text); len(e.Names) > 0 {
		s.out.Add(e)
	}
}

func (s *session) assistant(e adapter.Event, data adapter.Value) {
	if e.Trajectory == s.id {
		s.unanswered = nil
	}
	s.describe(e.Trajectory, data.Get("model").String())
	if e.Type, e.Text = adapter.ReplyEvent, escaped.TrimSpace(data.Get("content").Text()); e.Text != "" {
		s.out.Add(e)
	}
}

func (s *session) usage(e adapter.Event, data adapter.Value) {
	count := func(key string) int64 { return data.Get("usage", key).Int() }
	e.Type = adapter.UsageEvent
	e.Tokens = adapter.Tokens{
		Input: max(0, count("inputTokens")-count("cacheReadTokens")), Cached: count("cacheReadTokens"), Output: count("outputTokens"),
	}
	s.out.Add(e)
}

func (s *session) aborted(e adapter.Event, data adapter.Value) {
	if data.Get("reason").Text() != "autopilot_credit_limit" {
		e.Type = adapter.InterruptEvent
		s.out.Add(e)
	}
}

// skill reads a load. One that repeats an earlier load has no text.
func (s *session) skill(e adapter.Event, data adapter.Value) {
	const remembered = 16
	name, text := data.Get("name").String(), data.Get("content").Text()
	if name == "" {
		return
	}
	if i := slices.IndexFunc(s.skills, func(earlier adapter.Event) bool { return earlier.Name == name }); i >= 0 {
		if text == "" {
			text = s.skills[i].Text
		}
		s.skills = slices.Delete(s.skills, i, i+1)
	}
	e.Type = adapter.SkillEvent
	e = skilltext.Fill(e, name, escaped.TrimSpace(text))
	s.out.Add(e)
	if e.SHA != "" {
		s.skills = append(s.skills[max(0, len(s.skills)-remembered+1):], e)
	}
}
