package store

import (
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/chunk"
	"github.com/knack/knack/core/internal/store/kv"
)

// Reading describes the read of a log that produced some events.
type Reading struct {
	// Revision is that of the adapter.
	Revision string
	// Gone reports whether a log no longer exists.
	Gone func(path string) bool
}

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

// AppendRead is [Store.Append] for events from the log at header.Source. They replace any events that another revision of the
// adapter read, since the IDs may differ. Old events stay only if the log that held them is gone.
func (s *Store) AppendRead(header domain.Header, events []domain.Event, r Reading) (created bool, err error) {
	if len(events) == 0 {
		return s.Append(header, nil)
	}
	return s.appendChunk(header, chunk.Encode(events), func(record *stored) (changes []kv.Change, err error) {
		if record.Revision != "" && record.Revision != r.Revision {
			if changes, err = s.supersede(record, span{}.with(events), r.Gone); err != nil {
				return nil, err
			}
		}
		if record.Logs == nil {
			record.Logs = map[string]span{}
		}
		record.Revision, record.Logs[header.Source] = r.Revision, record.Logs[header.Source].with(events)
		return changes, nil
	})
}

// supersede drops the events that can be read again. A missing log counts as moved, not deleted, if another log covers the same
// time.
func (s *Store) supersede(record *stored, fresh span, gone func(string) bool) ([]kv.Change, error) {
	readable := []span{fresh}
	for path, covered := range record.Logs {
		if !gone(path) {
			readable = append(readable, covered)
			delete(record.Logs, path)
		}
	}
	maps.DeleteFunc(record.Logs, func(_ string, covered span) bool { return slices.ContainsFunc(readable, covered.overlaps) })
	changes := record.dropChunks()
	if len(record.Logs) == 0 {
		return changes, nil
	}
	events, err := s.Events(record.Ref)
	if err != nil {
		return nil, err
	}
	lost := slices.Collect(maps.Values(record.Logs))
	events = slices.DeleteFunc(events, func(e domain.Event) bool { return !slices.ContainsFunc(lost, span{e.Time, e.Time}.overlaps) })
	return append(changes, record.addChunks(events)...), nil
}
