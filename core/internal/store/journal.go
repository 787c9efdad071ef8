package store

import (
	"cmp"
	"maps"
	"slices"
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
	// shared says that other processes write too. Their writes are noted when [Operations.Refresh] finds them.
	shared bool

	mu  sync.Mutex
	now Moment
	// unknown is the last moment at which any trajectory may have changed.
	unknown Moment
	touched map[string]Moment
	// log lists the writes in order. It may hold earlier ones than those in touched.
	log []touch
	// mirrors are told of each write.
	mirrors []func(keys []string, all bool)
}

type touch struct {
	key string
	at  Moment
}

func newJournal(db kv.DB) *journal {
	return &journal{DB: db, now: 1, touched: map[string]Moment{}}
}

func (j *journal) Write(changes ...kv.Change) error {
	keys := make([]string, len(changes))
	for i, c := range changes {
		keys[i] = c.Key
	}
	defer j.note(keys, false)
	if j.shared {
		return j.DB.Write(changes...)
	}
	return j.DB.Write(endingGeneration(changes)...)
}

// note records that some keys were written, or with all that any may have been.
func (j *journal) note(keys []string, all bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, written := range j.mirrors {
		written(keys, all)
	}
	if all {
		j.now++
		j.unknown = j.now
	}
	for _, key := range keys {
		if table, key, _ := strings.Cut(key, "/"); table == "trajectory" || table == "atoms" || table == "vectors" {
			j.now++
			j.touched[key], j.log = j.now, append(j.log, touch{key, j.now})
		}
	}
	if len(j.log) > 2*len(j.touched) {
		j.log = slices.DeleteFunc(j.log, func(t touch) bool { return j.touched[t.key] != t.at })
	}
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
	keys, now, known := s.journal.since(since)
	if !known {
		if keys, err = s.trajectories.Keys(); s.journal.shared {
			if ever := s.journal.everListed(keys); since != 0 {
				keys = ever
			}
		}
	}
	for _, key := range keys {
		refs = append(refs, domain.RefOf(key))
	}
	return refs, now, err
}

// since returns the keys of the trajectories that were touched after a moment, if the journal knows them.
func (j *journal) since(moment Moment) (keys []string, now Moment, known bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if moment == 0 || moment < j.unknown {
		return nil, j.now, false
	}
	first, _ := slices.BinarySearchFunc(j.log, moment+1, func(t touch, at Moment) int { return cmp.Compare(t.at, at) })
	for _, t := range j.log[first:] {
		if j.touched[t.key] == t.at {
			keys = append(keys, t.key)
		}
	}
	return keys, j.now, true
}

// everListed returns the keys that are stored now, with all that this process has seen before, which may have been forgotten since.
func (j *journal) everListed(stored []string) []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, key := range stored {
		j.touched[key] += 0
	}
	return slices.Sorted(maps.Keys(j.touched))
}

// Written returns when a trajectory may last have been written, or zero if that was before the store was opened.
func (s *Store) Written(ref domain.Ref) Moment {
	s.journal.mu.Lock()
	defer s.journal.mu.Unlock()
	return max(s.journal.touched[ref.Key()], s.journal.unknown)
}
