package store

import (
	"errors"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/chunk"
	"github.com/knack/knack/core/internal/store/kv"
	"github.com/knack/knack/core/internal/store/reread"
)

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
			record.Logs = map[string]reread.Span{}
		}
		record.Revision, record.Logs[header.Source] = revision, record.Logs[header.Source].With(events)
		if revised || record.Earlier.MayYieldTo(events) {
			before, err := s.Events(record.Ref)
			if err == nil || (revised && errors.Is(err, ErrDamagedEvents)) {
				changes := record.dropChunks()
				return append(changes, record.addChunks(record.Supersede(before, events, revised))...), nil
			} else if !errors.Is(err, ErrDamagedEvents) {
				return nil, err
			}
		}
		record.Next++
		return []kv.Change{{Key: chunkKey(header.Ref, record.Next-1), Value: encoded}}, nil
	})
}
