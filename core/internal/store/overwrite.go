package store

import (
	"slices"

	"github.com/knack/knack/core/internal/domain"
)

// Overwrite puts events in the place of the stored ones with their IDs, and keeps no earlier
// version of those. It drops what was derived from the trajectory, and lists it as changed.
func (s *Store) Overwrite(ref domain.Ref, events []domain.Event) error {
	s.updating.Lock()
	defer s.updating.Unlock()
	key := ref.Key()
	record, ok, err := s.trajectories.Get(key)
	if err != nil || !ok {
		return err
	}
	before, err := s.Events(ref)
	if err != nil {
		return err
	}
	changes := slices.Concat(record.dropChunks(), s.deleteIndexed(key))
	changes = append(changes, record.addChunks(domain.Latest(append(before, events...)))...)
	put, err := s.trajectories.put(key, record)
	if err != nil {
		return err
	}
	mark, err := s.changed.put(key, ref)
	if err != nil {
		return err
	}
	return s.db.Write(append(changes, put, mark, s.observed().delete(key), s.deleteDigest(record.Trajectory), s.atoms.delete(key))...)
}
