package opencode

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/hint"
	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

// noOutput is what OpenCode records for a command that printed nothing.
const noOutput = "(no output)"

func (w *writer) command(m *message, c call) {
	// The plugin notes the brief here, since OpenCode stores no system prompt.
	if _, brief, given := hint.Cut(c.metadata.Get("knack").Text()); given {
		w.out.Add(hint.Fill(w.event(adapter.SkillEvent, m, c.id+"-brief", c.start), brief))
	}
	output, text, hinted := hint.Cut(c.output)
	if hinted {
		c.output = adapter.Text(strings.TrimSuffix(string(output), `\n\n`)) // as the plugin joins them
	}
	e := w.event(adapter.CommandEvent, m, c.id, c.start)
	e.Command, e.Description, e.By = c.input.Get("command").Text(), c.input.Get("description").Text(), w.actor
	e.Cwd = w.resolve(m, c.input.Get("workdir").String())
	e.Output, e.Status = c.output, c.status()
	if e.Status == adapter.OK {
		e.Status, e.Exit = c.outcome()
		e.DurationMS = c.end - c.start
	}
	if e.Output == noOutput {
		e.Output = ""
	}
	w.out.Add(e)
	if hinted {
		w.out.Add(hint.Fill(w.event(adapter.SkillEvent, m, c.id+"-hint", c.end), text))
	}
}

// outcome says how the command of a completed call ended. One that was killed
// has no exit code: version 1 puts a note after its output, and version 2 says
// why in the metadata. In version 1 the person's own commands never have a code.
func (c call) outcome() (adapter.Status, *int) {
	if c.metadata.Get("timeout").Bool() {
		return adapter.Failed, nil
	}
	if exit := c.metadata.Get("exit"); exit.Exists() {
		if code := int(exit.Int()); code != 0 {
			return adapter.Failed, &code
		}
		return adapter.OK, new(0)
	}
	// The note's tag has been metadata, bash_metadata and shell_metadata.
	_, note, _ := strings.Cut(string(c.output), `metadata>\n`)
	switch {
	case strings.Contains(note, "User aborted the command"), c.metadata.Get("state").Text() == "cancelled":
		return adapter.Interrupted, nil
	case strings.Contains(note, "terminated command after exceeding timeout"), c.metadata.Get("signal").Exists():
		return adapter.Failed, nil
	default:
		return adapter.Unknown, nil
	}
}

// resolve makes a path absolute, if the folder that the message ran in is known.
func (w *writer) resolve(m *message, name string) string {
	return toolcall.Resolve(cmp.Or(m.info.Get("path", "cwd").String(), w.directory), name)
}
