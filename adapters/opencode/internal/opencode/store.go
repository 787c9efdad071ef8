package opencode

import (
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

type session struct {
	id, parent, directory string
	created               int64
	messages              []*message
	// reverted is the id of the first message that the person has undone.
	reverted string
	// forkOf is the session that this one began as a copy of. Only version 2 records it.
	forkOf string
	// entries are the messages that version 2 has, in order.
	entries []*message
}

type message struct {
	id    string
	info  adapter.Value
	parts []adapter.Value
	// kind is the type of a message of version 2.
	kind string
	// copied says that version 2 has a copy of this message of version 1.
	copied bool
}

func (m *message) created() int64 { return m.info.Get("time", "created").Int() }

// store puts sessions together from the records of any format.
type store struct {
	out      *adapter.Events
	sessions []*session
	byID     map[string]*session
	messages map[string]*message
	entries  map[string]*message
}

func newStore(out *adapter.Events) *store {
	return &store{out: out, byID: map[string]*session{}, messages: map[string]*message{}, entries: map[string]*message{}}
}

func (st *store) addRow(r adapter.Record) {
	row := r.Data
	switch r.Name {
	case "session":
		s := st.session(row.Get("id").String())
		s.parent, s.directory = row.Get("parent_id").String(), row.Get("directory").String()
		s.created, s.reverted = row.Get("time_created").Int(), row.Get("revert", "messageID").String()
	case "message":
		st.addMessage(row.Get("session_id").String(), row.Get("id").String(), row.Get("data"))
	case "part":
		st.addPart(st.messages[row.Get("message_id").String()], row.Get("data"))
	default:
		st.addRowV2(r.Name, row)
	}
}

func (st *store) addExport(r adapter.Record) {
	info := r.Data.Get("info")
	st.addSession(info)
	for _, item := range r.Data.Get("messages").Items() {
		m := st.addMessage(info.Get("id").String(), item.Get("info", "id").String(), item.Get("info"))
		for _, part := range item.Get("parts").Items() {
			st.addPart(m, part)
		}
	}
}

func (st *store) addFile(r adapter.Record) {
	file := r.Data
	switch kind, _, _ := strings.Cut(r.Name, "/"); kind {
	case "session":
		st.addSession(file)
	case "message":
		st.addMessage(file.Get("sessionID").String(), file.Get("id").String(), file)
	case "part":
		st.addPart(st.messages[file.Get("messageID").String()], file)
	}
}

// session returns the session with an id, making it if its own record is missing.
func (st *store) session(id string) *session {
	s := st.byID[id]
	if s == nil {
		s = &session{id: id}
		st.byID[id] = s
		st.sessions = append(st.sessions, s)
	}
	return s
}

func (st *store) addSession(info adapter.Value) {
	s := st.session(info.Get("id").String())
	s.parent, s.directory = info.Get("parentID").String(), info.Get("directory").String()
	s.created, s.reverted = info.Get("time", "created").Int(), info.Get("revert", "messageID").String()
}

// addMessage returns nil for a message that cannot be used.
func (st *store) addMessage(sessionID, id string, info adapter.Value) *message {
	if role := info.Get("role").Text(); sessionID == "" || role != "user" && role != "assistant" {
		st.out.Skip("message with no session or no known role")
		return nil
	}
	s, m := st.session(sessionID), &message{id: id, info: info}
	s.messages, st.messages[id] = append(s.messages, m), m
	return m
}

// addPart takes a nil message, since parts outlive a message that was undone.
func (st *store) addPart(m *message, part adapter.Value) {
	switch kind := part.Get("type").String(); kind {
	case "text", "tool":
		if m != nil {
			m.parts = append(m.parts, part)
		}
	case "reasoning", "step-start", "step-finish", "snapshot", "patch", "file", "agent", "subtask", "compaction", "retry":
	case "":
		st.out.Skip("part with no type")
	default:
		st.out.Skip(`part of unknown type "` + kind + `"`)
	}
}
