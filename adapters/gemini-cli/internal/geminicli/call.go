package geminicli

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

const hookOpen, hookClose = "<hook_context>", "</hook_context>"

// call is one use of a tool. It is written when it is scheduled, and again with its result.
type call struct {
	adapter.Value
	// base has the trajectory, the id and the time.
	base adapter.Event
	name string
	args adapter.Value
	// output is what the tool gave the model, and added is what hooks put after it.
	output, added adapter.Text
}

func newCall(base adapter.Event, v adapter.Value) call {
	base.Time = cmp.Or(v.Get("timestamp").String(), base.Time)
	c := call{Value: v, base: base, name: v.Get("name").String(), args: v.Get("args")}
	// The result may hold those of the calls that were made along with this one.
	var response adapter.Value
	for _, part := range v.Get("result").Items() {
		if r := part.Get("functionResponse"); !response.Exists() || r.Get("id").Text() == v.Get("id").Text() {
			response = r.Get("response")
		}
	}
	c.output = cmp.Or(response.Get("output").Text(), response.Get("error").Text())
	if rest, closed := strings.CutSuffix(string(c.output), hookClose); closed {
		if i := strings.LastIndex(rest, `\n\n`+hookOpen); i >= 0 {
			c.output, c.added = adapter.Text(rest[:i]), adapter.Text(rest[i+len(`\n\n`+hookOpen):])
		}
	}
	c.output = unwrap(c.output)
	return c
}

// unwrap removes the notes on an output that was shortened, and the tag around one that is not trusted.
func unwrap(t adapter.Text) adapter.Text {
	// In a document, a preview takes the place of an old and long output.
	if preview, masked := escaped.CutPrefix(t, `<tool_output_masked>\n`); masked {
		t, _, _ = escaped.Cut(preview, `\n\nOutput too large. Full output available at: `)
	}
	if escaped.HasPrefix(t, "Output too large. Showing first ") {
		_, t = escaped.CutLine(t)
	}
	if escaped.HasPrefix(t, "<untrusted_context") {
		_, t = escaped.CutLine(t)
		t = adapter.Text(strings.TrimSuffix(string(t), `\n</untrusted_context>`))
	}
	return t
}

func (c call) event(kind adapter.EventType, suffix string) adapter.Event {
	e := c.base
	e.Type, e.ID = kind, e.ID+suffix
	return e
}

func (c call) status() adapter.Status {
	switch c.Get("status").Text() {
	case "success":
		return adapter.OK
	case "cancelled":
		if strings.Contains(string(c.output), "User denied") || strings.Contains(string(c.output), "User did not allow") {
			return adapter.Denied
		}
		return adapter.Interrupted
	case "error":
		// A tool that the approval mode rules out is reported as not found.
		if escaped.HasPrefix(c.output, "Tool execution denied", "Tool execution blocked", "Tool execution for ", `Tool \"`+c.name+`\" not found`) {
			return adapter.Denied
		}
		return adapter.Failed
	default:
		return adapter.Unknown
	}
}

func (s *session) call(c call) {
	if s.cwd == "" {
		s.seekFolder(c.Get("resultDisplay", "filePath").Text(), c.output)
		for _, arg := range c.args.Members() {
			s.seekFolder(arg.Text())
		}
	}
	s.offered(c)
	switch ok := c.status() == adapter.OK; {
	case c.name == "run_shell_command":
		s.command(c)
	case ok && c.name == "activate_skill":
		s.activated(c)
	case ok && (c.name == "replace" || c.name == "write_file"):
		e := c.event(adapter.EditEvent, "")
		e.Path = s.resolve(cmp.Or(c.Get("resultDisplay", "filePath").String(), c.args.Get("file_path").String()))
		e.Diff = c.diff()
		s.out.Add(e)
	default:
		e := c.event(adapter.ToolEvent, "")
		e.Name, e.Input, e.Output, e.Status = c.name, adapter.Escape(c.args.Raw()), c.output, c.status()
		s.out.Add(e)
	}
	s.skillRead(c)
	s.backgroundSeen(c)
}

// diff returns the hunks that were displayed, or makes one from the arguments.
func (c call) diff() adapter.Text {
	if _, hunks, ok := escaped.Cut(c.Get("resultDisplay", "fileDiff").Text(), `\n@@ `); ok {
		return "@@ " + hunks
	}
	var diff strings.Builder
	write := func(sign, key string) {
		for _, line := range escaped.Lines(c.args.Get(key).Text()) {
			diff.WriteString(sign + string(line) + `\n`)
		}
	}
	write("-", "old_string")
	write("+", "new_string")
	write("+", "content")
	return adapter.Text(diff.String())
}
