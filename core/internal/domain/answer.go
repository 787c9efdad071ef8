package domain

import (
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// DossierMark is the first line of a dossier. It shows that a text in a log is knack's own.
const DossierMark = "<!-- knack:dossier -->"

// calls reports whether e is a call of an MCP tool. Agents put the server's name before the tool's, and some turn its hyphens
// into underscores.
func (e Event) calls(tool string) bool {
	return e.Type == adapter.ToolEvent && strings.HasSuffix(strings.ReplaceAll(e.Name, "-", "_"), strings.ReplaceAll(tool, "-", "_"))
}

// AsksKnack reports whether e is a call of one of the tools by which knack tells an agent what others did, or takes a rule.
func (e Event) AsksKnack() bool {
	return slices.ContainsFunc([]string{"get_skill", "explain_failure", "search_skills", "search_trajectories", "knack_remember", "knack__remember"}, e.calls)
}

// HoldsWriterText reports whether e holds a dossier or a writer's reply, or is a call that fetches a dossier or submits a
// reply.
func (e Event) HoldsWriterText() bool {
	return e.calls("get_dossier") || e.calls("propose_skills") ||
		isWriterText(e.Text) || isWriterText(e.Output) || isWriterText(e.Command) || isWriterText(e.Input) || isWriterText(e.Diff)
}

func isWriterText(text string) bool {
	// The mark's angle brackets may have been escaped, as in JSON.
	if strings.Contains(text, strings.Trim(DossierMark, "<>")) {
		return true
	}
	hasKey := func(key string) bool { return strings.Contains(text, key+`":`) || strings.Contains(text, key+`\":`) }
	return strings.Contains(text, `"lessons`) && hasKey(`"skills`) && hasKey(`"lessons`) && hasKey(`"evidence`)
}
