// Package cursor reads Cursor's agent transcripts and installs skills for it.
//
// A transcript is JSON lines or, in older versions, text. Both hold what was
// said and which tools were called, but nothing that a tool returned, and
// neither names the folder that the agent ran in.
//
// Checked against one transcript in JSON lines, and against the code that
// writes both forms in Cursor's SDK 1.5.3.
package cursor

import (
	_ "embed"
	"errors"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

// Adapter returns the adapter for Cursor.
func Adapter() adapter.Adapter {
	return adapter.Adapter{Manifest: manifest, Parse: parse, Emit: adapter.LinkSkills}
}

func parse(in *adapter.Source, out *adapter.Events) error {
	t := newTranscript(in, out)
	switch in.Format {
	case "lines":
		for r := range in.Records() {
			t.record(r.Data)
		}
		out.SetCursor(t.cursor())
	case "text":
		t.readText(in)
	default:
		return errors.New(`unknown format "` + in.Format + `"`)
	}
	return nil
}

func (t *transcript) record(r adapter.Value) {
	content := r.Get("message", "content")
	switch role, kind := r.Get("role").Text(), r.Get("type").String(); {
	case role == "user":
		t.user(escaped.Content(content))
	case role == "assistant":
		t.reply(escaped.Content(content))
		for _, block := range content.Items() {
			if block.Get("type").Text() == "tool_use" {
				t.call(block.Get("name").String(), block.Get("input"))
			}
		}
	case kind == "turn_ended":
		if r.Get("status").Text() == "aborted" || escaped.HasPrefix(r.Get("error").Text(), userAborted) {
			t.interrupt()
		}
	case role != "tool" && kind != "metadata":
		t.out.Skip(`record of unknown type "` + kind + `"`)
	}
}
