package logtest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// WriteCodex writes the session as Codex does below its own folder, dir.
func (s Session) WriteCodex(dir string) error {
	copied, own, err := s.steps()
	if err != nil {
		return err
	}
	started := s.start().Format(time.RFC3339)
	records := []object{{"type": "session_meta", "timestamp": started, "payload": s.codexHeader()}}
	if s.ForkOf != nil {
		// Codex copies the origin's header with its history, and stamps both afresh.
		records = append(records, object{"type": "session_meta", "timestamp": started, "payload": s.ForkOf.codexHeader()})
		for i := range copied {
			copied[i].time, copied[i].ended = started, started
		}
	}
	if s.Model != "" {
		records = append(records, object{"type": "turn_context", "timestamp": started, "payload": object{"model": s.Model}})
	}
	if len(s.Offered) > 0 {
		list := "<skills_instructions>\n### Available skills\n- " + strings.Join(s.Offered, ": a skill\n- ") + ": a skill\n</skills_instructions>"
		message := object{"type": "message", "role": "developer", "content": []object{{"type": "input_text", "text": list}}}
		records = append(records, object{"type": "response_item", "timestamp": started, "payload": message})
	}
	for _, step := range slices.Concat(copied, own) {
		kind, payloads, err := codexPayloads(step)
		if err != nil {
			return err
		}
		for i, payload := range payloads {
			records = append(records, object{"type": kind, "timestamp": step.stamp(i), "payload": payload})
		}
	}
	return writeLines(filepath.Join(dir, "sessions", "rollout-"+s.ID+".jsonl"), records)
}

func (s Session) codexHeader() object {
	header := object{
		"id": s.ID, "timestamp": s.start().Format(time.RFC3339), "cwd": s.Cwd, "source": "cli",
		"git": object{"repository_url": s.Remote},
	}
	if s.Headless {
		header["source"], header["originator"] = "exec", "codex_exec"
	}
	if s.SubagentOf != "" {
		header["source"] = object{"subagent": object{"thread_spawn": object{"parent_thread_id": s.SubagentOf}}}
	}
	if s.ForkOf != nil {
		header["forked_from_id"] = s.ForkOf.ID
	}
	return header
}

// codexPayloads returns the type of a step's records, and their payloads. Codex
// reads files, pages and skills with commands.
func codexPayloads(step step) (string, []object, error) {
	const item = "response_item"
	switch step.kind {
	case prompt:
		return "event_msg", []object{{"type": "user_message", "message": step.message()}}, nil
	case rewind:
		return "event_msg", []object{{"type": "thread_rolled_back", "num_turns": step.turns()}}, nil
	case reply:
		return item, []object{{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": step.message()}}}}, nil
	case edit:
		patch := "*** Begin Patch\n*** Update File: " + step.text + "\n@@\n" + step.body + "*** End Patch\n"
		output := "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\nM " + step.text + "\n"
		return item, []object{
			{"type": "custom_tool_call", "call_id": step.id, "name": "apply_patch", "input": patch},
			{"type": "custom_tool_call_output", "call_id": step.id, "output": output},
		}, nil
	case tool:
		return item, []object{
			{"type": "function_call", "call_id": step.id, "name": step.text, "arguments": "{}"},
			{"type": "function_call_output", "call_id": step.id, "output": step.body},
		}, nil
	case read:
		step.text = "sed -n '1,200p' " + step.text
	case fetch:
		step.text = "curl -fsSL " + step.text
	case skill:
		step.text, step.body = "cat .agents/skills/"+step.text+"/SKILL.md", step.skillText()
	}
	input := object{"cmd": step.text}
	if step.escalated {
		input["sandbox_permissions"], input["justification"] = "require_escalated", step.description
	}
	var arguments strings.Builder
	encoder := json.NewEncoder(&arguments)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(input); err != nil {
		return "", nil, err
	}
	output := fmt.Sprintf("Wall time: %.4f seconds\nProcess exited with code %d\nOutput:\n%s", max(step.took, time.Second).Seconds(), step.exit, step.body)
	return item, []object{
		{"type": "function_call", "call_id": step.id, "name": "exec_command", "arguments": strings.TrimSpace(arguments.String())},
		{"type": "function_call_output", "call_id": step.id, "output": output},
	}, nil
}
