package claudecode

import (
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/background"
	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// backgroundTask returns the ID of the task that a command goes on as, if any.
func backgroundTask(res result) string {
	if id := res.details.Get("backgroundTaskId"); id.Exists() {
		return id.String()
	}
	if rest, ok := escaped.CutPrefix(res.output, "Command running in background with ID: "); ok {
		id, _, _ := escaped.Cut(rest, ".")
		return id.String()
	}
	return ""
}

// taskNotification reads the notice that a background task has ended. It has
// the exit code but no output.
func (p *parser) taskNotification(text adapter.Text) {
	if !escaped.HasPrefix(text, "<task-notification>", "<bash-notification>") {
		return
	}
	task, ok := escaped.Element(text, "task-id")
	if !ok {
		task, _ = escaped.Element(text, "shell-id")
	}
	p.updateTask(task.String(), func(e *adapter.Event) {
		summary, _ := escaped.Element(text, "summary")
		if i := strings.LastIndex(string(summary), "exit code "); i >= 0 {
			e.Exit = escaped.Number(summary[i+len("exit code "):])
		}
		e.Status = taskStatus(text, e.Exit)
	})
}

// taskOutput reads the result of a call that asked after a background task.
// TaskOutput gives all the output so far, and the older BashOutput what is new.
func (p *parser) taskOutput(res result) {
	task := res.details.Get("shellId").Text()
	if task == "" {
		task, _ = escaped.Element(res.output, "task_id")
	}
	p.updateTask(task.String(), func(e *adapter.Event) {
		if output, ok := escaped.Element(res.output, "output"); ok {
			e.Output = ""
			addOutput(e, escaped.TrimSpace(output))
		} else {
			e.Output = escaped.JoinLines(e.Output, streams(res.output, "stdout", "stderr"))
		}
		if code, ok := escaped.Element(res.output, "exit_code"); ok {
			e.Exit = escaped.Number(code)
		}
		e.Status = taskStatus(res.output, e.Exit)
	})
}

// updateTask changes the command behind a task. The command stays open, since
// its end and its output are told separately and in either order.
func (p *parser) updateTask(task string, update func(*adapter.Event)) {
	if e, ok := p.take(adapter.CommandEvent, p.state[keyTask+task]); ok {
		update(&e)
		p.add(e)
		p.hold(e)
	}
}

func taskStatus(text adapter.Text, exit *int) adapter.Status {
	switch status, _ := escaped.Element(text, "status"); {
	case status == "killed" || status == "stopped":
		return adapter.Interrupted
	case status == "failed" || exit != nil && *exit != 0:
		return adapter.Failed
	case status == "completed":
		return adapter.OK
	}
	return adapter.Unknown
}

// taskOfFile returns the ID of the task whose output file a text names, if it names just one.
func taskOfFile(text adapter.Text) string {
	before, after, found := strings.Cut(string(text), ".output")
	if !found || strings.Contains(after, ".output") {
		return ""
	}
	return before[strings.LastIndexAny(before, `/\ `)+1:]
}

// taskFileRead takes what the Read tool showed of a file as a task's output, if the file is a task's.
func (p *parser) taskFileRead(read adapter.Event) {
	p.updateTask(taskOfFile(read.Input), func(e *adapter.Event) {
		var lines []string
		for _, line := range escaped.Lines(read.Output) {
			// A line with no number is a note of Claude Code's.
			rest := adapter.Text(strings.TrimLeft(string(line), " 0123456789"))
			if text, numbered := escaped.CutPrefix(rest, `\t`, "→"); numbered {
				lines = append(lines, string(text))
			}
		}
		addOutput(e, adapter.Text(strings.Join(lines, `\n`)))
	})
}

// viewers are the programs that print a file or a part of it, or wait for it to grow.
var viewers = []string{"cat", "tail", "head", "grep", "sleep", "Get-Content", "Select-Object", "Start-Sleep"}

// taskFileShown takes a command's output as a task's, if the command only showed that task's file.
func (p *parser) taskFileShown(shown adapter.Event) {
	task := taskOfFile(shown.Command)
	if task == "" || shown.Status != adapter.OK {
		return
	}
	if !slices.ContainsFunc(programsOf(shown.Command), func(program string) bool { return !slices.Contains(viewers, program) }) {
		p.updateTask(task, func(e *adapter.Event) { addOutput(e, shown.Output) })
	}
}

// addOutput adds a part of a task's output file to its command. Once the task has ended, the file's last line says how.
func addOutput(e *adapter.Event, part adapter.Text) {
	part = escaped.TrimEnd(part)
	if lines := escaped.Lines(part); len(lines) > 0 {
		last := lines[len(lines)-1]
		code, exited := escaped.CutPrefix(last, "[exited with code ")
		if exit := escaped.Number(code); exited && exit != nil {
			e.Exit, e.Status = exit, adapter.OK
			if *exit != 0 {
				e.Status = adapter.Failed
			}
		} else if last == "[killed]" {
			e.Status = adapter.Interrupted
		} else {
			last = ""
		}
		part = escaped.TrimEnd(part[:len(part)-len(last)])
	}
	e.Output = background.Merge(e.Output, part)
}
