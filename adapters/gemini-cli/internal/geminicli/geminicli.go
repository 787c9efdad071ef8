// Package geminicli reads Gemini CLI's sessions.
//
// A session was once one JSON document. It is now a journal of JSON lines: a
// header, then each message again whenever it changes, and notes on what the
// model no longer sees. A document that is on one line is taken for a journal,
// so the manifest asks for its fields in both formats.
package geminicli

import (
	_ "embed"

	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

// Adapter returns the adapter.
func Adapter() adapter.Adapter {
	return adapter.Adapter{Manifest: manifest, Parse: parse, Emit: adapter.LinkSkills}
}

func parse(in *adapter.Source, out *adapter.Events) error {
	s := resume(in, out)
	for record := range in.Records() {
		s.read(record.Data)
	}
	out.SetCursor(s.cursor())
	return nil
}

func (s *session) read(record adapter.Value) {
	switch {
	case record.Get("sessionId").Text() != "":
		s.header(record)
		for _, m := range record.Get("messages").Items() {
			s.message(m)
		}
	case record.Get("$set").Exists():
		s.set(record.Get("$set"))
	case record.Get("$rewindTo").Exists():
		s.rewind(record.Get("$rewindTo").String())
		s.replaying = false
	case record.Get("$patch").Exists():
		// This shortens or drops messages for the model. What they told of still happened.
		s.replaying = false
	default:
		s.message(record)
	}
}

// rewind reads a note that the person went back to before the message with this id.
func (s *session) rewind(id string) {
	if follows := s.turns.Rewind(s.turns.Since(id), s.id); follows != "" {
		s.out.Add(adapter.Event{Type: adapter.InterruptEvent, Trajectory: s.id, ID: id + "-rewind", Follows: follows})
	}
}

// set reads a change to the header. One with messages did the work of a patch in earlier versions.
func (s *session) set(change adapter.Value) {
	s.setFolder(first(change.Get("directories")).String())
	if messages := change.Get("messages"); messages.Exists() {
		s.setFolder(workspace(first(first(messages).Get("content")).Get("text").Text()))
		s.replaying = false
	}
}

func first(array adapter.Value) adapter.Value {
	for _, item := range array.Items() {
		return item
	}
	return adapter.Value{}
}
