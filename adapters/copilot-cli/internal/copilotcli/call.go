package copilotcli

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/background"
	"github.com/knack/knack/adapters/internal/calls"
	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/hint"
	"github.com/knack/knack/adapters/internal/skilltext"
	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

func (s *session) call(e adapter.Event, data adapter.Value, by adapter.Actor) {
	name, args := data.Get("toolName").String(), data.Get("arguments")
	if command := args.Get("command").Text(); command != "" && (name == "bash" || name == "powershell" || name == "local_shell") {
		e.Type, e.Command, e.By, e.Cwd = adapter.CommandEvent, command, by, s.cwd
		e.PowerShell = name == "powershell"
		if by == adapter.ByAgent {
			e.Description = args.Get("description").Text()
		}
	} else {
		e.Type, e.Name, e.Input = adapter.ToolEvent, name, adapter.Escape(args.Raw())
	}
	changes := changesOf(name, args)
	for i, change := range changes {
		if change.Path != "" {
			changes[i].Path = toolcall.Resolve(s.cwd, change.Path)
		}
	}
	s.waiting.Add(calls.New(e, data.Get("toolCallId").String(), changes...), s.out)
}

func changesOf(tool string, args adapter.Value) []toolcall.Change {
	switch {
	case tool == "apply_patch":
		return toolcall.SplitPatch(cmp.Or(args.String(), args.Get("input").String(), args.Get("patch").String()))
	case tool == "edit", tool == "create", tool == "str_replace_editor" && args.Get("command").Text() != "view":
		diff := toolcall.Diff(args.Get("old_str").Text(), args.Get("new_str").Text()+args.Get("file_text").Text())
		return []toolcall.Change{{Path: args.Get("path").String(), Diff: diff}}
	}
	return nil
}

func (s *session) result(data adapter.Value) {
	c, found := s.waiting.Take(data.Get("toolCallId").String())
	if !found {
		return
	}
	s.describe(c.Trajectory, "")
	var added adapter.Text
	c.Output, added = cutGuidance(cmp.Or(data.Get("result", "content").Text(), data.Get("error", "message").Text()))
	switch code := data.Get("error", "code").Text(); {
	case data.Get("success").Bool():
		c.Status = adapter.OK
	case code == "denied", code == "rejected":
		c.Status = adapter.Denied
	default:
		c.Status = adapter.Failed
	}
	exit := data.Get("shellExecution", "exitCode")
	if c.Type == adapter.CommandEvent {
		s.conclude(&c, readReport(c.Output, exit))
	} else if c.Name == "read_bash" || c.Name == "read_powershell" {
		s.readLater(readReport(c.Output, exit))
	}
	c.Write(s.out)
	if skilltext.ReadBy(c.Event) {
		s.out.Add(skilltext.Fill(c.Skill("skill"), "", c.Output))
	}
	if _, text, hinted := hint.Cut(added); hinted {
		s.out.Add(hint.Fill(c.Skill("hint"), text))
	}
}

// cutGuidance parts a tool's output from what hooks added to it.
func cutGuidance(t adapter.Text) (output, added adapter.Text) {
	const heading = ` Additional guidance from postToolUse hooks:\n`
	end := strings.LastIndex(string(t), heading)
	start := strings.LastIndex(string(t[:max(end, 0)]), `\n\nTool \"`)
	if start < 0 {
		return t, ""
	}
	return t[:start], t[end+len(heading):]
}

// report is what a shell tool says of a command.
type report struct {
	output adapter.Text
	// shell is the id by which later calls name the command.
	shell string
	exit  *int
}

// readReport reads a command's output, and the last line that Copilot CLI adds to it. That is one like
// "<shellId: 1 completed with exit code 2>", "<command started in background with shellId: 1>" or "<exited with exit code 2>".
func readReport(t adapter.Text, exit adapter.Value) report {
	r := report{output: escaped.TrimEnd(t)}
	if i := strings.LastIndexByte(string(r.output), '<'); i >= 0 && strings.HasSuffix(string(r.output), ">") {
		_, shell, named := strings.Cut(string(r.output[i:]), "shellId: ")
		_, code, exited := escaped.Cut(r.output[i:], " with exit code ")
		if named {
			r.shell = shell[:strings.IndexAny(shell, " >")]
		}
		if named || exited {
			r.output, r.exit = escaped.TrimEnd(r.output[:i]), escaped.Number(code)
		}
	}
	if exit.Exists() {
		r.exit = new(int(exit.Int()))
	}
	return r
}

func (s *session) conclude(c *calls.Call, r report) {
	c.Output = r.output
	switch {
	case r.exit != nil:
		c.Exited(*r.exit)
	case c.Status == adapter.OK && c.By == adapter.ByAgent: // the call succeeds whatever its command does
		if c.Status = adapter.Unknown; r.shell != "" {
			s.waiting.Keep(*c, "shell "+r.shell)
		}
	}
}

// readLater adds to a command what the model read of it after it had gone to the background.
func (s *session) readLater(r report) {
	c, found := s.waiting.Take("shell " + r.shell)
	if !found {
		return
	}
	c.Output = background.Merge(c.Output, r.output)
	if r.exit != nil {
		c.Exited(*r.exit)
	} else {
		s.waiting.Keep(c, "shell "+r.shell)
	}
	s.describe(c.Trajectory, "")
	c.Write(s.out)
}

// notified records the exit code of a background command. The model may still read its output.
func (s *session) notified(kind adapter.Value) {
	if kind.Get("type").Text() != "shell_completed" || !kind.Get("exitCode").Exists() {
		return
	}
	key := "shell " + kind.Get("shellId").String()
	if c, found := s.waiting.Take(key); found {
		c.Exited(int(kind.Get("exitCode").Int()))
		s.describe(c.Trajectory, "")
		c.Write(s.out)
		s.waiting.Keep(c, key)
	}
}
