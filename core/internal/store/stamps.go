package store

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/store/kv"
)

const generationKey = "meta/generation"

// Generation returns a text that stays the same, also in a later process, until a stamp may have changed. It is random and not a
// count, so a restored store cannot reach an old generation by other writes. It is "" if the store is shared, or cannot be read or written.
func (s *Store) Generation() string {
	if s.journal.shared {
		return ""
	}
	generations := Table[string]{s.db, generationKey}
	generation, found, err := generations.Get("")
	if err != nil || !found {
		generation = rand.Text()
		if generations.Put("", generation) != nil {
			return ""
		}
	}
	return generation
}

// endingGeneration adds the generation's deletion to changes that may alter a stamp. They are one write, so no kill can part them.
func endingGeneration(changes []kv.Change) []kv.Change {
	if !slices.ContainsFunc(changes, func(c kv.Change) bool {
		return strings.HasPrefix(c.Key, "trajectory/") || strings.HasPrefix(c.Key, "atoms/")
	}) {
		return changes
	}
	return append(slices.Clip(changes), kv.Change{Key: generationKey})
}

// Stamps lists all trajectories by key, each with a hash that changes whenever its record, its events or its atoms do.
// It decodes nothing, so it is quick even in a large store.
func (s *Store) Stamps() (map[string]uint64, error) {
	stamps := map[string]uint64{}
	err := s.db.Scan(s.trajectories.prefix, func(key string, record []byte) error {
		stamps[key[len(s.trajectories.prefix):]] = xxhash.Sum64String(key) ^ xxhash.Sum64(record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return stamps, s.db.Scan(s.atoms.prefix, func(key string, atoms []byte) error {
		if key = key[len(s.atoms.prefix):]; stamps[key] != 0 {
			stamps[key] ^= xxhash.Sum64(atoms)
		}
		return nil
	})
}
