// Package claudecode reads Claude Code's transcripts.
//
// It was checked against logs of Claude Code 2.0.64 to 2.1.358. Sub-agents
// inside the main file, which earlier versions wrote, were checked only against
// made-up logs.
package claudecode

import (
	_ "embed"

	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

// Adapter returns the adapter.
func Adapter() adapter.Adapter {
	return adapter.Adapter{Manifest: manifest, Parse: parse, Emit: adapter.LinkSkills}
}

func parse(in *adapter.Source, out *adapter.Events) error {
	p := resume(in, out)
	for record := range in.Records() {
		p.read(record)
	}
	out.SetCursor(p.cursor())
	return nil
}

func (p *parser) read(record adapter.Record) {
	// Claude Code's own model calls, such as compaction, are kept as if a sub-agent made them.
	if record.Data.Get("agentId").Text() == "model-calls" {
		return
	}
	switch kind := record.Data.Get("type").String(); kind {
	case "user":
		p.user(p.row(record))
	case "assistant":
		p.assistant(p.row(record))
	case "attachment":
		p.attachment(p.row(record))
	case "queue-operation":
		p.queueOperation(p.row(record))
	case "system":
		p.chain.aside(p.row(record))
	case "progress", "summary", "last-prompt", "ai-title", "custom-title", "tag", "pr-link", "task-summary",
		"mode", "permission-mode", "agent-name", "agent-color", "agent-setting", "worktree-state", "bridge-session",
		"file-history-snapshot", "attribution-snapshot", "content-replacement", "speculation-accept",
		"api-request", "api-request-blob", "api-request-route", "api-request-shape",
		"atis-latch", "call-started", "cost-state", "tools-used":
	case "":
		p.out.Skip("record without a type")
	default:
		p.out.Skip(`unknown record type "` + kind + `"`)
	}
}

func (p *parser) attachment(r row) {
	p.chain.aside(r)
	switch a := r.Get("attachment"); a.Get("type").Text() {
	case "queued_command":
		p.queuedCommand(r, a)
	case "skill_listing":
		p.skillListing(r, a)
	case "hook_additional_context": // hook_success has the same text again
		p.hookContext(r, a)
	}
}
