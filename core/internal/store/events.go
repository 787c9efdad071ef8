package store

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/chunk"
	"github.com/knack/knack/core/internal/store/kv"
)

// Events are kept in chunks. Appending adds one, and a repeated ID is resolved on reading.

func chunkKey(ref domain.Ref, n int) string { return fmt.Sprintf("events/%s\x00%08x", ref.Key(), n) }

// dropChunks returns the changes that delete its events, and leaves it with none.
func (r *stored) dropChunks() []kv.Change {
	var changes []kv.Change
	for n := r.First; n < r.Next; n++ {
		changes = append(changes, kv.Change{Key: chunkKey(r.Ref, n)})
	}
	r.First = r.Next
	return changes
}

// addChunks returns the changes that add events, and updates the record to include the new chunks.
func (r *stored) addChunks(events []domain.Event) (changes []kv.Change) {
	const mostBytes = 32 << 20 // half of what Badger takes as one value
	for from, size, i := 0, 0, 0; i < len(events); i++ {
		if size += events[i].Size(); size >= mostBytes || i == len(events)-1 {
			changes = append(changes, kv.Change{Key: chunkKey(r.Ref, r.Next), Value: chunk.Encode(events[from : i+1])})
			r.Next, from, size = r.Next+1, i+1, 0
		}
	}
	return changes
}

// Append merges a header into its trajectory, adds events, and lists the
// trajectory as changed. It reports whether the trajectory is new.
func (s *Store) Append(header domain.Header, events []domain.Event) (created bool, err error) {
	return s.appendChunk(header, chunk.Encode(events), nil)
}

// appendChunk adds a chunk to a trajectory. If prepare is not nil, it may first alter the record, in the same write.
func (s *Store) appendChunk(header domain.Header, chunk []byte, prepare func(*stored) ([]kv.Change, error)) (created bool, err error) {
	s.updating.Lock()
	defer s.updating.Unlock()
	key := header.Key()
	record, existed, err := s.trajectories.Get(key)
	if err != nil {
		return false, err
	}
	var changes []kv.Change
	if prepare != nil {
		if changes, err = prepare(&record); err != nil {
			return false, err
		}
	}
	if record.Header = record.Merge(header); len(chunk) > 0 {
		changes = append(changes, kv.Change{Key: chunkKey(header.Ref, record.Next), Value: chunk})
		record.Next++
	}
	put, err := s.trajectories.put(key, record)
	if err != nil {
		return false, err
	}
	mark, err := s.changed.put(key, header.Ref)
	if err != nil {
		return false, err
	}
	if !existed && header.Member == "" {
		changes = append(changes, kv.Change{Key: s.Began.prefix + BeganReading, Value: []byte("true")})
	}
	return !existed, s.db.Write(append(changes, put, mark)...)
}

// Version returns a number that grows whenever a trajectory's events may have changed. It is zero if there are none.
func (s *Store) Version(ref domain.Ref) (int, error) {
	record, _, err := s.trajectories.Get(ref.Key())
	return record.Next, err
}

// Events returns all of a trajectory's events, copied history included.
func (s *Store) Events(ref domain.Ref) ([]domain.Event, error) {
	events, _, err := s.appended(ref)
	return domain.Latest(events), err
}

func (s *Store) appended(ref domain.Ref) (events []domain.Event, chunks int, _ error) {
	packed, err := s.chunks(ref)
	if err == nil && len(packed) > 0 {
		events, err = chunk.Decode(packed...)
	}
	if errors.Is(err, ErrDamagedEvents) {
		err = fmt.Errorf("%w; `knack check --repair` reads them again from what logs remain, and `knack restore` from a backup", err)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("read the stored events of %s: %w", ref.Key(), err)
	}
	return events, len(packed), nil
}

func (s *Store) chunks(ref domain.Ref) (packed [][]byte, err error) {
	err = s.db.Scan("events/"+ref.Key()+"\x00", func(_ string, chunk []byte) error {
		packed = append(packed, bytes.Clone(chunk))
		return nil
	})
	return packed, err
}

// Compact returns the same as [Store.Events]. It also rewrites the stored events if they lie in many chunks, or if many have
// been replaced, as when a log is read whole each time it grows. It must not run concurrently with an Append to the same
// trajectory.
func (s *Store) Compact(ref domain.Ref) ([]domain.Event, error) {
	// Deleting a trajectory is one transaction, which holds about 13,000 keys.
	const spareChunks = 64 // beyond one a megabyte
	events, chunks, err := s.appended(ref)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	appended := len(events)
	events = domain.Latest(events)
	if appended < 2*len(events) && chunks <= spareChunks+domain.SizeOf(events)>>20 {
		return events, nil
	}
	return events, s.replaceEvents(ref, events)
}

func (s *Store) replaceEvents(ref domain.Ref, events []domain.Event) error {
	s.updating.Lock()
	defer s.updating.Unlock()
	record, _, err := s.trajectories.Get(ref.Key())
	if err != nil {
		return err
	}
	changes := record.dropChunks()
	changes = append(changes, record.addChunks(events)...)
	put, err := s.trajectories.put(ref.Key(), record)
	if err != nil {
		return err
	}
	return s.db.Write(append(changes, put)...)
}

// ErrDamagedEvents is in the error of reading events that cannot be decoded.
var ErrDamagedEvents = chunk.ErrDamaged
