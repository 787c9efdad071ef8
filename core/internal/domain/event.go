// Package domain holds the types that the pipeline's stages share.
package domain

import (
	"strings"
	"time"

	"github.com/knack/knack/sdk/adapter"
)

// Event is an [adapter.Event] with its texts decoded and its time parsed.
type Event struct {
	Type adapter.EventType
	ID   string
	Time time.Time

	Text, Follows string

	Command, Description, Output, Cwd string
	Status                            adapter.Status
	Exit                              *int
	By                                adapter.Actor
	Duration                          time.Duration
	Escalated, PowerShell             bool

	Path, Diff string

	Name, Input, Side, SHA string
	Names                  []string

	Tokens adapter.Tokens
}

// Size returns roughly how many bytes the event takes to store.
func (e Event) Size() int {
	const overhead = 128
	return overhead + len(e.Text) + len(e.Command) + len(e.Output) + len(e.Input) + len(e.Diff)
}

// SizeOf returns the sum of the events' sizes.
func SizeOf(events []Event) (size int) {
	for i := range events {
		size += events[i].Size()
	}
	return size
}

// FromWire decodes an event. A time that cannot be read becomes no time.
func FromWire(e adapter.Event) Event {
	if e.Type == adapter.SkillEvent && e.SHA == "" {
		e.Text = "" // only knack's own skills are kept
	}
	return Event{
		Type: e.Type, ID: e.ID, Time: ParseTime(e.Time),
		Text: e.Text.String(), Follows: e.Follows,
		Command: e.Command.String(), Description: e.Description.String(), Output: e.Output.String(), Cwd: e.Cwd,
		Status: e.Status, Exit: e.Exit, By: e.By, Escalated: e.Escalated, PowerShell: e.PowerShell,
		Duration: time.Duration(e.DurationMS) * time.Millisecond,
		Path:     e.Path, Diff: e.Diff.String(),
		Name: e.Name, Input: e.Input.String(), Side: e.Side, SHA: e.SHA, Names: e.Names,
		Tokens: e.Tokens,
	}
}

// Wire encodes the event as one of the given trajectory.
func (e Event) Wire(trajectory string) adapter.Event {
	return adapter.Event{
		Type: e.Type, Trajectory: trajectory, ID: e.ID, Time: formatTime(e.Time),
		Text: adapter.Escape(e.Text), Follows: e.Follows,
		Command: adapter.Escape(e.Command), Description: adapter.Escape(e.Description),
		Output: adapter.Escape(e.Output), Cwd: e.Cwd,
		Status: e.Status, Exit: e.Exit, By: e.By, Escalated: e.Escalated, PowerShell: e.PowerShell,
		DurationMS: e.Duration.Milliseconds(),
		Path:       e.Path, Diff: adapter.Escape(e.Diff),
		Name: e.Name, Input: adapter.Escape(e.Input), Side: e.Side, SHA: e.SHA, Names: e.Names,
		Tokens: e.Tokens,
	}
}

// Latest removes repeated IDs from events, in place. Each ID keeps its last version, at the position of its first.
func Latest(events []Event) []Event {
	place := make(map[string]int, len(events))
	latest := events[:0]
	for i := range events {
		at, seen := place[events[i].ID]
		if !seen {
			at, place[events[i].ID], latest = len(latest), len(latest), latest[:len(latest)+1]
		}
		if at != i {
			latest[at] = events[i]
		}
	}
	return latest
}

// ParseTime reads an RFC 3339 time as UTC, also with a space for its T or no colon
// in its offset, and anything else as no time. So is one that is not [Plausible].
func ParseTime(s string) time.Time {
	if s == "" {
		return time.Time{}
	}
	s = strings.Replace(s, " ", "T", 1)
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, s); err == nil {
			return Plausible(t)
		}
	}
	return time.Time{}
}

// Plausible returns t in UTC, or no time if no session can have run then. JSON cannot hold a year past 9999,
// nor a count of nanoseconds one past 2262, so such a date would fail wherever it is stored or compared.
func Plausible(t time.Time) time.Time {
	if t = t.UTC(); t.Year() < 1970 || t.Year() >= 2200 {
		return time.Time{}
	}
	return t
}

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}
