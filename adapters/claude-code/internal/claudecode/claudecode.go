// Package claudecode reads Claude Code's transcripts.
//
// It was checked against logs of Claude Code 2.0.64 to 2.1.358. Sub-agents
// inside the main file, which earlier versions wrote, were checked only against
// made-up logs.
package claudecode

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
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
	if code := escaped.Number(adapter.Text(p.state[keyHook])); code != nil {
		out.SetHookExit(*code)
	}
	return nil
}

// bookkeeping lists the types of record that say nothing of the work. After "relocated", which
// notes that the session has moved to another folder, each row names that folder itself.
var bookkeeping = []string{
	"progress", "summary", "last-prompt", "ai-title", "custom-title", "tag", "pr-link", "frame-link", "task-summary",
	"mode", "permission-mode", "memory-mode", "dev-mods", "agent-name", "agent-color", "agent-setting",
	"worktree-state", "relocated", "bridge-session", "session-owner", "continued-in", "ended-by-model",
	"file-history-snapshot", "file-history-delta", "attribution-snapshot", "content-replacement", "history-suppression",
	"speculation-accept", "api-request", "api-request-blob", "api-request-route", "api-request-shape",
	"atis-latch", "isolation-latch", "call-started", "cost-state", "tools-used", "fork-context-ref", "observer-ref",
	"artifact-comment-monitor", "artifact-autoreact-ledger", "marble-origami-commit", "marble-origami-snapshot", "marble-origami-reset",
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
	case "":
		p.out.Skip("record without a type")
	default:
		if !slices.Contains(bookkeeping, kind) {
			p.out.Skip(`unknown record type "` + kind + `"`)
		}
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
	case "hook_non_blocking_error":
		p.hookFailed(a, cmp.Or(a.Get("exitCode").Raw(), "1"))
	case "hook_cancelled":
		if a.Get("timedOut").Bool() { // and not stopped by the person
			p.hookFailed(a, "-1")
		}
	}
}

// hookFailed notes the exit code of a hook that failed, if the hook is knack's.
func (p *parser) hookFailed(attachment adapter.Value, code string) {
	_, rest, found := strings.Cut(attachment.Get("command").String(), " hook claude-code")
	if found && (rest == "" || strings.HasPrefix(rest, " --home ")) {
		p.state[keyHook] = code
	}
}
