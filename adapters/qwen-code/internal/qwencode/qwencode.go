// Package qwencode reads Qwen Code's sessions.
//
// A session is JSON lines, each with the session's id, its folder and a message in the shape of the Gemini API.
// Each sub-agent has a file of its own.
package qwencode

import (
	"cmp"
	_ "embed"
	"strconv"

	"github.com/knack/knack/adapters/internal/calls"
	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/turns"
	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

// Adapter returns the adapter.
func Adapter() adapter.Adapter {
	return adapter.Adapter{Manifest: manifest, Parse: parse, Emit: adapter.LinkSkills}
}

// session is the state of one log.
type session struct {
	out       *adapter.Events
	id, model string
	// delegated says that another session started this one, so that no person typed its prompts.
	delegated bool
	// slash is the slash command that the next user record is the expansion of.
	slash   string
	waiting calls.Waiting
	turns   *turns.History
}

func parse(in *adapter.Source, out *adapter.Events) error {
	state := in.Cursor.State
	s := &session{
		out: out, id: state["id"], delegated: state["delegated"] == "true", slash: state["slash"],
		waiting: in.Cursor.Open, turns: turns.Parse(state["turns"]),
	}
	if s.id != "" {
		out.Add(adapter.Event{Type: adapter.TrajectoryEvent, ID: s.id})
	}
	for record := range in.Records() {
		s.read(record.Data)
	}
	out.SetCursor(adapter.Cursor{Open: s.waiting, State: map[string]string{
		"id": s.id, "delegated": strconv.FormatBool(s.delegated), "slash": s.slash, "turns": s.turns.String(),
	}})
	return nil
}

func (s *session) read(r adapter.Value) {
	if r.Get("uuid").Text() == "" || r.Get("sessionId").Text() == "" {
		s.out.Skip("record without an id or a session")
		return
	}
	if s.id == "" {
		s.open(r)
	}
	e := adapter.Event{Trajectory: s.id, ID: r.Get("uuid").String(), Time: r.Get("timestamp").String()}
	switch kind := r.Get("type").String(); kind {
	case "user":
		s.user(e, r)
	case "assistant":
		s.assistant(e, r)
	case "tool_result":
		for _, part := range r.Get("message", "parts").Items() {
			s.result(part.Get("functionResponse"), r.Get("toolCallResult"))
		}
	case "system":
		s.system(e, r)
	default:
		s.out.Skip(`unknown record type "` + kind + `"`)
	}
}

func (s *session) open(first adapter.Value) {
	s.id = first.Get("sessionId").String()
	parent := first.Get("forkedFrom", "sessionId").String()
	if s.delegated = first.Get("isSidechain").Bool(); s.delegated {
		parent, s.id = s.id, s.id+"-"+cmp.Or(first.Get("agentId").String(), first.Get("uuid").String())
	}
	s.out.Add(adapter.Event{
		Type: adapter.TrajectoryEvent, ID: s.id, Parent: parent, Time: first.Get("timestamp").String(),
		Cwd: first.Get("cwd").String(), Branch: first.Get("gitBranch").String(),
	})
}

// system reads Qwen Code's own notes. Most are snapshots and statistics, which teach nothing.
func (s *session) system(e adapter.Event, r adapter.Value) {
	payload := r.Get("systemPayload")
	switch r.Get("subtype").Text() {
	case "slash_command":
		if payload.Get("phase").Text() == "invocation" {
			if s.slash = ""; payload.Get("sentToModel").Bool() {
				s.slash = payload.Get("rawCommand").String()
			}
		}
	case "parent_session":
		s.out.Add(adapter.Event{Type: adapter.TrajectoryEvent, ID: s.id, Parent: payload.Get("parentSessionId").String()})
		s.delegated = true
	case "rewind": // it has the same parent as the first prompt that it takes back
		if e.Follows = s.turns.Rewind(s.turns.Since(r.Get("parentUuid").String()), s.id); e.Follows != "" {
			e.Type = adapter.InterruptEvent
			s.out.Add(e)
		}
	}
}

func (s *session) assistant(e adapter.Event, r adapter.Value) {
	if model := r.Get("model").String(); model != s.model {
		s.model = model
		s.out.Add(adapter.Event{Type: adapter.TrajectoryEvent, ID: s.id, Model: model})
	}
	reply := e
	for _, part := range r.Get("message", "parts").Items() {
		if !part.Get("thought").Bool() {
			reply.Text += part.Get("text").Text()
		}
	}
	if reply.Type, reply.Text = adapter.ReplyEvent, escaped.TrimSpace(reply.Text); reply.Text != "" {
		s.out.Add(reply)
	}
	s.usage(e, r.Get("usageMetadata"))
	for i, part := range r.Get("message", "parts").Items() {
		if v := part.Get("functionCall"); v.IsObject() {
			call := e
			call.ID += "-" + strconv.Itoa(i)
			s.waiting.Add(newCall(call, v, r.Get("cwd").String()), s.out)
		}
	}
}

func (s *session) usage(e adapter.Event, usage adapter.Value) {
	prompt, cached := usage.Get("promptTokenCount").Int(), usage.Get("cachedContentTokenCount").Int()
	// Only some providers count thoughts among the candidates' tokens. The total has them once.
	output := max(usage.Get("candidatesTokenCount").Int(), usage.Get("totalTokenCount").Int()-prompt)
	e.Type, e.ID = adapter.UsageEvent, e.ID+"-usage"
	if e.Tokens = (adapter.Tokens{Input: max(0, prompt-cached), Cached: cached, Output: output}); e.Tokens != (adapter.Tokens{}) {
		s.out.Add(e)
	}
}
