package goose

import (
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/sdk/adapter"
)

// notPrompts are the commands that Goose answers itself, and what it says in the person's name with no mark.
var notPrompts = []adapter.Text{
	"/compact", "/summarize", "Please compact this conversation", "/clear", "/prompts", "/skills", "/status", "/doctor",
	"You MUST call the `final_output` tool NOW with the final output for the user.",
}

// userCallPrefix starts the id of the call by which Goose runs a message that starts with "!".
const userCallPrefix = "bang_shell_"

func (s *session) user(m message) {
	if m.injected() {
		// A skill that is run as a command follows what was typed.
		text := escaped.TrimSpace(escaped.Content(m.content))
		if rest, ok := escaped.CutPrefix(text, "# Loaded Skill: "); ok {
			name, _, _ := escaped.Cut(rest, " ")
			s.skill(m.time, name.String(), name.String(), text)
		}
		return
	}
	text := typed(m.content)
	// "goose term" stores each line that is typed in the shell as a message that the model does not see.
	shellLine := s.kind == "terminal" && m.metadata.Get("agentVisible").Raw() == "false"
	// The prompts of these kinds of session are written by a model or a recipe.
	if text == "" || shellLine || s.kind == "sub_agent" || s.kind == "scheduled" || slices.Contains(notPrompts, text) {
		return
	}
	// After compacting in the middle of a turn, Goose adds the last prompt again.
	sum := digest(string(text))
	replayed := s.compacted && sum == s.lastPrompt
	s.lastPrompt, s.compacted = sum, false
	if replayed {
		return
	}
	e := s.event(adapter.PromptEvent, m.time, m.uuid()+sum)
	if e.Text = text; text[0] == '!' && !s.resumes {
		s.held = e
	} else {
		s.out.Add(e)
	}
}

// typed leaves out the blocks that a client added for the model alone.
func typed(content adapter.Value) (text adapter.Text) {
	for _, block := range content.Items() {
		if audience := block.Get("annotations", "audience"); !audience.Exists() || strings.Contains(audience.Raw(), "user") {
			text = escaped.JoinLines(text, harness.Typed(block.Get("text").Text()))
		}
	}
	return text
}

// releaseHeld writes the held prompt, unless the message after it shows that Goose ran it as a command.
func (s *session) releaseHeld(next message) {
	held := s.held
	s.held = adapter.Event{}
	for _, block := range next.content.Items() {
		if escaped.HasPrefix(block.Get("id").Text(), userCallPrefix) {
			return
		}
	}
	if held.Type != "" {
		s.out.Add(held)
	}
}
