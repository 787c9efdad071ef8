package claudecode

import (
	"cmp"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// call writes a tool call with an unknown status, which fixes its place in the
// order, and holds it for its result. An edit or a skill load is held beside
// its call, and replaces it if the call succeeds.
func (p *parser) call(r row, block adapter.Value) {
	name, input := block.Get("name").String(), block.Get("input")
	e := r.event(adapter.ToolEvent)
	e.ID, e.Status = cmp.Or(block.Get("id").String(), r.id), adapter.Unknown
	// In some versions the result of a quick tool is written before its call.
	early, answered := p.take(adapter.ToolEvent, earlyPrefix+e.ID)

	switch command := input.Get("command").Text(); {
	case (name == "Bash" || name == "PowerShell") && command != "":
		e.Type, e.By, e.Command, e.Cwd = adapter.CommandEvent, adapter.ByAgent, command, r.Get("cwd").String()
		e.Description, e.PowerShell = input.Get("description").Text(), name == "PowerShell"
		e.Escalated = input.Get("dangerouslyDisableSandbox").Bool()
	case name == "Edit" || name == "MultiEdit" || name == "Write" || name == "NotebookEdit":
		edit := editOf(e, input, r.Get("cwd").String())
		p.hold(edit)
		e.Name, e.Input = name, adapter.Escape(edit.Path)
	default:
		if name == "Skill" {
			p.hold(skillOf(e, cmp.Or(input.Get("skill").String(), command.String())))
		}
		e.Name, e.Input = name, adapter.Escape(input.Raw())
	}
	p.add(e)
	p.hold(e)
	if answered {
		p.finish(result{id: e.ID, output: early.Output, status: early.Status})
	}
}

// earlyPrefix marks the ID under which a result waits for its call.
const earlyPrefix = "result:"

// finish completes the call that a result answers.
func (p *parser) finish(res result) {
	if e, ok := p.take(adapter.CommandEvent, res.id); ok {
		// Calls that are made together run one after another, so an earlier one may have moved the shell.
		if script := string(e.Command); res.cwd != "" && !strings.Contains(script, "cd ") && !strings.Contains(script, "pushd ") {
			e.Cwd = res.cwd
		}
		p.finishCommand(e, res)
	} else if e, ok := p.take(adapter.ToolEvent, res.id); ok {
		p.finishTool(e, res)
	} else {
		p.hold(adapter.Event{Type: adapter.ToolEvent, ID: earlyPrefix + res.id, Output: res.output, Status: res.status})
	}
}

func (p *parser) finishTool(e adapter.Event, res result) {
	e.Status, e.Output = res.status, res.output
	if edit, ok := p.take(adapter.EditEvent, e.ID); ok && e.Status == adapter.OK {
		p.add(edit)
		return
	}
	if skill, ok := p.take(adapter.SkillEvent, e.ID); ok && e.Status == adapter.OK {
		p.add(skill)
		p.hold(skill) // for the row with its body
		return
	}
	if e.Status == adapter.OK {
		switch e.Name {
		case "Read":
			p.taskFileRead(e)
			e.Output = keptOfFile(e.Input, e.Output)
		case "TaskOutput", "BashOutput":
			p.taskOutput(res)
		}
	}
	p.add(e)
}
