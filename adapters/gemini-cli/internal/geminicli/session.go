package geminicli

import (
	"path"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/turns"
	"github.com/knack/knack/sdk/adapter"
)

// session is the state of one log.
type session struct {
	out  *adapter.Events
	path string

	id, parent, started, cwd, model string
	// digest is the SHA-256 of the project's folder, in hex.
	digest string
	// delegated marks a sub-agent, whose prompts no person typed.
	delegated bool
	// begun says that the model has been sent something.
	begun bool
	// replaying says that earlier messages are being written again under new ids, as after a compression.
	replaying bool
	turns     *turns.History
	// background holds the commands that went on in the background, and pids their process IDs, in the same order.
	background []adapter.Event
	pids       []string
}

func resume(in *adapter.Source, out *adapter.Events) *session {
	state := in.Cursor.State
	s := &session{
		out: out, path: in.Path,
		id: state["id"], parent: state["parent"], started: state["started"],
		cwd: state["cwd"], model: state["model"], digest: state["digest"],
		delegated: state["delegated"] == "true", begun: state["begun"] == "true", replaying: state["replaying"] == "true",
		turns: turns.Parse(state["turns"]),
	}
	if pids := strings.Fields(state["pids"]); len(pids) == len(in.Cursor.Open) {
		s.background, s.pids = in.Cursor.Open, pids
	}
	if s.id != "" {
		s.describe()
	}
	return s
}

func (s *session) cursor() adapter.Cursor {
	return adapter.Cursor{Open: s.background, State: map[string]string{
		"id": s.id, "parent": s.parent, "started": s.started,
		"cwd": s.cwd, "model": s.model, "digest": s.digest, "turns": s.turns.String(), "pids": strings.Join(s.pids, " "),
		"delegated": strconv.FormatBool(s.delegated), "begun": strconv.FormatBool(s.begun), "replaying": strconv.FormatBool(s.replaying),
	}}
}

func (s *session) header(h adapter.Value) {
	s.id, s.digest, s.delegated = h.Get("sessionId").String(), h.Get("projectHash").String(), h.Get("kind").Text() == "subagent"
	s.started = h.Get("startTime").String()
	switch dir, name := path.Split(s.path); {
	case !s.delegated:
	case strings.HasPrefix(name, "session-"):
		// Before sub-agents had folders, each wrote under the id of its parent.
		s.parent, s.id = s.id, s.id+"-"+s.started
	case path.Base(path.Join(dir, "..")) == "chats":
		s.parent = path.Base(dir)
	}
	s.describe()
	s.setFolder(first(h.Get("directories")).String())
}

// describe writes the trajectory's event, with what is known so far.
func (s *session) describe() {
	s.out.Add(adapter.Event{Type: adapter.TrajectoryEvent, ID: s.id, Parent: s.parent, Time: s.started, Cwd: s.cwd, Model: s.model})
}

// event starts an event of a message. The suffix tells it from the message's others.
func (s *session) event(kind adapter.EventType, m adapter.Value, suffix string) adapter.Event {
	return adapter.Event{Type: kind, Trajectory: s.id, ID: m.Get("id").String() + suffix, Time: m.Get("timestamp").String()}
}

func (s *session) message(m adapter.Value) {
	kind := m.Get("type").String()
	if kind == "" || m.Get("id").Text() == "" {
		s.out.Skip("record without a type or an id")
		return
	}
	if s.id == "" { // the header is lost
		s.id, s.started = m.Get("id").String(), m.Get("timestamp").String()
		s.describe()
	}
	switch kind {
	case "user":
		s.user(m)
		s.begun = true
	case "gemini":
		s.answer(m)
	case "info":
		if m.Get("content").Text() == "Request cancelled." {
			s.out.Add(s.event(adapter.InterruptEvent, m, ""))
		}
	case "warning", "error":
	default:
		s.out.Skip(`unknown message type "` + kind + `"`)
	}
}

func (s *session) answer(m adapter.Value) {
	// Parts from no model are a copy, or words that Gemini CLI put in the model's mouth.
	if m.Get("content").IsArray() && !m.Get("model").Exists() && !m.Get("toolCalls").Exists() {
		return
	}
	s.replaying = false
	if model := m.Get("model").String(); model != "" && model != s.model {
		s.model = model
		s.describe()
	}
	if text := escaped.TrimSpace(escaped.Content(m.Get("content"))); text != "" {
		e := s.event(adapter.ReplyEvent, m, "")
		e.Text = text
		s.out.Add(e)
	}
	if tokens := m.Get("tokens"); tokens.Exists() {
		count := func(key string) int64 { return tokens.Get(key).Int() }
		e := s.event(adapter.UsageEvent, m, "-usage")
		e.Tokens = adapter.Tokens{
			Input:  max(0, count("input")-count("cached")) + count("tool"),
			Cached: count("cached"),
			Output: count("output") + count("thoughts"),
		}
		s.out.Add(e)
	}
	for i, c := range m.Get("toolCalls").Items() {
		s.call(newCall(s.event(adapter.ToolEvent, m, "-"+strconv.Itoa(i)), c))
	}
}
