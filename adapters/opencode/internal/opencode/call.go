package opencode

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

// call is a tool part. OpenCode rewrites it in place as its state goes from
// pending through running to completed or error.
type call struct {
	tool, id        string
	state           string
	input, metadata adapter.Value
	// output is the error's message if the state is error.
	output     adapter.Text
	start, end int64
	// errorType is the kind of that error. Only version 2 records it.
	errorType string
}

// isShell reports whether the tool runs a command. Version 2 renamed it.
func (c call) isShell() bool { return c.tool == "bash" || c.tool == "shell" }

func decodeCall(part adapter.Value) call {
	state := part.Get("state")
	return call{
		tool:     part.Get("tool").String(),
		id:       part.Get("callID").String(),
		state:    state.Get("status").String(),
		input:    state.Get("input"),
		metadata: state.Get("metadata"),
		output:   cmp.Or(state.Get("error").Text(), state.Get("output").Text()),
		start:    state.Get("time", "start").Int(),
		end:      state.Get("time", "end").Int(),
	}
}

// status is that of the tool. A command that failed is still a completed call.
func (c call) status() adapter.Status {
	switch message := string(c.output); {
	case c.state == "completed":
		return adapter.OK
	case c.state != "error":
		return adapter.Unknown
	case c.errorType == "permission.rejected", message == "The user declined this tool call":
		return adapter.Denied
	case c.metadata.Get("interrupted").Bool(), message == "Tool execution aborted",
		c.errorType == "aborted", c.errorType == "tool.interrupted":
		return adapter.Interrupted
	case strings.Contains(message, "The user rejected permission"),
		strings.Contains(message, "The user has specified a rule which prevents"),
		strings.Contains(message, "The user dismissed this question"):
		return adapter.Denied
	default:
		return adapter.Failed
	}
}

func (w *writer) call(m *message, c call) {
	status := c.status()
	var changes []toolcall.Change
	if status == adapter.OK {
		changes = c.changes()
	}
	switch {
	case status == adapter.Unknown:
		// Only its end will tell what kind of event the call is.
	case c.isShell() && c.input.Get("command").Text() != "" && status != adapter.Failed:
		// A call that failed as a tool, say for a missing argument, ran no command.
		w.command(m, c)
	case c.tool == "skill" && status == adapter.OK:
		name := cmp.Or(c.input.Get("name").String(), c.input.Get("id").String())
		w.skill(m, c.id, c.start, identify(name, c.output), c.output)
	case len(changes) > 0:
		w.edits(m, c, changes)
	default:
		e := w.event(adapter.ToolEvent, m, c.id, c.start)
		e.Name, e.Input, e.Output, e.Status = c.tool, adapter.Escape(c.input.Raw()), c.output, status
		w.out.Add(e)
	}
	if skill, ok := c.skillRead(); ok {
		w.skill(m, c.id, c.start, skill, c.output)
	}
	if _, feedback, ok := strings.Cut(string(c.output), "with the following feedback: "); ok && status == adapter.Denied {
		e := w.event(adapter.PromptEvent, m, c.id, c.end)
		e.Text = adapter.Text(feedback)
		w.out.Add(e)
	}
}
