// Package drift notices that an agent's logs are no longer what its adapter knows.
package drift

import (
	"fmt"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/store"
)

// Newest is how many of an agent's logs are judged. Older ones were written before any change of format.
const Newest = 10

const upgrade = "upgrade knack; if it is the newest, report this with the agent's version"

// Log is what is known of one log.
type Log struct {
	store.Yield
	store.Skipped
	Path     string
	Changed  time.Time
	Database bool
}

// Sign is something that is wrong, and what to do about it.
type Sign struct {
	Cause, Hint string
}

// Unreadable reports a database that cannot be read, or that none of the logs can. The logs are the newest first.
func Unreadable(logs []Log) (Sign, bool) {
	at := slices.IndexFunc(logs, func(l Log) bool { return l.Database && l.Fault != "" })
	if at < 0 && len(logs) > 0 && !slices.ContainsFunc(logs, func(l Log) bool { return l.Fault == "" }) {
		at = 0
	}
	if at < 0 {
		return Sign{}, false
	}
	return Sign{
		Cause: fmt.Sprintf("no session is read from %s: %s", logs[at].Path, logs[at].Fault),
		Hint:  "`knack learn` tries it again, and names each log that it cannot read",
	}, true
}

// InFormat reports logs that give no session, of whose records many are unknown, or whose commands are not recognised.
// The logs are the newest first.
func InFormat(logs []Log) (Sign, bool) {
	logs = slices.DeleteFunc(slices.Clone(logs), func(l Log) bool { return l.Records == 0 || l.Fault != "" })
	if len(logs) == 0 {
		return Sign{}, false
	}
	if i := slices.IndexFunc(logs, func(l Log) bool { return l.UnknownTable != "" }); i >= 0 {
		return Sign{fmt.Sprintf("the schema of %s is unknown: its table %q has sessions that are not read", logs[i].Path, logs[i].UnknownTable), upgrade}, true
	}
	if logs[0].Database { // the others are from before the agent had one
		logs = logs[:1]
	}
	if barren := barrenLogs(logs); len(barren) > 0 {
		cause := "its newest logs give no session, as in " + barren[0].Path
		if len(barren[0].Damage) > 0 {
			cause += ": " + barren[0].Damage[0]
		}
		return Sign{cause, "its format may have changed, so " + upgrade}, true
	}
	// A change shows first in the very newest logs, where the older ones would hide it.
	const fewest, oneIn = 5, 10
	records, unknown := 0, 0
	for i, l := range logs {
		if records, unknown = records+l.Records, unknown+l.Unknown; unknown < fewest || unknown*oneIn < records {
			continue
		}
		worst := slices.MaxFunc(logs[:i+1], func(a, b Log) int { return a.Unknown - b.Unknown })
		cause := fmt.Sprintf("%d of the %d newest records in its logs are unknown, as in %s", unknown, records, worst.Path)
		if len(worst.Damage) > 0 {
			cause += ": " + worst.Damage[0]
		}
		return Sign{cause, "lessons may be missed, so " + upgrade}, true
	}
	return inCommands(logs)
}

// inCommands reports that the newest logs have several calls that look like shell commands, and hardly any that were read as one.
func inCommands(logs []Log) (Sign, bool) {
	const fewest, times = 5, 5 // a call often makes two events
	shellLike, commands := 0, 0
	for i, l := range logs {
		if shellLike, commands = shellLike+l.ShellLike, commands+l.Commands; shellLike >= fewest && shellLike > times*commands {
			worst := slices.MaxFunc(logs[:i+1], func(a, b Log) int { return a.ShellLike - b.ShellLike })
			cause := "its newest logs have tool calls that look like shell commands but are not read as such, as in " + worst.Path
			return Sign{cause, "lessons may be missed, so " + upgrade}, true
		}
	}
	return Sign{}, false
}

// barrenLogs returns the logs that show that sessions are being missed. An agent that is started and left at once writes a
// short log with no work in it. So while older logs have work, it takes several long ones with none.
func barrenLogs(logs []Log) []Log {
	const long, several = 10, 3
	worked := slices.IndexFunc(logs, func(l Log) bool { return l.Work > 0 })
	if worked < 0 {
		if slices.ContainsFunc(logs, func(l Log) bool { return l.Records >= several || l.Unknown > 0 }) || len(logs) >= several {
			return logs
		}
		return nil
	}
	since := slices.DeleteFunc(slices.Clone(logs[:worked]), func(l Log) bool { return l.Records < long })
	if len(since) < several {
		return nil
	}
	return since
}

// InHook reports that knack's hook failed after the latest command in the logs, which are the newest first.
func InHook(logs []Log) (Sign, bool) {
	const timedOut, notExecutable, notFound = -1, 126, 127
	at := slices.IndexFunc(logs, func(l Log) bool { return l.Commands > 0 })
	if at < 0 || logs[at].HookExit == 0 {
		return Sign{}, false
	}
	how := fmt.Sprintf("failed with exit code %d", logs[at].HookExit)
	switch logs[at].HookExit {
	case timedOut:
		how = "ran out of time"
	case notExecutable, notFound:
		how = "could not be started"
	}
	return Sign{
		Cause: fmt.Sprintf("knack's hook %s after its latest command, as %s shows", how, logs[at].Path),
		Hint:  "run `knack setup`, and restart the agent; this clears once it has run a command with no such failure",
	}, true
}
