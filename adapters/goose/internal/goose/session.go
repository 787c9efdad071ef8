package goose

import (
	"hash/fnv"
	"strconv"
	"time"

	"github.com/knack/knack/sdk/adapter"
)

// session turns the messages of one session into events.
type session struct {
	out *adapter.Events
	// id is the trajectory's, and kind is Goose's session type.
	id, kind, dir string
	// lastPrompt and compacted serve to notice a prompt that is being replayed.
	lastPrompt string
	compacted  bool
	// held is a prompt that starts with "!". Only the next message shows whether Goose ran it as a command.
	held adapter.Event
	// resumes is set for JSON lines, which are older than such commands and so hold no prompt back.
	resumes bool
	// open holds the calls that have no result yet, as tool events.
	open []adapter.Event
	// header is written with the first message: Goose makes a session before anything is typed.
	header adapter.Event
}

func resume(c adapter.Cursor, out *adapter.Events) *session {
	s := &session{
		out: out, id: c.State["id"], kind: c.State["kind"], dir: c.State["dir"],
		lastPrompt: c.State["prompt"], compacted: c.State["compacted"] == "true", open: c.Open,
	}
	s.header = adapter.Event{Type: adapter.TrajectoryEvent, ID: s.id, Cwd: s.dir, Time: c.State["started"]}
	return s
}

func (s *session) cursor() adapter.Cursor {
	return adapter.Cursor{Open: s.open, State: map[string]string{
		"id": s.id, "kind": s.kind, "dir": s.dir, "started": s.header.Time,
		"prompt": s.lastPrompt, "compacted": strconv.FormatBool(s.compacted),
	}}
}

func (s *session) begin(name string, header, model adapter.Value) {
	s.kind, s.dir = header.Get("session_type").String(), header.Get("working_dir").String()
	s.id, s.held = s.trajectoryID(name), adapter.Event{}
	s.header = adapter.Event{
		Type: adapter.TrajectoryEvent, ID: s.id, Parent: s.trajectoryID(header.Get("parent_session_id").String()),
		Cwd: s.dir, Model: model.Get("model_name").String(),
	}
	if started, err := time.Parse(time.RFC3339, header.Get("created_at").String()); err == nil {
		s.header.Time = adapter.UnixMilli(started.UnixMilli())
	}
}

// trajectoryID adds the folder to a session's name. That is only a day and a
// counter, which every database uses, and uses again after a deletion.
func (s *session) trajectoryID(name string) string {
	if name == "" {
		return ""
	}
	return name + "-" + digest(s.dir)[:8]
}

// event starts an event. A fork, an import and the move to the database all
// keep a message's time and content, so the ID is made of those.
func (s *session) event(kind adapter.EventType, time, key string) adapter.Event {
	return adapter.Event{Type: kind, Trajectory: s.id, ID: string(kind) + "-" + digest(time+key), Time: time}
}

func digest(s string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s)) // a hash never fails
	return strconv.FormatUint(h.Sum64()|1<<63, 16)
}

// stamp reads seconds since 1970, or the milliseconds that some clients wrote.
func stamp(v adapter.Value) string {
	const latestSecond = 10_000_000_000
	n := v.Int()
	if n < latestSecond {
		n *= 1000
	}
	return adapter.UnixMilli(n)
}
