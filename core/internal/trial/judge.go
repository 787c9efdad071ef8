// Package trial judges how the sessions that loaded a skill went. It does no I/O.
package trial

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Uses returns each version of a skill that a root and its descendants loaded, once, without a verdict.
func Uses(family []domain.Run) []domain.Use {
	var uses []domain.Use
	seen, events := map[adapter.Marker]bool{}, 0
	for _, run := range family {
		events += len(run.Events)
	}
	for _, run := range family {
		for _, e := range run.Events {
			if marker := (adapter.Marker{Name: e.Name, Side: e.Side, SHA: e.SHA}); e.Type == adapter.SkillEvent && e.SHA != "" && !seen[marker] {
				seen[marker] = true
				use := domain.Use{Skill: e.Name, Side: e.Side, SHA: e.SHA, Time: e.Time, Agent: run.Agent, Model: run.Model, Events: events}
				if use.Time.IsZero() {
					use.Time = run.Started
				}
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// AfterLoad returns the events of a root and its descendants from the first load of a skill on. The skill cannot have affected
// earlier ones.
func AfterLoad(family []domain.Run) []domain.Event {
	var after []domain.Event
	for _, run := range family {
		for i, e := range run.Events {
			if e.Type == adapter.SkillEvent && e.SHA != "" {
				after = append(after, run.Events[i:]...)
				break
			}
		}
	}
	return after
}

var corrects = regexp.MustCompile(`(?i)^\W*(?:no\b[,.!]|nope|wrong|stop\b|undo|revert|don'?t|do not|(?:that|this|it)(?:'s| is| was)? (?:wrong|not|still|didn'?t|doesn'?t)|still\b|i said|why did you)`)

// Builtin judges with no model.
type Builtin struct{}

// Judge takes points off 10 for failures, retries, corrections, interrupts and a bad end.
func (Builtin) Judge(_ context.Context, events []domain.Event) (domain.Verdict, error) {
	var failures, retries, corrections, interrupts int
	badEnd := false
	failed := map[string]bool{}
	for _, e := range events {
		switch {
		case e.Type == adapter.CommandEvent && e.Status == adapter.Failed && failed[e.Command]:
			retries, badEnd = retries+1, true
		case e.Type == adapter.CommandEvent && e.Status == adapter.Failed:
			failed[e.Command], failures, badEnd = true, failures+1, true
		case e.Type == adapter.CommandEvent && e.Status == adapter.OK:
			badEnd = false
		case e.Type == adapter.InterruptEvent:
			interrupts, badEnd = interrupts+1, true
		case e.Type == adapter.PromptEvent && corrects.MatchString(e.Text):
			corrections++
		}
	}
	v := domain.Verdict{Score: 10}
	var reasons []string
	for _, fault := range []struct {
		name          string
		n, each, most int
	}{{"failures", failures, 1, 3}, {"retries", retries, 1, 2}, {"corrections", corrections, 2, 4}, {"interrupts", interrupts, 1, 2}} {
		if fault.n > 0 {
			v.Score -= min(fault.n*fault.each, fault.most)
			reasons = append(reasons, fmt.Sprintf("%s %d", fault.name, fault.n))
		}
	}
	if badEnd {
		v.Score, reasons = v.Score-3, append(reasons, "ended badly")
	}
	if v.Score, v.Reason = max(v.Score, 1), strings.Join(reasons, ", "); v.Reason == "" {
		v.Reason = "nothing went wrong"
	}
	return v, nil
}
