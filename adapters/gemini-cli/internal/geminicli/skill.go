package geminicli

import (
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/hint"
	"github.com/knack/knack/sdk/adapter"
)

func (s *session) activated(c call) {
	e := c.event(adapter.SkillEvent, "")
	e.Name = c.args.Get("name").String()
	body, _ := escaped.Element(c.output, "instructions")
	if m, ok := adapter.FindMarker(body); ok {
		e.Name, e.Side, e.SHA, e.Text = m.Name, m.Side, m.SHA, escaped.TrimSpace(body)
	}
	s.out.Add(e)
}

// skillRead notes a skill that a call read as a plain file.
func (s *session) skillRead(c call) {
	if c.name != "read_file" && c.name != "run_shell_command" || !strings.Contains(c.args.Raw(), "SKILL.md") {
		return
	}
	if m, ok := adapter.FindMarker(c.output); ok {
		e := c.event(adapter.SkillEvent, "-skill")
		e.Name, e.Side, e.SHA, e.Text = m.Name, m.Side, m.SHA, c.output
		s.out.Add(e)
	}
}

// offered reads the only list of skills that a log has. Until a call has run,
// it carries its tool's description, and that of activate_skill names them all.
func (s *session) offered(c call) {
	if c.name != "activate_skill" || c.status() != adapter.Unknown {
		return
	}
	_, rest, _ := strings.Cut(c.Get("description").String(), "(Available: '")
	if list, _, ok := strings.Cut(rest, "')"); ok {
		e := c.event(adapter.OfferedEvent, "-offered")
		e.Names = strings.Split(list, "', '")
		s.out.Add(e)
	}
}

// hinted notes a hint from knack's hook.
func (s *session) hinted(c call) {
	if _, text, ok := hint.Cut(hint.Unescape(c.added)); ok {
		s.out.Add(hint.Fill(c.event(adapter.SkillEvent, "-hint"), text))
	}
}

// briefed notes knack's brief, which a hook puts in a message in the person's name.
func (s *session) briefed(m adapter.Value, sent adapter.Text) {
	added, _ := escaped.Element(sent, "hook_context")
	if _, text, ok := hint.Cut(hint.Unescape(added)); ok {
		s.out.Add(hint.Fill(s.event(adapter.SkillEvent, m, "-brief"), text))
	}
}
