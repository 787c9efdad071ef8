package opencode

import "github.com/knack/knack/sdk/adapter"

// Version 2 copies the sessions of version 1 into its own tables, under the same ids, and leaves
// the old tables. Either version may then add to a session. The copy of a message loses some of
// its output and times, so the original is read, and the copy only where there is no original.

// addRowV2 takes a row of version 2's tables, which come after those of version 1.
func (st *store) addRowV2(table string, row adapter.Value) {
	switch table {
	case "session_v2":
		s := st.session(row.Get("id").String())
		s.parent, s.forkOf = row.Get("parent_id").String(), row.Get("fork_session_id").String()
		s.directory, s.created = row.Get("directory").String(), row.Get("time_created").Int()
		s.reverted = row.Get("revert", "messageID").String()
	case "session_message":
		st.addEntry(row.Get("session_id").String(), row.Get("id").String(), row.Get("type").String(), row.Get("data"))
	case "session_part":
		// A reply that has rows here has no content of its own.
		st.addContent(st.entries[row.Get("message_id").String()], row.Get("data"))
	}
}

func (st *store) addExportV2(r adapter.Record) {
	info := r.Data.Get("info")
	st.addSession(info)
	s := st.session(info.Get("id").String())
	s.directory, s.forkOf = info.Get("location", "directory").String(), info.Get("fork", "sessionID").String()
	for _, item := range r.Data.Get("messages").Items() {
		st.addEntry(s.id, item.Get("id").String(), item.Get("type").String(), item)
	}
}

// addEntry adds a message of version 2, unless it is a copy of one that version 1 has.
func (st *store) addEntry(sessionID, id, kind string, data adapter.Value) {
	if original := st.messages[id]; original != nil {
		original.copied = true
		return
	}
	if sessionID == "" || !data.IsObject() {
		st.out.Skip("message with no session or no content")
		return
	}
	switch kind {
	case "user", "assistant", "synthetic", "shell", "skill", "compaction", "location-switched":
		s, m := st.session(sessionID), &message{id: id, kind: kind, info: data}
		s.entries, st.entries[id] = append(s.entries, m), m
		for _, item := range data.Get("content").Items() {
			st.addContent(m, item)
		}
	case "system", "idle", "agent-switched", "model-switched":
	default:
		st.out.Skip(`message of unknown type "` + kind + `"`)
	}
}

// addContent adds an item of a reply. It ignores one whose message was left out.
func (st *store) addContent(m *message, item adapter.Value) {
	if m != nil {
		st.addPart(m, item)
	}
}
