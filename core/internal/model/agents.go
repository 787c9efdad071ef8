package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/config"
)

// programs holds the agents that can serve as a model. No other host code knows how an agent is run.
var programs = map[config.Command]agent{
	config.Claude:   {adapter: "claude-code", overhead: 1000, invoke: invokeClaude, read: readClaude},
	config.Codex:    {adapter: "codex", overhead: 5000, invoke: invokeCodex, read: readCodex},
	config.OpenCode: {adapter: "opencode", overhead: 500, invoke: invokeOpenCode, adjust: adjustOpenCode, read: readOpenCode},
}

// option returns nothing for an empty value.
func option(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name, value}
}

func invokeClaude(q question, model string) invocation {
	args := []string{
		"-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence",
		"--output-format", "json", "--system-prompt", q.schemaInWords().system,
	}
	// --json-schema would offer a tool, and take turns that the cap cannot foresee.
	return invocation{args: append(args, option("--model", model)...), env: map[string]string{
		"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
		"CLAUDE_CODE_MAX_OUTPUT_TOKENS":   strconv.Itoa(q.limit),
	}}
}

func readClaude(output []byte) (a answer, failure string) {
	for _, line := range lines[struct {
		Type, Subtype, Result string
		IsError               bool `json:"is_error"`
		Usage                 struct {
			Input   int `json:"input_tokens"`
			Written int `json:"cache_creation_input_tokens"`
			Read    int `json:"cache_read_input_tokens"`
			Output  int `json:"output_tokens"`
		}
	}](output) {
		if line.Type != "result" {
			continue
		}
		a = answer{text: line.Result, usage: usage{line.Usage.Input + line.Usage.Written + line.Usage.Read, line.Usage.Output}}
		if line.IsError {
			failure = cmp.Or(line.Result, line.Subtype, "it failed")
		}
	}
	return a, failure
}

func invokeCodex(q question, model string) invocation {
	run := invocation{
		args:  []string{"exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "--json", "--ignore-user-config"},
		files: map[string]string{"system.md": q.system},
	}
	for setting := range strings.FieldsSeq(`approval_policy="never" model_instructions_file="system.md"
		skills.include_instructions=false web_search="disabled" agents.enabled=false project_doc_max_bytes=0`) {
		run.args = append(run.args, "-c", setting)
	}
	for feature := range strings.FieldsSeq("hooks shell_tool unified_exec view_image goals sleep_tool image_generation apps plugins tool_suggest") {
		run.args = append(run.args, "--disable", feature)
	}
	if q.schema != nil {
		run.args, run.files["schema.json"] = append(run.args, "--output-schema", "schema.json"), string(q.schema)
	}
	run.args = append(append(run.args, option("--model", model)...), "-")
	return run
}

func readCodex(output []byte) (a answer, failure string) {
	for _, line := range lines[struct {
		Type  string
		Item  struct{ Type, Text string }
		Error struct{ Message string }
		Usage struct {
			Input  int `json:"input_tokens"`
			Output int `json:"output_tokens"`
		}
	}](output) {
		switch {
		case line.Type == "item.completed" && line.Item.Type == "agent_message":
			a.text = line.Item.Text
		case line.Type == "turn.completed":
			a.usage = usage{line.Usage.Input, line.Usage.Output}
		case line.Type == "turn.failed":
			failure = cmp.Or(line.Error.Message, "it failed")
		}
	}
	return a, failure
}

// lines decodes what it can of each line, since agents print other things too.
func lines[T any](output []byte) []T {
	var all []T
	for line := range bytes.Lines(output) {
		var decoded T
		_ = json.Unmarshal(line, &decoded)
		all = append(all, decoded)
	}
	return all
}
