// Package skilltext finds skills in the texts that an agent sends its model.
package skilltext

import (
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// Offered returns the names in the last <available_skills> list of a system prompt.
func Offered(prompt adapter.Text) (names []string) {
	start := strings.LastIndex(string(prompt), `<available_skills>\n`)
	if start < 0 {
		return nil
	}
	list, _ := escaped.Element(prompt[start:], "available_skills")
	for {
		_, rest, found := escaped.Cut(list, "<name>")
		name, rest, closed := escaped.Cut(rest, "</name>")
		if !found || !closed {
			return names
		}
		names, list = append(names, name.String()), rest
	}
}

// Fill completes a skill event with the skill's text. A marker in the text overrides the name.
func Fill(e adapter.Event, name string, text adapter.Text) adapter.Event {
	e.Name = name
	if m, ok := adapter.FindMarker(text); ok {
		e.Name, e.Side, e.SHA, e.Text = m.Name, m.Side, m.SHA, text
	}
	return e
}

// ReadBy reports whether a command or tool call named a SKILL.md and printed a marker.
func ReadBy(call adapter.Event) bool {
	if !strings.Contains(string(call.Command), "SKILL.md") && !strings.Contains(string(call.Input), "SKILL.md") {
		return false
	}
	_, marked := adapter.FindMarker(call.Output)
	return marked
}

// NameOf returns the name of the skill in a folder, whose path may be a Windows path.
func NameOf(folder string) string {
	folder = strings.TrimRight(folder, `/\`)
	return folder[strings.LastIndexAny(folder, `/\`)+1:]
}
