// Package codex reads the rollout files of the Codex CLI.
//
// It was checked against logs of August 2025, whose records have no envelope,
// and of Codex 0.34, 0.118 to 0.144 and 0.177.3.
//
// A rollout tells most things twice: as a response item, which is what the
// model sent or saw, and as an event, which is what Codex did. Which events
// are kept varies with the version. So response items make the events here,
// and Codex's own events correct them under the same ID.
package codex

import (
	_ "embed"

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
	p.suspend()
	return nil
}

// row is a record without its envelope.
type row struct {
	adapter.Value
	line int
	time string
}

func (p *parser) read(record adapter.Record) {
	v := record.Data
	kind := v.Get("type").String()
	r := row{Value: v.Get("payload"), line: record.Line, time: v.Get("timestamp").String()}
	if !r.Exists() {
		switch r.Value = v; {
		case v.Get("record_type").Exists():
			return
		case kind == "" && v.Get("id").Exists():
			kind = "session_meta"
		case kind != "":
			kind = "response_item"
		}
	}
	if kind == "session_meta" {
		p.sessionMeta(r)
		return
	}
	if p.inherited(r, v.Get("ordinal")) {
		return
	}
	switch kind {
	case "response_item":
		p.responseItem(r)
	case "event_msg":
		p.eventMessage(r)
	case "turn_context":
		p.turnContext(r)
	case "token_usage_record":
		p.usageRecord(r)
	case "compacted", "world_state", "retained_context", "dynamic_tools_updated", "security_risk_score":
	case "inter_agent_communication", "inter_agent_communication_metadata": // between models, so no prompt
	case "realtime_item": // of a spoken conversation, whose work is in the usual records
	default:
		p.skipUnknown("record", kind)
	}
}

func (p *parser) responseItem(r row) {
	switch kind := r.Get("type").String(); kind {
	case "message":
		p.message(r)
	case "function_call", "custom_tool_call", "local_shell_call":
		p.call(r)
	case "function_call_output", "custom_tool_call_output":
		p.output(r)
	case "web_search_call":
		e := p.event(adapter.ToolEvent, r)
		e.Name, e.Input, e.Status = "web_search", adapter.Escape(r.Get("action").Raw()), adapter.OK
		p.add(e)
	case "reasoning", "agent_message", "additional_tools", "ghost_snapshot", "compaction", "compaction_summary",
		"context_compaction", "compaction_trigger", "configuration_update", "tool_search_call", "tool_search_output", "image_generation_call":
	default:
		p.skipUnknown("response item", kind)
	}
}

// eventMessage reads one of Codex's own events. There are dozens of kinds, for
// its interface, and all but these repeat a response item or say nothing of the work.
func (p *parser) eventMessage(r row) {
	switch r.Get("type").Text() {
	case "user_message":
		if kind := r.Get("kind").Text(); kind == "" || kind == "plain" {
			p.userMessage(r, r.Get("message").Text())
		}
	case "exec_command_end":
		p.commandEnd(r, r.Get("call_id").String())
	case "patch_apply_end":
		p.patchEnd(r, r.Get("call_id").String())
	case "turn_aborted":
		p.turnAborted(r)
	case "thread_rolled_back":
		p.rolledBack(r)
	case "token_count":
		p.tokenCount(r)
	case "item_completed":
		switch r.Value = r.Get("item"); r.Get("type").Text() {
		case "UserMessage":
			p.userMessage(r, escaped.Content(r.Get("content")))
		case "CommandExecution":
			p.state[keyItemised] = yes
			p.commandEnd(r, r.Get("id").String())
		case "McpToolCall":
			p.servedSkill(r)
		case "FileChange":
			p.patchEnd(r, r.Get("id").String())
		}
	}
}

func (p *parser) skipUnknown(what, kind string) {
	if kind == "" {
		p.out.Skip(what + " without a type")
		return
	}
	p.out.Skip("unknown " + what + ` type "` + kind + `"`)
}
