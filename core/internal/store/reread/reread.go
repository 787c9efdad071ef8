// Package reread decides which stored events give way when another revision of an adapter reads a session's logs again.
package reread

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Reading is what a session's record keeps about how it was read.
type Reading struct {
	// Revision is that of the adapter which read it, and Logs the time that each of its logs covers.
	Revision string          `json:"adapter_revision,omitempty"`
	Logs     map[string]Span `json:"logs,omitempty"`
	Earlier  Earlier         `json:"earlier,omitzero"`
}

// Span is the time that some events cover. It is zero if none has a time.
type Span struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}

// With returns the span that also covers some events.
func (s Span) With(events []domain.Event) Span {
	for _, e := range events {
		if !e.Time.IsZero() && (s.From.IsZero() || e.Time.Before(s.From)) {
			s.From = e.Time
		}
		if e.Time.After(s.To) {
			s.To = e.Time
		}
	}
	return s
}

func (s Span) overlaps(other Span) bool {
	return !s.From.IsZero() && !other.From.IsZero() && !s.From.After(other.To) && !other.From.After(s.To)
}

// Earlier names a trajectory's events that another revision of the adapter read, and that nothing has replaced yet.
type Earlier struct {
	IDs map[string]bool `json:"ids,omitempty"`
	// Until is the time of the last of them.
	Until time.Time `json:"until,omitzero"`
}

// MayYieldTo reports whether fresh events may replace any of the earlier ones.
func (e Earlier) MayYieldTo(fresh []domain.Event) bool {
	return len(e.IDs) > 0 && slices.ContainsFunc(fresh, func(f domain.Event) bool {
		return e.IDs[f.ID] || (!f.Time.IsZero() && !f.Time.After(e.Until))
	})
}

// dated is an event with its time or, if it has none, that of the event before it.
type dated struct {
	domain.Event
	at time.Time
}

// Supersede returns the stored and the fresh events in order, less the earlier ones that are replaced.
// Revised says that all the stored events are earlier ones.
func (r *Reading) Supersede(before, fresh []domain.Event, revised bool) (all []domain.Event) {
	var old []dated
	var current []domain.Event
	var at time.Time
	for _, e := range before {
		if at = cmp.Or(e.Time, at); revised || r.Earlier.IDs[e.ID] {
			old = append(old, dated{e, at})
		} else {
			current = append(current, e)
		}
	}
	current = domain.Latest(append(current, fresh...))
	r.Earlier = Earlier{IDs: map[string]bool{}}
	for _, kept := range cutFrom(old, current, slices.Collect(maps.Values(r.Logs))) {
		for len(current) > 0 && !current[0].Time.After(kept.at) {
			all, current = append(all, current[0]), current[1:]
		}
		all, r.Earlier.IDs[kept.ID] = append(all, kept.Event), true
		if kept.at.After(r.Earlier.Until) {
			r.Earlier.Until = kept.at
		}
	}
	if len(r.Earlier.IDs) == 0 {
		r.Earlier = Earlier{}
	}
	return append(all, current...)
}

// cutFrom returns the old events that the logs no longer hold: those outside the time that the logs cover, and whole
// turns that are missing within it. Any other that is missing there is taken for one that the new adapter leaves out.
func cutFrom(old []dated, current []domain.Event, covered []Span) (kept []dated) {
	ids, times := map[string]bool{}, map[int64]bool{}
	for _, e := range current {
		ids[e.ID], times[e.Time.UnixMilli()] = true, true
	}
	replaced := func(e dated) bool { return e.at.IsZero() || ids[e.ID] || times[e.at.UnixMilli()] }
	isPrompt := func(e dated) bool { return e.Type == adapter.PromptEvent }
	for len(old) > 0 {
		end := slices.IndexFunc(old, replaced)
		if end < 0 {
			end = len(old)
		}
		missing := old[:end]
		isTurn := slices.ContainsFunc(missing, isPrompt) && slices.ContainsFunc(missing, func(e dated) bool { return !isPrompt(e) })
		for _, e := range missing {
			if isTurn || !slices.ContainsFunc(covered, Span{e.at, e.at}.overlaps) {
				kept = append(kept, e)
			}
		}
		old = old[min(end+1, len(old)):]
	}
	return kept
}
