package goose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

// call is a tool's request with its result.
type call struct {
	// request is a tool event whose ID is the digest of Goose's id for the call.
	request adapter.Event
	// tool is the name without the prefix that built-in tools once had.
	tool         string
	args, result adapter.Value
	output       adapter.Text
}

func (s *session) request(m message, block adapter.Value) {
	// A request that Goose could not parse has an error in place of a value.
	if value := block.Get("toolCall", "value"); value.Get("name").Text() != "" {
		by := adapter.ByAgent
		if escaped.HasPrefix(block.Get("id").Text(), userCallPrefix) {
			by = adapter.ByUser
		}
		s.open = append(s.open, adapter.Event{
			Type: adapter.ToolEvent, Trajectory: s.id, ID: digest(block.Get("id").String()), Time: m.time,
			Name: value.Get("name").String(), Input: adapter.Escape(value.Get("arguments").Raw()), Status: adapter.Unknown, By: by,
		})
	}
}

// respond answers the latest request with the block's id, since some providers use an id again.
func (s *session) respond(block adapter.Value) {
	id := digest(block.Get("id").String())
	for i, request := range slices.Backward(s.open) {
		if request.ID == id {
			s.open = slices.Delete(s.open, i, i+1)
			s.call(newCall(request, block.Get("toolResult")))
			return
		}
	}
}

func newCall(request adapter.Event, result adapter.Value) call {
	c := call{
		request: request, tool: strings.TrimPrefix(request.Name, "developer__"),
		args: adapter.Scan(request.Input.String()), result: result, output: result.Get("error").Text(),
	}
	// The value was once the bare list of blocks.
	for _, block := range cmp.Or(result.Get("value", "content"), result.Get("value")).Items() {
		// Older tools give their output twice, for the model and for the person.
		if audience := block.Get("annotations", "audience"); !audience.Exists() || strings.Contains(audience.Raw(), "assistant") {
			c.output = escaped.JoinLines(c.output, cmp.Or(block.Get("text").Text(), block.Get("resource", "text").Text()))
		}
	}
	return c
}

// status is that of the tool. Older shells succeed whatever their command did.
func (c call) status() adapter.Status {
	message := c.output
	if rest, ok := escaped.CutPrefix(message, "-32603: ", "Execution failed: "); ok {
		message = rest
	}
	switch {
	case escaped.HasPrefix(message, "The user has declined to run this tool", "Tool call denied by policy hook",
		"Let the user know the tool call was skipped"):
		return adapter.Denied
	case escaped.HasPrefix(message, "Interrupted by the user", "Tool call cancelled by user", "Tool call was interrupted"):
		return adapter.Interrupted
	case c.result.Get("status").Text() != "success" || c.result.Get("value", "isError").Bool():
		return adapter.Failed
	default:
		return adapter.OK
	}
}

func (s *session) call(c call) {
	at, key, status := c.request.Time, c.request.ID, c.status()
	switch diff, edits := c.diff(); {
	case c.tool == "shell" && c.args.Get("command").Text() != "" && (status != adapter.Failed || c.result.Get("value").Exists()):
		// A call that failed with no value, say because the tool is off, ran no command.
		s.command(c, status)
	case status == adapter.OK && (c.tool == "load_skill" || c.tool == "skills__loadSkill") && !strings.Contains(c.args.Get("name").String(), "/"):
		// A name with a slash is one of a skill's other files.
		s.skill(at, key, c.args.Get("name").String(), c.output)
		return
	case status == adapter.OK && edits:
		e := s.event(adapter.EditEvent, at, key)
		e.Path, e.Diff = toolcall.Resolve(s.dir, c.args.Get("path").String()), diff
		s.out.Add(e)
		return
	default:
		e := s.event(adapter.ToolEvent, at, key)
		e.Name, e.Input, e.Output, e.Status = c.request.Name, c.request.Input, c.output, status
		s.out.Add(e)
	}
	if c.tool == "load" || strings.Contains(c.args.Raw(), "SKILL.md") {
		if _, marked := adapter.FindMarker(c.output); marked {
			s.skill(at, key, "", c.output)
		}
	}
}

func (s *session) command(c call, status adapter.Status) {
	e := s.event(adapter.CommandEvent, c.request.Time, c.request.ID)
	e.Command, e.Output, e.Status, e.By, e.Cwd = c.args.Get("command").Text(), c.output, status, cmp.Or(c.request.By, adapter.ByAgent), s.dir
	if exit := c.result.Get("value", "structuredContent", "exit_code"); exit.Exists() {
		e.Exit, e.Status = new(int(exit.Int())), adapter.OK
		if *e.Exit != 0 {
			e.Status = adapter.Failed
		}
		e.Output = adapter.Text(strings.Replace(string(e.Output), `\n\nCommand exited with code `+exit.Raw(), "", 1))
	} else if status == adapter.OK {
		e.Status = adapter.Unknown
	}
	if e.Output == "(no output)" {
		e.Output = ""
	}
	s.out.Add(e)
}

// diff returns false for a call that does not edit.
func (c call) diff() (adapter.Text, bool) {
	arg := func(name string) adapter.Text { return c.args.Get(name).Text() }
	switch {
	case arg("path") == "":
		return "", false
	case c.tool == "write" || c.tool == "edit":
		return toolcall.Diff(arg("before"), arg("after")+arg("content")), true
	case c.tool == "text_editor" && slices.Contains([]adapter.Text{"write", "str_replace", "edit_file", "insert"}, arg("command")):
		return cmp.Or(arg("diff"), toolcall.Diff(arg("old_str"), arg("new_str")+arg("file_text"))), true
	default:
		return "", false
	}
}

// skill goes by the marker in a skill's text, and by name if it has none.
func (s *session) skill(time, key, name string, text adapter.Text) {
	e := s.event(adapter.SkillEvent, time, key)
	e.Name = name
	if marker, ok := adapter.FindMarker(text); ok {
		e.Name, e.Side, e.SHA, e.Text = marker.Name, marker.Side, marker.SHA, text
	}
	s.out.Add(e)
}
