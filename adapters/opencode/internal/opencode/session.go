package opencode

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/knack/knack/sdk/adapter"
)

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
}

func writeSession(s *session, out *adapter.Events) {
	if len(s.messages) == 0 {
		return
	}
	// Ids hold a clock that wraps every two years or so, so they cannot give the order.
	slices.SortStableFunc(s.messages, func(a, b *message) int { return cmp.Compare(a.created(), b.created()) })
	out.Add(s.trajectory())
	w := writer{out: out, session: s, actor: adapter.ByAgent}
	var revert adapter.Event
	for _, m := range s.messages {
		if m.id != "" && m.id == s.reverted {
			revert = w.revertAt(m)
		}
		if m.info.Get("role").Text() == "user" {
			w.user(m)
		} else {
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
		Parent: s.parent,
		Cwd:    s.directory,
		Time:   adapter.UnixMilli(cmp.Or(s.created, s.messages[0].created())),
	}
	for _, m := range s.messages {
		e.Cwd = cmp.Or(e.Cwd, m.info.Get("path", "cwd").String())
		e.Model = cmp.Or(e.Model, m.info.Get("modelID").String())
	}
	return e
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
			w.call(m, part)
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
	if tokens := decodeTokens(m.info.Get("tokens")); tokens != (adapter.Tokens{}) {
		e := w.event(adapter.UsageEvent, m, decimal(completed), completed)
		e.Tokens = tokens
		w.out.Add(e)
	}
	if m.info.Get("error", "name").Text() == "MessageAbortedError" {
		w.out.Add(w.event(adapter.InterruptEvent, m, decimal(completed), completed))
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
