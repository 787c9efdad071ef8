package geminicli

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

func (s *session) command(c call) {
	e := c.event(adapter.CommandEvent, "")
	e.Command, e.Description, e.By = c.args.Get("command").Text(), c.args.Get("description").Text(), adapter.ByAgent
	e.Cwd = s.resolve(cmp.Or(c.args.Get("dir_path").String(), c.args.Get("directory").String()))
	if !isAbsolute(e.Cwd) {
		e.Cwd = ""
	}
	e.Output, e.Status = c.output, c.status()
	// A call succeeds whatever its command does.
	if e.Status == adapter.OK {
		e.Output, e.Status, e.Exit = outcome(c.output)
	}
	s.out.Add(s.followInBackground(e))
	s.hinted(c)
}

// outcome reads the report on a command. Older versions start it with the
// command and its folder, and end it with every field, set or not.
func outcome(report adapter.Text) (adapter.Text, adapter.Status, *int) {
	output, ended := escaped.CutPrefix(report, "Output: ")
	if escaped.HasPrefix(report, "Command: ") {
		_, rest, _ := escaped.Cut(report, `\nDirectory: `)
		_, output, ended = escaped.Cut(rest, `\nOutput: `)
	}
	switch {
	case escaped.HasPrefix(report, "Command was cancelled by user"):
		return report, adapter.Interrupted, nil
	case escaped.HasPrefix(report, "Command was automatically cancelled"):
		return report, adapter.Failed, nil
	case !ended: // it went to the background, or a model summed it up
		return report, adapter.Unknown, nil
	}
	lines := escaped.Lines(output)
	if len(lines) > 0 && escaped.HasPrefix(lines[len(lines)-1], "... [Tool output truncated") { // and the exit code with it
		return output, adapter.Unknown, nil
	}
	// field takes the last line if it has the label. The first is always output.
	field := func(label string) adapter.Text {
		if last := len(lines) - 1; last > 0 && escaped.HasPrefix(lines[last], label) {
			line := lines[last]
			lines, output = lines[:last], output[:strings.LastIndex(string(output), `\n`+string(line))]
			return line[len(label):]
		}
		return ""
	}
	field("Process Group PGID: ")
	field("Background PIDs: ")
	signal := field("Signal: ")
	code := field("Exit Code: ")
	field("Error: (none)")
	if output == "(empty)" {
		output = ""
	}
	exit := escaped.Number(cmp.Or(code, "0"))
	switch {
	case exit != nil && *exit != 0:
		return output, adapter.Failed, exit
	case exit == nil, signal != "" && signal != "0" && signal != "(none)":
		return output, adapter.Failed, nil
	default:
		return output, adapter.OK, exit
	}
}

const ownCommandLead = "I ran the following shell command:\\n```sh\\n"

// ownCommand completes the event of a command that the person ran with "!".
func ownCommand(e adapter.Event, message adapter.Text) adapter.Event {
	message, _ = escaped.CutPrefix(message, ownCommandLead)
	command, output, _ := escaped.Cut(message, "\\n```\\n\\nThis produced the following result:\\n```\\n")
	unquote := strings.NewReplacer(`\\\\`, `\\`, `\\`+"`", "`").Replace
	e.Command, e.By = adapter.Text(unquote(string(command))), adapter.ByUser
	e.Output = adapter.Text(unquote(strings.TrimSuffix(string(output), "\\n```")))
	if escaped.HasPrefix(e.Output, "WARNING: shell mode is stateless") {
		_, e.Output, _ = escaped.Cut(e.Output, `\n\n`)
	}
	line, rest := escaped.CutLine(e.Output)
	switch code, exited := escaped.CutPrefix(line, "Command exited with code "); {
	case exited:
		e.Output, e.Status, e.Exit = rest, adapter.Failed, escaped.Number(code)
	case escaped.HasPrefix(line, "Command terminated by signal"):
		e.Status = adapter.Failed
	case line == "Command was cancelled.":
		e.Output, e.Status = rest, adapter.Interrupted
	case escaped.HasPrefix(line, "Command moved to background"):
		e.Status = adapter.Unknown
	default:
		e.Status = adapter.OK
	}
	return e
}
