package fix_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/distill/objection"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

type session []domain.Event

func passes(command, output string) domain.Event {
	return domain.Event{Type: adapter.CommandEvent, Command: command, Status: adapter.OK, Output: output}
}

func fails(command, output string) domain.Event {
	return domain.Event{Type: adapter.CommandEvent, Command: command, Status: adapter.Failed, Output: output}
}

func times(n int, events ...domain.Event) []session { return slices.Repeat([]session{events}, n) }

var firstDay = time.Date(2026, time.March, 1, 10, 0, 0, 0, time.UTC)

// daily returns a run of each session, a day apart.
func daily(sessions ...[]session) []domain.Run {
	var runs []domain.Run
	for day, events := range slices.Concat(sessions...) {
		var run domain.Run
		run.ID, run.Agent, run.Cwd, run.Started = fmt.Sprint("run", day), "codex", "/srv/harbour", firstDay.AddDate(0, 0, day)
		for i, e := range events {
			e.ID, e.Time = fmt.Sprint(i), run.Started.Add(time.Duration(i+1)*time.Second)
			run.Events = append(run.Events, e)
		}
		runs = append(runs, run)
	}
	return runs
}

func minerOf(runs []domain.Run) *fix.Miner {
	p := observe.New("harbour", runs, firstDay.AddDate(1, 0, 0))
	return fix.NewMiner(p, objection.Find(p))
}

func allowAll(domain.Lesson) bool { return true }

const noBerth = "error: no berth is listening"
