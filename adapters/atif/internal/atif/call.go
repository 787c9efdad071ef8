package atif

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/background"
	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/hint"
	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

// The tools of the agents that Harbor runs, in lower case.
var (
	shells = []string{
		"bash", "bash_command", "developer.shell", "developer__shell", "exec_command", "execute_bash", "run_shell_command", "shell",
		"shell_command", "shelltoolcall", "terminal",
	}
	editors = []string{"edit", "file_editor", "replace", "str_replace_editor", "write", "write_file"}
)

// call is a tool call with its result.
type call struct {
	name      string
	arguments adapter.Value
	output    adapter.Text
	status    adapter.Status
	exit      *int
}

func decodeCalls(step adapter.Value) []call {
	var calls []call
	for _, v := range step.Get("tool_calls").Items() {
		c := call{name: v.Get("function_name").String(), arguments: v.Get("arguments"), status: adapter.Unknown}
		for _, result := range step.Get("observation", "results").Items() {
			if id := result.Get("source_call_id").Text(); id != "" && id == v.Get("tool_call_id").Text() {
				c.output, c.status = escaped.JoinLines(c.output, escaped.Content(result.Get("content"))), statusOf(result.Get("extra"))
				c.exit = exitOf(result.Get("extra"))
			}
		}
		calls = append(calls, c)
	}
	if len(calls) == 1 && calls[0].output == "" {
		calls[0].output = shared(step)
	}
	return calls
}

// shared returns the results of a step that name no call.
func shared(step adapter.Value) (text adapter.Text) {
	for _, result := range step.Get("observation", "results").Items() {
		if result.Get("source_call_id").Text() == "" {
			text = escaped.JoinLines(text, escaped.Content(result.Get("content")))
		}
	}
	return text
}

// argument returns the first of the named strings that the call has.
func (c call) argument(names ...string) (text adapter.Text) {
	for _, name := range names {
		text = cmp.Or(text, c.arguments.Get(name).Text())
	}
	return text
}

// command returns what the call had a shell run, if anything.
func (c call) command() adapter.Text {
	if input := c.arguments.Get("is_input"); !slices.Contains(shells, strings.ToLower(c.name)) || input.Bool() || input.Text() == "true" {
		return ""
	}
	// Keys that do not end a line go to a program that is already running.
	if keys := c.argument("keystrokes"); strings.HasSuffix(keys.String(), "\n") {
		return escaped.TrimSpace(keys)
	}
	var words []adapter.Text
	for _, word := range c.arguments.Get("command").Items() {
		words = append(words, word.Text())
	}
	if len(words) == 3 && (words[1] == "-c" || words[1] == "-lc") {
		return words[2]
	}
	return c.argument("command", "cmd")
}

func (c call) diff() adapter.Text {
	if !slices.Contains(editors, strings.ToLower(c.name)) || c.status == adapter.Failed {
		return ""
	}
	return toolcall.Diff(c.argument("old_string", "old_str", "oldString"), c.argument("new_string", "new_str", "newString", "content", "file_text"))
}

func (w *writer) command(n int, command adapter.Text, c call, r report) {
	e := adapter.Event{
		Type: adapter.CommandEvent, Command: command, Output: r.output, Status: c.status, By: adapter.ByAgent,
		Cwd: c.argument("workdir", "workingDirectory").String(), Description: c.argument("description"),
	}
	if code, found := escaped.CutPrefix(r.output, "Exit code "); found && c.status == adapter.Failed {
		r.exit = escaped.Number(code)
		_, e.Output = escaped.CutLine(r.output)
	} else if escaped.HasPrefix(r.output, "Command running in background") {
		e.Status = adapter.Unknown
	}
	setExit(&e, cmp.Or(c.exit, r.exit))
	if e = w.add(n, e); r.process != "" {
		w.running[r.process] = &e
	}
}

// poll adds what the agent later saw of a command that was still running.
func (w *writer) poll(e *adapter.Event, r report) {
	e.Output = background.Merge(e.Output, r.output)
	setExit(e, r.exit)
	w.out.Add(*e)
}

func (w *writer) call(n int, c call) {
	output, hinted, _ := hint.Cut(c.output)
	file := c.argument("file_path", "filePath", "path").String()
	if command := c.command(); command != "" {
		w.command(n, command, c, readReport(output))
	} else if running, ok := w.running[c.arguments.Get("session_id").Raw()]; ok && c.name == "write_stdin" {
		w.poll(running, readReport(output))
	} else if diff := c.diff(); diff != "" && file != "" {
		w.add(n, adapter.Event{Type: adapter.EditEvent, Path: file, Diff: diff})
	} else {
		w.add(n, adapter.Event{Type: adapter.ToolEvent, Name: c.name, Input: adapter.Escape(c.arguments.Raw()), Output: output, Status: c.status})
	}
	if hinted != "" {
		w.skill(n, hinted)
	} else if strings.Contains(strings.ToLower(c.name), "skill") || strings.Contains(c.arguments.Raw(), "SKILL.md") {
		w.skill(n, output)
	}
}
