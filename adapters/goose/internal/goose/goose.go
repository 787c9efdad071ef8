// Package goose reads Goose's sessions and installs skills for it.
//
// A session is a header and a list of messages. They are stored in three ways:
// as rows of a SQLite database, as the document that "goose session export
// --format json" writes, and as the JSON lines that came before the database.
//
// Checked against the database and an export of Goose 1.52.0, and a database of
// 1.45. The JSON lines, the older tools, "!" commands and "goose term" are known
// only from Goose's source.
package goose

import (
	_ "embed"
	"errors"
	"path"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

// Adapter returns the adapter for Goose.
func Adapter() adapter.Adapter {
	return adapter.Adapter{Manifest: manifest, Parse: parse, Emit: adapter.LinkSkills}
}

func parse(in *adapter.Source, out *adapter.Events) error {
	s := resume(in.Cursor, out)
	switch in.Format {
	case "database":
		s.readRows(in)
	case "export":
		s.readExport(in)
	case "lines":
		s.resumes = true
		s.readLines(in)
		out.SetCursor(s.cursor())
	default:
		return errors.New(`unknown format "` + in.Format + `"`)
	}
	return nil
}

func (s *session) readRows(in *adapter.Source) {
	for r := range in.Records() {
		if row := r.Data; r.Name == "sessions" {
			s.begin(row.Get("id").String(), row, row.Get("model_config_json"))
		} else {
			s.add(message{
				id: row.Get("message_id").String(), role: row.Get("role").String(), time: stamp(row.Get("created_timestamp")),
				content: row.Get("content_json"), metadata: row.Get("metadata_json"),
			})
		}
	}
}

func (s *session) readExport(in *adapter.Source) {
	for r := range in.Records() {
		s.begin(r.Data.Get("id").String(), r.Data, r.Data.Get("model_config"))
		for _, m := range r.Data.Get("conversation").Items() {
			s.add(decodeMessage(m))
		}
	}
}

// readLines names the session after its file, as Goose does when it moves one to the database.
func (s *session) readLines(in *adapter.Source) {
	name, _, _ := strings.Cut(path.Base(in.Path), ".jsonl")
	for r := range in.Records() {
		if s.id == "" {
			// If the header is lost, this is a message and says nothing of the session.
			s.begin(name, r.Data, adapter.Value{})
		}
		if !r.Data.Get("message_count").Exists() {
			s.add(decodeMessage(r.Data))
		}
	}
}
