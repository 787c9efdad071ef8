package xskill

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// transcript turns the sections of one file into events.
type transcript struct {
	trajectory adapter.Event
	events     []adapter.Event
	// marked is the skill that the marker on the first line names.
	marked string
}

// newTranscript takes the bridged session's id for its own, so that the file
// is no second piece of evidence beside that session's log.
func newTranscript(fileName string, header []string) *transcript {
	t := &transcript{trajectory: adapter.Event{Type: adapter.TrajectoryEvent, ID: fileName}}
	for _, line := range header {
		if words := strings.Fields(line); len(words) == 4 && words[0] == "#" && words[2] == "session" {
			t.trajectory.ID = words[3]
		}
		key, value, _ := strings.Cut(line, ": ")
		if value = strings.Trim(value, "` "); value == "" {
			continue
		}
		switch strings.Trim(key, "*- ") {
		case "session_id":
			t.trajectory.ID = value
		case "cwd", "workspace", "workspace_dir":
			t.trajectory.Cwd = value
		case "git_branch":
			t.trajectory.Branch = value
		case "model", "model_id":
			t.trajectory.Model = value
		}
	}
	if marker, ok := adapter.FindMarker(adapter.Escape(strings.Join(header, "\n"))); ok {
		t.marked = marker.Name
		t.add(1, adapter.Event{Type: adapter.SkillEvent, Name: marker.Name, Side: marker.Side, SHA: marker.SHA})
	}
	return t
}

func (t *transcript) read(sections []section) {
	results := pairOutputs(sections)
	for _, s := range sections {
		switch s.kind {
		case initialQuery:
			if !isRepeated(s, sections) {
				t.user(s)
			}
		case user:
			t.user(s)
		case assistant:
			s.body = slices.DeleteFunc(slices.Clone(s.body), isPlaceholder)
			if text := s.text(); text != "" {
				t.add(s.line, adapter.Event{Type: adapter.ReplyEvent, Text: adapter.Escape(text)})
			}
		case toolCall:
			t.call(s.line, decodeCall(s, results[s.line]))
		case toolOutput, other:
		}
	}
}

// isPlaceholder recognises the line that some bridges put in a reply in place of a call.
func isPlaceholder(line string) bool {
	return strings.HasSuffix(line, "]") &&
		(strings.HasPrefix(line, "[codex response_item #") || strings.HasPrefix(line, "[tool_use: ") || strings.HasPrefix(line, "[tool_call: "))
}

// add names an event after the line of its heading.
func (t *transcript) add(line int, e adapter.Event) {
	e.Trajectory, e.ID = t.trajectory.ID, t.trajectory.ID+":"+strconv.Itoa(line)
	t.events = append(t.events, e)
}

// isRepeated reports whether the first user message is the initial query over
// again. Only their starts compare, as the query was cut before it was redacted.
func isRepeated(query section, sections []section) bool {
	const compared = 40
	first := slices.IndexFunc(sections, func(s section) bool { return s.kind == user })
	text := query.text()
	return first >= 0 && strings.HasPrefix(sections[first].text(), text[:min(len(text), compared)])
}
