package store

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/chunk"
	"github.com/knack/knack/core/internal/store/kv"
	"github.com/knack/knack/sdk/adapter"
)

// span is the time that some events cover. It is zero if none has a time.
type span struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}

func (s span) with(events []domain.Event) span {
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

func (s span) overlaps(other span) bool {
	return !s.From.IsZero() && !other.From.IsZero() && !s.From.After(other.To) && !other.From.After(s.To)
}

// earlier names a trajectory's events that another revision of the adapter read, and that nothing has replaced yet.
type earlier struct {
	IDs map[string]bool `json:"ids,omitempty"`
	// Until is the time of the last of them.
	Until time.Time `json:"until,omitzero"`
}

// AppendRead is [Store.Append] for events that a revision of an adapter read from the log at header.Source.
// They replace another revision's events of the same time, whose IDs may differ. Events that no log holds any longer stay.
func (s *Store) AppendRead(header domain.Header, events []domain.Event, revision string) (created bool, err error) {
	if len(events) == 0 {
		return s.Append(header, nil)
	}
	encoded := chunk.Encode(events)
	return s.appendChunk(header, nil, func(record *stored) ([]kv.Change, error) {
		revised := record.Revision != "" && record.Revision != revision
		if record.Logs == nil || revised {
			record.Logs = map[string]span{}
		}
		record.Revision, record.Logs[header.Source] = revision, record.Logs[header.Source].with(events)
		if revised || record.Earlier.mayYieldTo(events) {
			before, err := s.Events(record.Ref)
			if err == nil || (revised && errors.Is(err, ErrDamagedEvents)) {
				changes := record.dropChunks()
				return append(changes, record.addChunks(record.supersede(before, events, revised))...), nil
			} else if !errors.Is(err, ErrDamagedEvents) {
				return nil, err
			}
		}
		record.Next++
		return []kv.Change{{Key: chunkKey(header.Ref, record.Next-1), Value: encoded}}, nil
	})
}

func (e earlier) mayYieldTo(fresh []domain.Event) bool {
	return len(e.IDs) > 0 && slices.ContainsFunc(fresh, func(f domain.Event) bool {
		return e.IDs[f.ID] || (!f.Time.IsZero() && !f.Time.After(e.Until))
	})
}

// dated is an event with its time or, if it has none, that of the event before it.
type dated struct {
	domain.Event
	at time.Time
}

// supersede returns the stored and the fresh events in order, less the earlier ones that are replaced.
// Revised says that all the stored events are earlier ones.
func (r *stored) supersede(before, fresh []domain.Event, revised bool) (all []domain.Event) {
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
	r.Earlier = earlier{IDs: map[string]bool{}}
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
		r.Earlier = earlier{}
	}
	return append(all, current...)
}

// cutFrom returns the old events that the logs no longer hold: those outside the time that the logs cover, and whole
// turns that are missing within it. Any other that is missing there is taken for one that the new adapter leaves out.
func cutFrom(old []dated, current []domain.Event, covered []span) (kept []dated) {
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
			if isTurn || !slices.ContainsFunc(covered, span{e.at, e.at}.overlaps) {
				kept = append(kept, e)
			}
		}
		old = old[min(end+1, len(old)):]
	}
	return kept
}
