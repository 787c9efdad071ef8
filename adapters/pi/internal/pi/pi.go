// Package pi reads the sessions of the pi coding agent.
//
// A session is JSON lines: a header, then entries that each name their parent. The entries form a tree, which
// branches where the person went back to an earlier point.
package pi

import (
	"cmp"
	_ "embed"
	"path"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/calls"
	"github.com/knack/knack/adapters/internal/hint"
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
	out            *adapter.Events
	id, cwd, model string
	waiting        calls.Waiting
	turns          *turns.History
	// recent holds the ids of the latest entries since the last prompt. Going back to one of them undoes the next prompt.
	recent []string
}

func parse(in *adapter.Source, out *adapter.Events) error {
	state := in.Cursor.State
	s := &session{
		out: out, id: state["id"], cwd: state["cwd"], waiting: in.Cursor.Open,
		turns: turns.Parse(state["turns"]), recent: strings.Split(state["recent"], " "),
	}
	if s.id != "" {
		out.Add(adapter.Event{Type: adapter.TrajectoryEvent, ID: s.id})
	}
	for record := range in.Records() {
		if s.id == "" {
			s.open(record.Data, in.Path)
		}
		s.read(record)
	}
	out.SetCursor(adapter.Cursor{Open: s.waiting, State: map[string]string{
		"id": s.id, "cwd": s.cwd, "turns": s.turns.String(), "recent": strings.Join(s.recent, " "),
	}})
	return nil
}

// open starts the session at its first record, which is the header unless that is lost.
func (s *session) open(first adapter.Value, file string) {
	var header adapter.Value
	if first.Get("type").Text() == "session" {
		header = first
	}
	s.id, s.cwd = cmp.Or(header.Get("id").String(), idInName(file), "session"), header.Get("cwd").String()
	s.out.Add(adapter.Event{
		Type: adapter.TrajectoryEvent, ID: s.id, Time: first.Get("timestamp").String(), Cwd: s.cwd,
		Parent: idInName(header.Get("parentSession").String()),
	})
}

// idInName returns the id in the path of a log, which is named TIME_ID.jsonl.
func idInName(file string) string {
	_, name := path.Split(strings.ReplaceAll(file, `\`, "/"))
	name = strings.TrimSuffix(name, ".jsonl")
	return name[strings.IndexByte(name, '_')+1:]
}

func (s *session) read(record adapter.Record) {
	entry := record.Data
	kind, id := entry.Get("type").String(), entry.Get("id").String()
	if kind == "session" {
		return
	}
	// The entries of the format's first version have no ids.
	base := adapter.Event{Trajectory: s.id, ID: cmp.Or(id, "line-"+strconv.Itoa(record.Line)), Time: entry.Get("timestamp").String()}
	if id != "" {
		s.follow(base, entry.Get("parentId").String())
	}
	switch kind {
	case "message":
		s.message(base, entry.Get("message"))
	case "usage", "compaction", "branch_summary":
		s.usage(base, entry.Get("usage"))
	case "custom_message":
		if _, brief, given := hint.Cut(entry.Get("content").Text()); given {
			base.Type = adapter.SkillEvent
			s.out.Add(hint.Fill(base, brief))
		}
	case "model_change", "thinking_level_change", "context_edit", "custom", "label", "session_info":
	default:
		s.out.Skip(`unknown entry type "` + kind + `"`)
	}
	const remembered = 16
	s.recent = append(s.recent[max(0, len(s.recent)-remembered+1):], base.ID)
}

// follow notes a rewind if an entry's parent is not the entry before it. The first entry's parent is "".
func (s *session) follow(e adapter.Event, parent string) {
	if parent == s.recent[len(s.recent)-1] {
		return
	}
	if e.Follows = s.turns.Rewind(s.turns.Since(parent), s.id); e.Follows != "" {
		e.Type, e.ID = adapter.InterruptEvent, e.ID+"-rewind"
		s.out.Add(e)
		s.recent = []string{parent}
	}
}
