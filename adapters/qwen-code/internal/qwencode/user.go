package qwencode

import (
	"cmp"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/adapters/internal/skilltext"
	"github.com/knack/knack/sdk/adapter"
)

// user reads a message in the person's name. Those that Qwen Code sends by itself have a subtype or another provenance.
func (s *session) user(e adapter.Event, r adapter.Value) {
	parts := r.Get("message", "parts")
	switch r.Get("subtype").Text() {
	case "":
		s.turns.Begin(r.Get("parentUuid").String())
	case "mid_turn_user_message":
	case "notification":
		s.notified(escaped.Content(parts))
		return
	default:
		return
	}
	slash := adapter.Escape(s.slash)
	s.slash = ""
	sent := withoutAdditions(parts)
	load, loads := skillIn(adapter.Event{Type: adapter.SkillEvent, Trajectory: s.id, ID: e.ID + "-skill", Time: e.Time}, sent)
	if loads { // a headless run has no record of the slash command
		args, _ := escaped.Element(sent, "skill-args")
		sent = "/" + adapter.Escape(load.Name) + " " + args
	}
	e.Type, e.Text = adapter.PromptEvent, harness.Typed(cmp.Or(slash, r.Get("systemPayload", "displayText").Text(), sent))
	if origin := r.Get("provenance").Text(); e.Text != "" && !s.delegated && (origin == "" || origin == "real_user") {
		s.out.Add(e)
		s.turns.Prompted(e.ID)
	}
	if loads {
		s.out.Add(load)
	}
}

// withoutAdditions joins the parts of a message, less the reminders, the hooks' words and the files that Qwen Code added.
func withoutAdditions(parts adapter.Value) (text adapter.Text) {
	for _, part := range parts.Items() {
		switch t := part.Get("text").Text(); {
		case escaped.HasPrefix(escaped.TrimStart(t), "--- Content from referenced "):
			return text
		case !escaped.HasPrefix(escaped.TrimStart(t), "<system-reminder>", "<qwen:user-prompt-submit-context>"):
			text = escaped.JoinLines(text, t)
		}
	}
	return text
}

// skillIn completes a skill event if the text is a skill as Qwen Code shows it to the model.
func skillIn(e adapter.Event, text adapter.Text) (adapter.Event, bool) {
	rest, found := escaped.CutPrefix(text, "Base directory for this skill: ")
	folder, _ := escaped.CutLine(rest)
	if !found || folder == "" {
		return e, false
	}
	_, body, _ := escaped.Cut(rest, `\n\n`)
	e = skilltext.Fill(e, skilltext.NameOf(folder.String()), escaped.TrimSpace(body))
	return e, e.Name != ""
}
