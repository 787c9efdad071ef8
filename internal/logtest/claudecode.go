package logtest

import (
	"fmt"
	"path/filepath"
	"slices"
)

// WriteClaudeCode writes the session as Claude Code does below its own folder, dir.
func (s Session) WriteClaudeCode(dir string) error {
	copied, own, err := s.steps()
	if err != nil {
		return err
	}
	var records []object
	// parent is the uuid of the latest row, and beforeTurns holds what it was before each prompt.
	var parent any
	var beforeTurns []any
	for n, step := range slices.Concat(copied, own) {
		if step.kind == rewind {
			if kept := max(0, len(beforeTurns)-step.turns()); kept < len(beforeTurns) {
				parent, beforeTurns = beforeTurns[kept], beforeTurns[:kept]
			}
			continue
		}
		if step.kind == prompt {
			beforeTurns = append(beforeTurns, parent)
		}
		rows := s.claudeCodeRows(step)
		if n == 0 && len(s.Offered) > 0 {
			rows = append(rows, object{"type": "attachment", "attachment": object{"type": "skill_listing", "names": s.Offered}})
		}
		for i, row := range rows {
			row["uuid"], row["timestamp"] = fmt.Sprintf("%s-%d", step.id, i), step.stamp(i)
			row["parentUuid"], parent = parent, row["uuid"]
			row["sessionId"], row["cwd"], row["entrypoint"] = s.ID, s.Cwd, "cli"
			if s.Headless {
				row["entrypoint"] = "sdk-cli"
			}
			if s.SubagentOf != "" {
				row["sessionId"], row["agentId"], row["isSidechain"] = s.SubagentOf, s.ID, true
			}
			records = append(records, row)
		}
	}
	name := s.ID + ".jsonl"
	if s.SubagentOf != "" {
		name = filepath.Join(s.SubagentOf, "subagents", "agent-"+name)
	}
	return writeLines(filepath.Join(dir, "projects", "made-up", name), records)
}

func (s Session) claudeCodeRows(step step) []object {
	row := func(role string, content any) object {
		message := object{"role": role, "content": content}
		if role == "assistant" && s.Model != "" {
			message["model"] = s.Model
		}
		return object{"type": role, "message": message}
	}
	call := func(name string, input object, output string) []object {
		return []object{
			row("assistant", []object{{"type": "tool_use", "id": step.id, "name": name, "input": input}}),
			row("user", []object{{"type": "tool_result", "tool_use_id": step.id, "content": output, "is_error": step.exit != 0}}),
		}
	}
	switch file := filepath.Join(s.Cwd, step.text); step.kind {
	case prompt:
		return []object{row("user", step.message())}
	case reply:
		return []object{row("assistant", []object{{"type": "text", "text": step.message()}})}
	case edit:
		before, after := step.sides()
		return call("Edit", object{"file_path": file, "old_string": before, "new_string": after}, "The file "+file+" has been updated.")
	case read:
		return call("Read", object{"file_path": file}, step.body)
	case fetch:
		return call("WebFetch", object{"url": step.text, "prompt": "Give the text of the page"}, step.body)
	case tool:
		return call(step.text, object{}, step.body)
	case skill:
		body := row("user", "Base directory for this skill: "+filepath.Join(s.Cwd, ".claude", "skills", step.text)+"\n\n"+step.skillText())
		body["isMeta"], body["sourceToolUseID"] = true, step.id
		return append(call("Skill", object{"skill": step.text}, "Launching skill: "+step.text), body)
	}
	input := object{"command": step.text}
	if step.description != "" {
		input["description"] = step.description
	}
	if step.escalated {
		input["dangerouslyDisableSandbox"] = true
	}
	if step.exit != 0 {
		return call("Bash", input, fmt.Sprintf("Exit code %d\n%s", step.exit, step.body))
	}
	rows := call("Bash", input, step.body)
	rows[1]["toolUseResult"] = object{"stdout": step.body, "stderr": "", "interrupted": false}
	return rows
}
