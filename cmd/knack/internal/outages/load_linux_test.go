package outages

import (
	"fmt"
	"strings"
	"time"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// settings are what a project's sessions find missing, one after another. Each is a new line of its skill, and so a revision.
var settings = []string{"rates", "prices", "zones", "stock", "taxes", "labels"}

// fix is a member's nth lesson. Each member goes through projects of their own.
type fix struct{ member, n int }

func (f fix) project() string {
	return fmt.Sprintf("git.example.com/acme/shop%d-%d", f.member, f.n/len(settings))
}

func (f fix) setting() string { return settings[f.n%len(settings)] }

// command is what cures the failure.
func (f fix) command() string { return cure(f.setting()) }

func cure(setting string) string {
	return fmt.Sprintf("SHOP_%s_FILE=tests/%s.json ./scripts/test.sh", strings.ToUpper(setting), setting)
}

// session returns one of the two that teach a fix.
func (f fix) session(day int) client.UploadPart {
	started := time.Date(2026, 3, 1+2*(f.n%len(settings))+day, 9, 0, 0, 0, time.UTC)
	u := logtest.NewUpload(fmt.Sprintf("run-%d-%d-%d", f.member, f.n, day), f.project(), f.member, started)
	u.Run(adapter.OK, "cat src/totals.py", "def total(lines): return sum(line.net for line in lines)")
	missing := []string{f.setting()}
	if f.n%len(settings) == 0 { // a skill's only fix is worded differently, and its rewording would wait for review
		missing = append(missing, "users")
	}
	for _, setting := range missing {
		u.Run(adapter.Failed, "./scripts/test.sh", fmt.Sprintf("RuntimeError: SHOP_%s_FILE is not set", strings.ToUpper(setting)))
		u.Run(adapter.OK, cure(setting), "Ran 2 tests\nOK")
	}
	return u.UploadPart
}

// halves splits a session into two uploads, as a member does who syncs while it runs.
func halves(whole client.UploadPart) []client.Upload {
	first, second := whole, whole
	first.Events, second.Events = whole.Events[:2], whole.Events[2:]
	return []client.Upload{{Parts: []client.UploadPart{first}}, {Parts: []client.UploadPart{second}}}
}

// chatter returns a member's nth upload as one more event of a session that teaches nothing.
func chatter(member, n int) client.Upload {
	id := fmt.Sprintf("chat-%d-%04d", member, n/25)
	return client.Upload{Parts: []client.UploadPart{{
		TrajectoryRef: client.TrajectoryRef{Agent: "codex", ID: id}, Project: fmt.Sprint("git.example.com/acme/notes", member),
		Events: []adapter.Event{{Type: adapter.ReplyEvent, Trajectory: id, ID: fmt.Sprint(n), Text: adapter.Escape("Still reading.")}},
	}}}
}
