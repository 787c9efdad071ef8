package opencode

import (
	"path"
	"strings"

	"github.com/knack/knack/adapters/internal/hint"
	"github.com/knack/knack/sdk/adapter"
)

func (w *writer) skill(m *message, key string, ms int64, skill adapter.Marker, text adapter.Text) {
	e := w.event(adapter.SkillEvent, m, key, ms)
	e.Name, e.Side, e.SHA, e.Text = skill.Name, skill.Side, skill.SHA, text
	w.out.Add(e)
}

// identify returns the marker in a skill's body, or just the name if it has none.
func identify(name string, body adapter.Text) adapter.Marker {
	if marker, ok := adapter.FindMarker(body); ok {
		return marker
	}
	return adapter.Marker{Name: name}
}

// cutSkillCommand recognises a skill that was run as a command. It is stored as
// if the person had typed its body, two lines about its folder, and then the
// arguments. Without those lines, only a leading marker gives it away.
func cutSkillCommand(t adapter.Text) (skill adapter.Marker, arguments adapter.Text, ok bool) {
	body, rest, _ := strings.Cut(string(t), `\nBase directory for this skill: `)
	dir, rest, ok := strings.Cut(rest, `\nRelative paths in this skill `)
	if !ok {
		if strings.HasPrefix(body, "<!-- ") {
			skill, ok = adapter.FindMarker(t)
		}
		return skill, "", ok
	}
	_, rest, _ = strings.Cut(rest, `\n`)
	return identify(path.Base(strings.ReplaceAll(dir, `\\`, "/")), adapter.Text(body)), adapter.Text(rest), true
}

// skillRead returns the marker of a skill that the call read as a plain file.
func (c call) skillRead() (adapter.Marker, bool) {
	if c.tool != "read" && !c.isShell() || !strings.Contains(c.input.Raw(), "SKILL.md") {
		return adapter.Marker{}, false
	}
	output, _, _ := hint.Cut(c.output)
	return adapter.FindMarker(output)
}
