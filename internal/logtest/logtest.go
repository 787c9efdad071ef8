// Package logtest makes up agents' logs and checkouts, for tests and the demo.
package logtest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// Session is a made-up run of an agent.
type Session struct {
	ID, Cwd string
	// Remote is left out of the logs of agents that do not record it.
	Remote string
	// Day counts the days from the first session of a test, and Hour the hours into that day's work.
	Day, Hour int
	// Start, if set, takes the place of Day and Hour.
	Start time.Time
	// Model is the one that replied, and Offered the skills that were listed to it. Both may be empty.
	Model   string
	Offered []string
	// ForkOf, if set, is the session whose history this one starts with.
	ForkOf *Session
	// SubagentOf, if set, is the ID of the session that spawned this one.
	SubagentOf string
	// Headless says that a program started the agent, with no terminal.
	Headless bool
	// Script has a line for each step, which starts with a mark after any tabs:
	//
	//	> TEXT         a prompt
	//	< TEXT         a reply
	//	$ COMMAND      a command that passes; " ## TEXT" after it is its description
	//	! COMMAND      one that exits 1; "!101" exits 101
	//	$^ COMMAND     one that was approved to run outside the sandbox; also "!^"
	//	@edit PATH     an edit
	//	@read PATH     a file that was read
	//	@fetch URL     a page that was fetched
	//	@tool NAME     a call of another tool
	//	@skill NAME    a skill of knack's that was loaded; a side and a commit may follow
	//	@rewind N      the person takes back their last N turns
	//
	// A step takes ten seconds. A command's line may end in how long it ran, as " ~1m30s".
	// Other lines are the body of the step above: more text, output, a diff or
	// content. A backslash that starts one is dropped, so that it can hide a mark.
	Script string
}

func (s Session) start() time.Time {
	if !s.Start.IsZero() {
		return s.Start.UTC()
	}
	return time.Date(2026, time.March, 1+s.Day, 10+s.Hour, 0, 0, 0, time.UTC)
}

// Checkout makes dir look like a git checkout, without git. Remote may be empty.
func Checkout(dir, remote string) error {
	config := ""
	if remote != "" {
		config = "[remote \"origin\"]\n\turl = " + remote + "\n"
	}
	if err := write(filepath.Join(dir, ".git", "config"), []byte(config)); err != nil {
		return err
	}
	return write(filepath.Join(dir, ".git", "HEAD"), []byte("ref: refs/heads/main\n"))
}

type object = map[string]any

func writeLines(path string, records []object) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false) // as the agents write it
	for _, record := range records {
		if err := encoder.Encode(record); err != nil {
			return err
		}
	}
	return write(path, lines.Bytes())
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
