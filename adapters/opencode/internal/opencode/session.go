package opencode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// modelCallPrefix starts the id of a session in which knack uses OpenCode as its model.
// knack deletes such a session when the call ends, and must not learn from it meanwhile.
const modelCallPrefix = "ses_knack_"

// writer turns the messages of one session into events.
type writer struct {
	out     *adapter.Events
	session *session
	// actor is who runs the commands of the messages that follow.
	actor adapter.Actor
	// lastPrompt and compacted serve to notice a prompt that is being replayed.
	lastPrompt adapter.Text
	compacted  bool
	// lastPromptID is the ID of that prompt's event.
	lastPromptID string
	// lastKeptID is the ID of the last prompt that version 2 has.
	lastKeptID string
	// directory is where the session is now. Version 2 can move it.
	directory string
	// notices is the session's shellNotices.
	notices map[string]*message
}

func writeSession(s *session, out *adapter.Events) {
	// Ids hold a clock that wraps every two years or so, so they cannot give the order.
	slices.SortStableFunc(s.messages, func(a, b *message) int { return cmp.Compare(a.created(), b.created()) })
	s.messages = append(s.messages, s.entries...)
	if len(s.messages) == 0 || strings.HasPrefix(s.id, modelCallPrefix) {
		return
	}
	out.Add(s.trajectory())
	w := writer{out: out, session: s, actor: adapter.ByAgent, directory: s.firstDirectory(), notices: s.shellNotices()}
	var revert adapter.Event
	for _, m := range s.messages {
		if m.id != "" && m.id == s.reverted {
			revert = w.revertAt(m)
		}
		switch {
		case m.kind != "":
			w.entry(m)
		case m.info.Get("role").Text() == "user":
			w.user(m)
		default:
			w.assistant(m)
		}
	}
	if revert.ID != "" {
		out.Add(revert)
	}
}

func (s *session) trajectory() adapter.Event {
	e := adapter.Event{
		Type:   adapter.TrajectoryEvent,
		ID:     s.id,
		Parent: cmp.Or(s.parent, s.forkOf),
		Cwd:    s.firstDirectory(),
		Time:   adapter.UnixMilli(cmp.Or(s.created, s.messages[0].created())),
	}
	for _, m := range s.messages {
		e.Cwd = cmp.Or(e.Cwd, m.info.Get("path", "cwd").String())
		e.Model = cmp.Or(e.Model, m.info.Get("modelID").String(), m.info.Get("model", "id").String())
	}
	return e
}

// firstDirectory returns the folder that the session began in.
func (s *session) firstDirectory() string {
	for _, m := range s.entries {
		if m.kind == "location-switched" {
			return cmp.Or(m.info.Get("previous", "location", "directory").String(), s.directory)
		}
	}
	return s.directory
}

// event starts an event of a message, at the given time or else the message's.
//
// A fork copies messages and parts under new ids but keeps their times and
// content. So an event's ID is its message's time and a key, which must be as
// good as unique among all sessions for that millisecond.
func (w *writer) event(kind adapter.EventType, m *message, key string, ms int64) adapter.Event {
	return adapter.Event{
		Type:       kind,
		Trajectory: w.session.id,
		ID:         decimal(m.created()) + "-" + string(kind) + "-" + key,
		Time:       adapter.UnixMilli(cmp.Or(ms, m.created())),
	}
}

func (w *writer) assistant(m *message) {
	// What the model writes in a compaction is a summary for itself.
	w.compacted = m.info.Get("mode").Text() == "compaction"
	for i, part := range m.parts {
		if part.Get("type").Text() == "tool" {
			w.call(m, decodeCall(part))
		} else if text := part.Get("text").Text(); !w.compacted && !isInjected(part) && !isBlank(text) {
			start := part.Get("time", "start").Int()
			e := w.event(adapter.ReplyEvent, m, strconv.Itoa(i)+"-"+decimal(start), start)
			e.Text = text
			w.out.Add(e)
		}
	}
	completed := m.info.Get("time", "completed").Int()
	if completed == 0 {
		return
	}
	w.usage(m, completed, decodeTokens(m.info.Get("tokens")))
	if m.info.Get("error", "name").Text() == "MessageAbortedError" {
		w.out.Add(w.event(adapter.InterruptEvent, m, decimal(completed), completed))
	}
}

func (w *writer) usage(m *message, ms int64, tokens adapter.Tokens) {
	if tokens != (adapter.Tokens{}) {
		e := w.event(adapter.UsageEvent, m, decimal(ms), ms)
		e.Tokens = tokens
		w.out.Add(e)
	}
}

func decodeTokens(v adapter.Value) adapter.Tokens {
	t := adapter.Tokens{
		Input:  v.Get("input").Int() + v.Get("cache", "write").Int(),
		Cached: v.Get("cache", "read").Int(),
		Output: v.Get("output").Int(),
	}
	// Only the total shows whether this version counts reasoning apart from output.
	if reasoning := v.Get("reasoning").Int(); v.Get("total").Int() >= t.Input+t.Cached+t.Output+reasoning {
		t.Output += reasoning
	}
	return t
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }
