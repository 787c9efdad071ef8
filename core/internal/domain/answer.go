package domain

import (
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// DossierMark is the first line of a dossier. It shows that a text in a log is knack's own.
const DossierMark = "<!-- knack:dossier -->"

// calls reports whether e is a call of an MCP tool. Agents put the server's name before the tool's, and some respell its hyphens.
func (e Event) calls(tool string) bool {
	return e.Type == adapter.ToolEvent && strings.HasSuffix(strings.ReplaceAll(e.Name, "-", "_"), strings.ReplaceAll(tool, "-", "_"))
}

// AsksKnack reports whether e is a call of one of the tools by which knack tells an agent what others did.
func (e Event) AsksKnack() bool {
	return slices.ContainsFunc([]string{"get_skill", "explain_failure", "search_skills", "search_trajectories"}, e.calls)
}

// Load returns the load of a skill that e amounts to, if it is a call that knack answered with one.
func (e Event) Load() (Event, bool) {
	if e.Type != adapter.ToolEvent {
		return Event{}, false
	}
	m, marked := adapter.FindMarker(adapter.Text(e.Output))
	if !marked || (!e.AsksKnack() && !e.calls(m.Name)) {
		return Event{}, false
	}
	return Event{Type: adapter.SkillEvent, ID: e.ID + "-skill-" + m.Name, Time: e.Time, Name: m.Name, Side: m.Side, SHA: m.SHA, Text: e.Output}, true
}
