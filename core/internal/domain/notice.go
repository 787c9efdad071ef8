package domain

import (
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// What a hook tells an agent starts with a skill's marker, and then one of these lines. They are how it is recognised in a log.
const (
	BriefLead  = "knack gives you the user's standing rules, and what has failed here before:"
	BlockLead  = "knack stopped this command, since the user has ruled it out. Follow their rule instead:"
	AdviceLead = "knack expects this command to fail, as it has before:"
	HintLead   = "knack has a fix for this failure:"
)

// Loads returns an event for each skill that e shows the agent to have been given, apart from e itself:
// one that knack answered an MCP call with, one whose rule stopped a command, or the further ones of a brief.
func (e Event) Loads() (loads []Event) {
	load := func(m adapter.Marker, text string) Event {
		return Event{Type: adapter.SkillEvent, ID: e.ID + "-skill-" + m.Name, Time: e.Time, Name: m.Name, Side: m.Side, SHA: m.SHA, Text: text}
	}
	if e.Type == adapter.SkillEvent && strings.Contains(e.Text, " -->\n"+BriefLead) {
		for _, section := range strings.Split(e.Text, "\n<!-- ")[1:] {
			if m, ok := adapter.FindMarker(adapter.Text("<!-- " + section)); ok {
				loads = append(loads, load(m, "<!-- "+section))
			}
		}
		return loads
	}
	if e.Type != adapter.ToolEvent && !e.WasBlocked() {
		return nil
	}
	if m, marked := adapter.FindMarker(adapter.Text(e.Output)); marked && (e.AsksKnack() || e.calls(m.Name) || e.WasBlocked()) {
		return []Event{load(m, e.Output)}
	}
	return nil
}

// WasBlocked reports whether e is a call that knack's hook stopped. Agents put a few words of their own before the reason.
func (e Event) WasBlocked() bool {
	const within = 600
	return e.Status != adapter.OK && strings.Contains(e.Output[:min(len(e.Output), within)], " -->\n"+BlockLead)
}
