package store

import "github.com/cespare/xxhash/v2"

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
