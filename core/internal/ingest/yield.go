package ingest

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/ingest/frame"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
)

// tally counts the yield of one reading of a log.
type tally store.Yield

func (t *tally) records(records frame.Records) frame.Records {
	return func(yield func(plugins.Record, error) bool) {
		records(func(record plugins.Record, err error) bool {
			t.Records++
			return yield(record, err)
		})
	}
}

func (t *tally) events(sink func(adapter.Event) error) func(adapter.Event) error {
	return func(e adapter.Event) error {
		switch e.Type {
		case adapter.CommandEvent:
			t.Work, t.Commands = t.Work+1, t.Commands+1
		case adapter.ToolEvent:
			if t.Work++; isShellLike(e) {
				t.ShellLike++
			}
		case adapter.PromptEvent, adapter.ReplyEvent, adapter.EditEvent:
			t.Work++
		}
		return sink(e)
	}
}

var shellWords = []string{"bash", "shell", "powershell", "pwsh", "terminal", "sh", "zsh", "command", "cmd"}

// isShellLike reports whether a tool call looks like a shell command that its adapter did not recognise. It does if the tool is
// named after a shell, or is given a command line. Tools that a person added through MCP do not count.
func isShellLike(e adapter.Event) bool {
	name := strings.ToLower(e.Name)
	if strings.Contains(name, "mcp") || strings.Contains(name, "__") {
		return false
	}
	if slices.Contains(shellWords, strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name, "run_"), "exec_"), "_command")) {
		return true
	}
	if !strings.Contains(string(e.Input), "command") && !strings.Contains(string(e.Input), "cmd") {
		return false
	}
	input := adapter.Scan(e.Input.String())
	line := cmp.Or(input.Get("command").String(), input.Get("cmd").String())
	// One word is a tool's own action, such as "view", and a slash starts a command of the agent's.
	return strings.Contains(line, " ") && !strings.HasPrefix(line, "/")
}

// addTo returns the log's yield, given that before this reading. Restarted says that the log was read from its start.
func (t *tally) addTo(before store.Yield, framing adapter.Framing, restarted bool, d damage) store.Yield {
	// A database holds all of an agent's sessions for good, so its old counts must give way to new ones.
	const enough = 200
	now := store.Yield(*t)
	for cause, places := range d.places {
		if cause == frame.ErrUnknownTable.Error() {
			now.UnknownTable = places[0]
		}
		damaged := len(places) + d.unnamed[cause]
		now.Records, now.Unknown = now.Records+damaged, now.Unknown+damaged
	}
	for _, n := range d.skipped {
		now.Unknown += max(0, n)
	}
	if framing == adapter.Document { // it is one record with many parts
		now.Records = now.Unknown + now.Work
	}
	now.Records = max(now.Records, now.Unknown, t.Records)
	switch {
	case framing != adapter.SQLite && restarted:
		return now
	case framing == adapter.SQLite && now.Records > 0 && before.Records > enough:
		scaled := func(n int) int { return n * enough / before.Records }
		before = store.Yield{Records: enough, Unknown: scaled(before.Unknown), Work: scaled(before.Work), Commands: scaled(before.Commands), ShellLike: scaled(before.ShellLike)}
	}
	return store.Yield{
		Records: before.Records + now.Records, Unknown: before.Unknown + now.Unknown, ShellLike: before.ShellLike + now.ShellLike,
		Work: before.Work + now.Work, Commands: before.Commands + now.Commands, HookExit: now.HookExit, UnknownTable: now.UnknownTable,
	}
}

// Agent returns the agent at whose own location the log was found.
func (l Log) Agent() string { return l.formats[0].adapter.Manifest.Name }

// IsDatabase reports whether the log was found where its agent keeps a database.
func (l Log) IsDatabase() bool { return l.formats[0].Framing == adapter.SQLite }

// Stat returns the log's size and when it last changed, or zeros if it is gone. It does not look inside a folder.
func (l Log) Stat() (size int64, changed time.Time) {
	info, err := os.Stat(l.Path)
	if err != nil {
		return 0, time.Time{}
	}
	if changed = info.ModTime(); l.IsDatabase() {
		_, changed, _ = l.formats[0].Look(l.Path) // its newest rows may be in a file beside it
	}
	return info.Size(), changed
}
