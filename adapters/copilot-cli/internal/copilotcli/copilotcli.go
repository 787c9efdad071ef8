// Package copilotcli reads the sessions of GitHub Copilot CLI.
//
// A session is JSON lines of typed events, among which are those of its sub-agents. A fork starts with a copy of
// its parent's events, and a rewind removes events from the file.
package copilotcli

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/calls"
	"github.com/knack/knack/adapters/internal/hint"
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
	out *adapter.Events
	// root is the folder in which the session started, and cwd the one that it is in now.
	id, root, cwd string
	// lastPrompt is the ID of the latest prompt.
	lastPrompt string
	// headless says that the latest system prompt was that of a run with no person at it.
	headless bool
	// unanswered holds the latest prompt until the model answers, since the system prompt comes between the two.
	unanswered []adapter.Event
	// skills holds the latest load of each skill that has a marker. Later loads refer to its text.
	skills  []adapter.Event
	waiting calls.Waiting
	// models has the model of each trajectory that has been written for this source.
	models map[string]string
}

func parse(in *adapter.Source, out *adapter.Events) error {
	state := in.Cursor.State
	s := &session{
		out: out, id: state["id"], root: state["root"], cwd: state["cwd"], lastPrompt: state["prompt"],
		headless: state["headless"] == "true", models: map[string]string{},
	}
	for _, e := range in.Cursor.Open {
		switch e.Type {
		case adapter.PromptEvent:
			s.unanswered = append(s.unanswered, e)
		case adapter.SkillEvent:
			s.skills = append(s.skills, e)
		default:
			s.waiting = append(s.waiting, e)
		}
	}
	if s.id != "" {
		s.describe(s.id, "")
	}
	for record := range in.Records() {
		if s.id == "" {
			s.open(record.Data, in.Path)
		}
		s.read(record.Data)
	}
	out.SetCursor(adapter.Cursor{Open: slices.Concat(s.unanswered, s.skills, s.waiting), State: map[string]string{
		"id": s.id, "root": s.root, "cwd": s.cwd, "prompt": s.lastPrompt, "headless": strconv.FormatBool(s.headless),
	}})
	return nil
}

// open starts the session at its first record. If that is not its start, the log's path gives the id.
func (s *session) open(first adapter.Value, file string) {
	named := path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".jsonl"), "/events"))
	data := first.Get("data")
	s.id, s.root = cmp.Or(data.Get("sessionId").String(), named), data.Get("context", "cwd").String()
	s.cwd, s.models[s.id] = s.root, ""
	s.out.Add(adapter.Event{
		Type: adapter.TrajectoryEvent, ID: s.id, Time: first.Get("timestamp").String(), Cwd: s.root,
		Branch: data.Get("context", "branch").String(), Parent: data.Get("detachedFromSpawningParentSessionId").String(),
	})
}

// describe writes the event of the session or of a sub-agent, if it is the first or names another model.
func (s *session) describe(id, model string) {
	if known, written := s.models[id]; written && (model == "" || model == known) {
		return
	}
	s.models[id] = model
	e := adapter.Event{Type: adapter.TrajectoryEvent, ID: id, Cwd: s.root, Model: model}
	if id != s.id {
		e.Parent = s.id
	}
	s.out.Add(e)
}

// event starts the event of a record, in the session or in the sub-agent that it belongs to.
func (s *session) event(r adapter.Value) adapter.Event {
	e := adapter.Event{Trajectory: s.id, ID: r.Get("id").String(), Time: r.Get("timestamp").String()}
	if agent := cmp.Or(r.Get("agentId").String(), r.Get("data", "parentToolCallId").String()); agent != "" {
		e.Trajectory += "-" + agent
		s.describe(e.Trajectory, "")
	}
	return e
}

// readers has the function that reads each type of record.
var readers = map[string]func(s *session, e adapter.Event, data adapter.Value){
	"user.message":            (*session).user,
	"system.message":          (*session).systemPrompt,
	"assistant.message":       (*session).assistant,
	"session.usage_record":    (*session).usage,
	"session.resume":          func(s *session, e adapter.Event, data adapter.Value) { s.moved(e, data.Get("context")) },
	"session.context_changed": (*session).moved,
	"session.info":            (*session).info,
	"subagent.started":        (*session).delegated,
	"hook.end":                (*session).hookEnded,
	"abort":                   (*session).aborted,
	"skill.invoked":           (*session).skill,
	"skill.invoked_ref":       (*session).skill,
	"tool.execution_start":    func(s *session, e adapter.Event, data adapter.Value) { s.call(e, data, adapter.ByAgent) },
	"tool.user_requested":     func(s *session, e adapter.Event, data adapter.Value) { s.call(e, data, adapter.ByUser) },
	"tool.execution_complete": func(s *session, _ adapter.Event, data adapter.Value) { s.result(data) },
	"system.notification":     func(s *session, _ adapter.Event, data adapter.Value) { s.notified(data.Get("kind")) },
}

// hookEnded notes knack's brief. What a hook adds to a command is read with that command's result.
func (s *session) hookEnded(e adapter.Event, data adapter.Value) {
	if _, brief, given := hint.Cut(data.Get("output", "additionalContext").Text()); given && data.Get("hookType").Text() == "sessionStart" {
		e.Type = adapter.SkillEvent
		s.out.Add(hint.Fill(e, brief))
	}
}

// unused are the starts of the other types that Copilot CLI writes.
var unused = []string{
	"session.", "assistant.", "hook.", "permission.", "subagent.", "skill.context_delivered", "mcp.", "model.",
	"external_tool.", "human_response.", "tool_search.",
}

func (s *session) read(r adapter.Value) {
	kind := r.Get("type").String()
	switch read := readers[kind]; {
	case r.Get("id").Text() == "":
		s.out.Skip("record without an id")
	case read != nil:
		read(s, s.event(r), r.Get("data"))
	case !slices.ContainsFunc(unused, func(start string) bool { return strings.HasPrefix(kind, start) }):
		s.out.Skip(`unknown record type "` + kind + `"`)
	}
}

func (s *session) moved(e adapter.Event, context adapter.Value) {
	if cwd := context.Get("cwd").String(); cwd != "" && e.Trajectory == s.id {
		s.cwd, s.root = cwd, cmp.Or(s.root, cwd)
		s.out.Add(adapter.Event{Type: adapter.TrajectoryEvent, ID: s.id, Cwd: s.root})
	}
}

func (s *session) delegated(e adapter.Event, _ adapter.Value) {
	if e.Trajectory != s.id {
		s.out.Add(adapter.Event{Type: adapter.TrajectoryEvent, ID: e.Trajectory, Time: e.Time})
	}
}

// info reads a notice to the person. Only these tell of a fork or a rewind.
func (s *session) info(e adapter.Event, data adapter.Value) {
	switch kind, message := data.Get("infoType").Text(), data.Get("message").String(); {
	case kind == "fork" && strings.HasPrefix(message, "Forked from "): // Forked from "NAME" (ID) as "NAME" (ID).
		if before, _, found := strings.Cut(message, ") as "); found {
			s.out.Add(adapter.Event{Type: adapter.TrajectoryEvent, ID: s.id, Parent: before[strings.LastIndexByte(before, '(')+1:]})
		}
	case kind == "rewind" && strings.HasPrefix(message, "Rewound the conversation"):
		// The prompts that were taken back have left the log, but may have been stored before.
		e.Type, e.Follows = adapter.InterruptEvent, cmp.Or(s.lastPrompt, s.id)
		s.out.Add(e)
	}
}
