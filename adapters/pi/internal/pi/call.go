package pi

import (
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/calls"
	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/hint"
	"github.com/knack/knack/adapters/internal/skilltext"
	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

func (s *session) newCall(e adapter.Event, v adapter.Value) calls.Call {
	key, name, args := v.Get("id").String(), v.Get("name").String(), v.Get("arguments")
	if command := args.Get("command").Text(); command != "" && (name == "bash" || name == "powershell") {
		e.Type, e.Command, e.By, e.Cwd = adapter.CommandEvent, command, adapter.ByAgent, s.cwd
		e.PowerShell = name == "powershell"
		return calls.New(e, key)
	}
	e.Type, e.Name, e.Input = adapter.ToolEvent, name, adapter.Escape(args.Raw())
	file := args.Get("path").String()
	if file == "" || name != "edit" && name != "write" {
		return calls.New(e, key)
	}
	// Older versions make one replacement in a call, and have no list of edits.
	diff := toolcall.Diff(args.Get("oldText").Text(), args.Get("newText").Text()+args.Get("content").Text())
	for _, edit := range args.Get("edits").Items() {
		diff += toolcall.Diff(edit.Get("oldText").Text(), edit.Get("newText").Text())
	}
	return calls.New(e, key, toolcall.Change{Path: toolcall.Resolve(s.cwd, file), Diff: diff})
}

func (s *session) result(m adapter.Value) {
	c, found := s.waiting.Take(m.Get("toolCallId").String())
	if !found {
		return
	}
	c.Output = escaped.Content(m.Get("content"))
	var added adapter.Text
	if c.Type == adapter.CommandEvent {
		c.DurationMS = m.Get("durationMs").Int()
		c.Output, added, _ = hint.Cut(c.Output)
	}
	conclude(&c, m.Get("isError").Bool())
	c.Write(s.out)
	s.skillRead(c)
	if added != "" {
		s.out.Add(hint.Fill(c.Skill("hint"), added))
	}
	// A script's own calls are listed without their output, but with the error of one that failed.
	for i, v := range m.Get("nestedCalls", "calls").Items() {
		nested := s.newCall(adapter.Event{Trajectory: s.id, ID: c.ID + "-" + strconv.Itoa(i), Time: c.Time}, v)
		if status := v.Get("status").Text(); status == "ok" || status == "error" {
			nested.Output = v.Get("error").Text()
			if status == "ok" && strings.HasPrefix(nested.Name, "mcp__knack__") {
				nested.Output = c.Output // what the script printed is all that the model saw of knack's answer
			}
			conclude(&nested, status == "error")
		}
		nested.Write(s.out)
	}
}

// conclude sets a call's status. The last line of a failed command's output says how it ended.
func conclude(c *calls.Call, failed bool) {
	c.Status = adapter.OK
	if failed {
		c.Status = adapter.Failed
		switch {
		case c.Output == "Operation aborted":
			c.Status = adapter.Interrupted
		case escaped.HasPrefix(c.Output, "Tool execution was blocked"):
			c.Status = adapter.Denied
		}
	}
	if c.Type != adapter.CommandEvent {
		return
	}
	output := string(escaped.TrimEnd(c.Output))
	last := max(0, strings.LastIndex(output, "Command "))
	switch code, exited := strings.CutPrefix(output[last:], "Command exited with code "); {
	case !failed:
		c.Exited(0)
	case exited:
		output, c.Exit = output[:last], escaped.Number(adapter.Text(code))
	case output[last:] == "Command aborted":
		output, c.Status = output[:last], adapter.Interrupted
	}
	if c.Output = escaped.TrimEnd(adapter.Text(output)); c.Output == "(no output)" {
		c.Output = ""
	}
}

// skillRead notes a skill that a call read. pi has no tool for skills: the model reads their files.
func (s *session) skillRead(c calls.Call) {
	name := ""
	if folder, _, isSkill := strings.Cut(string(c.Input), `SKILL.md\"`); isSkill && c.Name == "read" && c.Status == adapter.OK {
		name = skilltext.NameOf(folder[strings.LastIndexByte(folder, '"')+1:])
	}
	if name != "" || skilltext.ReadBy(c.Event) {
		s.out.Add(skilltext.Fill(c.Skill("skill"), name, c.Output))
	}
}

// ownCommand reads a command that the person ran with "!". One that they hid from the model with "!!" is left out.
func (s *session) ownCommand(e adapter.Event, m adapter.Value) {
	e.Type, e.By, e.Cwd, e.Status = adapter.CommandEvent, adapter.ByUser, s.cwd, adapter.Unknown
	e.Command, e.Output = m.Get("command").Text(), escaped.TrimEnd(m.Get("output").Text())
	if e.Command == "" || m.Get("excludeFromContext").Bool() {
		return
	}
	c := calls.Call{Event: e}
	if m.Get("cancelled").Bool() {
		c.Status = adapter.Interrupted
	} else if code := m.Get("exitCode"); code.Exists() {
		c.Exited(int(code.Int()))
	}
	c.Write(s.out)
}
