package codex

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/adapters/internal/hint"
	"github.com/knack/knack/sdk/adapter"
)

func (p *parser) message(r row) {
	switch r.Get("role").Text() {
	case "assistant":
		e := p.event(adapter.ReplyEvent, r)
		if e.Text = escaped.TrimSpace(escaped.Content(r.Get("content"))); e.Text != "" {
			p.add(e)
		}
	case "user":
		p.userItem(r)
	case "developer":
		for _, part := range r.Get("content").Items() {
			if text := part.Get("text").Text(); escaped.HasPrefix(text, "<skills_instructions>") {
				p.skillListing(r, text)
			} else if _, hinted, ok := hint.Cut(text); ok {
				p.add(hint.Fill(p.event(adapter.SkillEvent, r), hinted))
			}
		}
	}
}

// userItem reads a message in the person's name, which is often injected. It is
// a prompt only until the log shows that it has events for those.
func (p *parser) userItem(r row) {
	var typed adapter.Text
	kinds := r.Get("internal_chat_message_metadata_passthrough", "content_item_kinds")
	for _, part := range r.Get("content").Items() {
		switch text := escaped.TrimStart(part.Get("text").Text()); {
		case escaped.HasPrefix(text, "<environment_context>"):
			p.setCwd(r, contextCwd(text).String())
		case escaped.HasPrefix(text, "<skill>"):
			p.skillInjection(r, text)
		case escaped.HasPrefix(text, "<user_shell_command>"):
			p.userCommand(r, text)
		case escaped.HasPrefix(text, "# AGENTS.md instructions"): // where earlier versions list the skills
			p.skillListing(r, text)
		case p.state[keyAnnounced] == "" && (!kinds.Exists() || strings.Contains(kinds.Raw(), `"user.text"`)):
			typed = escaped.JoinLines(typed, typedPart(text))
		}
	}
	if typed != "" {
		p.turns.Begin()
		p.state[keyPrompt] = p.prompt(r, "", typed)
	}
}

// userMessage reads Codex's event for a prompt, which follows its response item.
func (p *parser) userMessage(r row, text adapter.Text) {
	p.state[keyAnnounced] = yes
	id := p.pop(keyPrompt)
	if id == "" {
		p.turns.Begin()
	}
	if typed := typedPart(text); typed != "" {
		p.prompt(r, id, typed)
	}
}

// rolledBack reads the event by which the person takes back their latest turns.
func (p *parser) rolledBack(r row) {
	e := p.event(adapter.InterruptEvent, r)
	delete(p.state, keyPrompt)
	if e.Follows = p.turns.Rewind(int(r.Get("num_turns").Int()), e.Trajectory); e.Follows != "" {
		p.add(e)
	}
}

// prompt writes a prompt, under a new ID if id is empty, and returns the ID.
func (p *parser) prompt(r row, id string, typed adapter.Text) string {
	if p.state[keySubagent] != "" {
		return ""
	}
	e := p.event(adapter.PromptEvent, r)
	e.ID, e.Text, e.By = cmp.Or(id, e.ID), typed, adapter.Actor(p.state[keySender])
	p.turns.Prompted(e.ID)
	p.add(e)
	return e.ID
}

func contextCwd(context adapter.Text) adapter.Text {
	if cwd, ok := escaped.Element(context, "cwd"); ok {
		return cwd
	}
	_, rest, _ := escaped.Cut(context, "Current working directory: ")
	cwd, _ := escaped.CutLine(rest)
	return cwd
}

// typedPart returns what a person typed of a message, which may be nothing.
func typedPart(text adapter.Text) adapter.Text {
	text = harness.Typed(text)
	// Editors and the desktop app put open files, mentions and findings first.
	if escaped.HasPrefix(text, "# ", "## ") {
		if _, request, ok := escaped.Cut(text, "## My request for Codex:"); ok {
			text = harness.Typed(request)
		}
	}
	if text == "Implement the plan." || escaped.HasPrefix(text,
		"PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below",
		"Warning: apply_patch was requested via",
		"<image name=", "<image>", "</image>") {
		return ""
	}
	return text
}
