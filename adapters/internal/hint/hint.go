// Package hint recognises what knack's hook told an agent.
package hint

import (
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// leads start the line after the marker of a hint, of advice and of a brief. The host itself recognises the reason for a block.
var leads = []string{"knack has a fix for this failure", "knack expects this command to fail", "knack gives you the user"}

// Cut parts a text from the hint, the advice or the brief that ends it, if one does.
func Cut(t adapter.Text) (before, hint adapter.Text, found bool) {
	end := strings.LastIndex(string(t), ` -->\nknack `)
	if end < 0 || !escaped.HasPrefix(t[end+len(` -->\n`):], leads...) {
		return t, "", false
	}
	start := strings.LastIndex(string(t[:end]), "<!-- knack:skill=")
	if start < 0 || start > 0 && !strings.HasSuffix(string(t[:start]), `\n`) {
		return t, "", false
	}
	if _, ok := adapter.FindMarker(t[start : end+len(" -->")]); !ok {
		return t, "", false
	}
	return t[:start], escaped.TrimEnd(t[start:]), true
}

// Unescape restores the angle brackets that some agents escape in what a hook adds.
func Unescape(t adapter.Text) adapter.Text {
	return adapter.Text(strings.NewReplacer("&lt;", "<", "&gt;", ">").Replace(string(t)))
}

// Fill completes a skill event with a hint.
func Fill(e adapter.Event, hint adapter.Text) adapter.Event {
	m, _ := adapter.FindMarker(hint)
	e.Name, e.Side, e.SHA, e.Text = m.Name, m.Side, m.SHA, hint
	return e
}
