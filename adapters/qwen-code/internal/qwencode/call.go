package qwencode

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/calls"
	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/hint"
	"github.com/knack/knack/adapters/internal/skilltext"
	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

func newCall(e adapter.Event, v adapter.Value, cwd string) calls.Call {
	key, name, args := v.Get("id").String(), v.Get("name").String(), v.Get("args")
	if name == "tool_call" && args.Get("name").IsString() { // it calls a tool that was not listed to the model, such as one of MCP
		name, args = args.Get("name").String(), args.Get("arguments")
	}
	if command := args.Get("command").Text(); name == "run_shell_command" && command != "" {
		e.Type, e.Command, e.Description, e.By = adapter.CommandEvent, command, args.Get("description").Text(), adapter.ByAgent
		e.Cwd = cwd
		if dir := args.Get("directory").String(); dir != "" {
			e.Cwd = toolcall.Resolve(cwd, dir)
		}
		return calls.New(e, key)
	}
	e.Type, e.Name, e.Input = adapter.ToolEvent, name, adapter.Escape(args.Raw())
	file := args.Get("file_path").String()
	if file == "" || name != "edit" && name != "write_file" {
		return calls.New(e, key)
	}
	diff := toolcall.Diff(args.Get("old_string").Text(), args.Get("new_string").Text()+args.Get("content").Text())
	return calls.New(e, key, toolcall.Change{Path: toolcall.Resolve(cwd, file), Diff: diff})
}

// result reads what the model was told of a call, and Qwen Code's own account of it, which a sub-agent's log lacks.
func (s *session) result(response, account adapter.Value) {
	if !response.IsObject() {
		return
	}
	c, found := s.waiting.Take(response.Get("id").String())
	if !found {
		return
	}
	failure := response.Get("response", "error")
	c.Output = cmp.Or(failure.Text(), response.Get("response", "output").Text())
	c.Status = status(c.Output, failure.Exists(), account)
	var added adapter.Text
	if c.Type == adapter.CommandEvent {
		c.Output, added = cutHint(c.Output)
		s.conclude(&c, account.Get("resultDisplay", "exitCode"))
	}
	c.Write(s.out)
	if load, loads := skillIn(c.Skill("skill"), c.Output); loads && c.Name == "skill" {
		s.out.Add(load)
	} else if skilltext.ReadBy(c.Event) {
		s.out.Add(skilltext.Fill(c.Skill("skill"), "", c.Output))
	}
	if added != "" {
		s.out.Add(hint.Fill(c.Skill("hint"), added))
	}
}

func status(output adapter.Text, failed bool, account adapter.Value) adapter.Status {
	switch {
	case account.Get("errorType").Text() == "execution_denied",
		failed && escaped.HasPrefix(output, "Qwen Code requires permission", "[Operation Cancelled] Reason: User did not allow"):
		return adapter.Denied
	case account.Get("status").Text() == "cancelled", escaped.HasPrefix(output, "[Operation Cancelled]", "Command was cancelled"):
		return adapter.Interrupted
	case failed, account.Get("status").Text() == "error":
		return adapter.Failed
	}
	return adapter.OK
}

// cutHint parts an output from a hint of knack's hook. Qwen Code escapes the angle brackets in what a hook adds.
func cutHint(output adapter.Text) (before, added adapter.Text) {
	i := strings.LastIndex(string(output), `\n&lt;!-- knack:skill=`)
	if i < 0 {
		return output, ""
	}
	_, added, found := hint.Cut(hint.Unescape(output[i:]))
	if !found {
		return output, ""
	}
	return escaped.TrimEnd(output[:i]), added
}

// conclude takes a command's output and exit code from the report on it, which lists both among other fields.
func (s *session) conclude(c *calls.Call, recorded adapter.Value) {
	if rest, started := escaped.CutPrefix(c.Output, `Background shell started.\nid: `); started {
		shell, _ := escaped.CutLine(rest)
		c.Output, c.Status = "", adapter.Unknown
		s.waiting.Keep(*c, shell.String())
		return
	}
	if c.Status == adapter.Denied || c.Status == adapter.Interrupted {
		return
	}
	_, rest, _ := escaped.Cut(c.Output, `\nDirectory: `)
	if _, output, found := escaped.Cut(rest, `\nOutput: `); found {
		c.Output = output
	}
	var code *int
	if i := strings.LastIndex(string(c.Output), `\nExit Code: `); i >= 0 && strings.Contains(string(c.Output[i:]), `\nSignal: `) {
		code = escaped.Number(c.Output[i+len(`\nExit Code: `):])
		c.Output = adapter.Text(strings.TrimSuffix(string(c.Output[:i]), `\nError: (none)`))
		if code == nil { // a signal ended it
			c.Status = adapter.Failed
		}
	}
	if c.Output == "(empty)" {
		c.Output = ""
	}
	switch {
	case recorded.Exists():
		c.Exited(int(recorded.Int()))
	case code != nil:
		c.Exited(*code)
	case c.Status == adapter.OK: // the call succeeded, but does not say that the command has ended
		c.Status = adapter.Unknown
	}
}

// notified completes the background commands whose ends a message reports.
func (s *session) notified(message adapter.Text) {
	unescape := strings.NewReplacer("&lt;", "<", "&gt;", ">", "&quot;", `\"`, "&apos;", "'", "&amp;", "&")
	for part := range strings.SplitSeq(string(message), "</task-notification>") {
		note := adapter.Text(part)
		shell, named := escaped.Element(note, "task-id")
		if !named {
			continue
		}
		c, found := s.waiting.Take(shell.String())
		if !found {
			continue
		}
		_, tail, _ := escaped.Cut(note, "<output-tail truncated=")
		_, tail, _ = escaped.Cut(tail, ">")
		tail, _, _ = escaped.Cut(tail, "</output-tail>")
		c.Output = escaped.TrimEnd(adapter.Text(unescape.Replace(string(tail))))
		ending, _ := escaped.Element(note, "status")
		c.Status = cmp.Or(endings[ending], adapter.Unknown)
		// A command that fails has its exit code only in the words of its result.
		code, _ := escaped.Element(note, "exit-code")
		_, worded, _ := escaped.Cut(note, "<result>exited with code ")
		if n := escaped.Number(cmp.Or(code, worded)); n != nil && c.Status != adapter.Interrupted {
			c.Exited(*n)
		}
		c.Write(s.out)
	}
}

var endings = map[adapter.Text]adapter.Status{"completed": adapter.OK, "failed": adapter.Failed, "cancelled": adapter.Interrupted}
