package store

import (
	"strings"
	"sync"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/kv"
)

// Moment is a logical time in an open store, which advances with writes. The zero Moment is before every record.
type Moment uint64

// journal notes, in memory, when each trajectory's record, atoms or vectors were last written.
type journal struct {
	kv.DB
	mu      sync.Mutex
	now     Moment
	touched map[string]Moment
	// mirrors are told of each key that is written.
	mirrors []func(key string)
}

func newJournal(db kv.DB) *journal {
	return &journal{DB: db, now: 1, touched: map[string]Moment{}}
}

func (j *journal) Write(changes ...kv.Change) error {
	err := j.DB.Write(endingGeneration(changes)...)
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range changes {
		for _, written := range j.mirrors {
			written(c.Key)
		}
		if table, key, _ := strings.Cut(c.Key, "/"); table == "trajectory" || table == "atoms" || table == "vectors" {
			j.now++
			j.touched[key] = j.now
		}
	}
	return err
}

// Now returns a moment that stays the same until a trajectory is touched.
func (s *Store) Now() Moment {
	s.journal.mu.Lock()
	defer s.journal.mu.Unlock()
	return s.journal.now
}

// Touched lists the trajectories whose events, atoms or vectors may have changed
// since a moment, forgotten ones included, and returns the moment to ask with next.
func (s *Store) Touched(since Moment) (refs []domain.Ref, now Moment, err error) {
	add := func(key string) { refs = append(refs, domain.RefOf(key)) }
	s.journal.mu.Lock()
	if now = s.journal.now; since != 0 && since != now {
		for key, at := range s.journal.touched {
			if at > since {
				add(key)
			}
		}
	}
	s.journal.mu.Unlock()
	if since == 0 {
		err = s.db.Scan(s.trajectories.prefix, func(key string, _ []byte) error {
			add(key[len(s.trajectories.prefix):])
			return nil
		})
	}
	return refs, now, err
}

// Written returns when a trajectory was last written, or zero if that was before the store was opened.
func (s *Store) Written(ref domain.Ref) Moment {
	s.journal.mu.Lock()
	defer s.journal.mu.Unlock()
	return s.journal.touched[ref.Key()]
}
