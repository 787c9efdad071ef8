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

// HoldsDigest reports whether e holds a dossier or a writer's reply, or is a call that fetches the one or hands in the other.
func (e Event) HoldsDigest() bool {
	return e.calls("get_dossier") || e.calls("propose_skills") ||
		isDigest(e.Text) || isDigest(e.Output) || isDigest(e.Command) || isDigest(e.Input) || isDigest(e.Diff)
}

func isDigest(text string) bool {
	// The mark's angle brackets may have been escaped, as in JSON.
	if strings.Contains(text, strings.Trim(DossierMark, "<>")) {
		return true
	}
	hasKey := func(key string) bool { return strings.Contains(text, key+`":`) || strings.Contains(text, key+`\":`) }
	return strings.Contains(text, `"lessons`) && hasKey(`"skills`) && hasKey(`"lessons`) && hasKey(`"evidence`)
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
