package store

import (
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/kv"
	"github.com/knack/knack/core/internal/store/reread"
)

// stored is a trajectory's record. Its events lie in the chunks from First up to Next.
type stored struct {
	domain.Trajectory
	First int `json:"first_chunk,omitempty"`
	Next  int `json:"next_chunk,omitempty"`
	reread.Reading
}

// Trajectory returns one trajectory, and whether it is stored.
func (s *Store) Trajectory(ref domain.Ref) (domain.Trajectory, bool, error) {
	record, ok, err := s.trajectories.Get(ref.Key())
	return record.Trajectory, ok, err
}

// Update changes what is derived about a stored trajectory.
func (s *Store) Update(ref domain.Ref, update func(*domain.Trajectory)) error {
	s.updating.Lock()
	defer s.updating.Unlock()
	record, ok, err := s.trajectories.Get(ref.Key())
	if err != nil || !ok {
		return err
	}
	update(&record.Trajectory)
	return s.trajectories.Put(ref.Key(), record)
}

// Forget deletes a trajectory and all that was derived from it alone.
func (s *Store) Forget(ref domain.Ref) error {
	s.updating.Lock()
	defer s.updating.Unlock()
	key := ref.Key()
	record, _, err := s.trajectories.Get(key)
	if err != nil {
		return err
	}
	return s.db.Write(append(slices.Concat(record.dropChunks(), s.deleteIndexed(key)),
		s.trajectories.delete(key), s.traces.delete(key), s.observed().delete(key), s.atoms.delete(key), s.changed.delete(key), s.Uses.delete(key),
		s.deleteDigest(record.Trajectory), s.markUnmined(record.Project))...)
}

// Changed lists the trajectories that were appended to since [Store.Assign] was last called for them.
func (s *Store) Changed() ([]domain.Ref, error) {
	refs, err := s.changed.All()
	return slices.Collect(maps.Values(refs)), err
}

// Assign sets a trajectory's origin, root and project, and takes it off the list of changed ones. It drops the trajectory's
// atoms and digest, and marks its old and new project to be mined again.
func (s *Store) Assign(ref domain.Ref, standing domain.Standing) error {
	s.updating.Lock()
	defer s.updating.Unlock()
	key := ref.Key()
	record, ok, err := s.trajectories.Get(key)
	if err != nil || !ok {
		return err
	}
	changes := []kv.Change{s.changed.delete(key), s.atoms.delete(key), s.deleteDigest(record.Trajectory), s.markUnmined(record.Project), s.markUnmined(standing.Project)}
	record.Standing = standing
	put, err := s.trajectories.put(key, record)
	if err != nil {
		return err
	}
	return s.db.Write(append(changes, put)...)
}

func (s *Store) markUnmined(project string) kv.Change {
	return kv.Change{Key: s.Unmined.prefix + project, Value: []byte("{}")}
}

// Traces returns a trajectory's traces, which are empty until they are put.
func (s *Store) Traces(ref domain.Ref) (domain.Traces, error) {
	traces, _, err := s.traces.Get(ref.Key())
	return traces, err
}

// PutTraces sets a trajectory's traces.
func (s *Store) PutTraces(ref domain.Ref, traces domain.Traces) error {
	return s.traces.Put(ref.Key(), traces)
}

// Atoms returns a trajectory's atoms, and whether it has been split.
func (s *Store) Atoms(ref domain.Ref) ([]domain.Atom, bool, error) { return s.atoms.Get(ref.Key()) }

// PutAtoms sets a trajectory's atoms.
func (s *Store) PutAtoms(ref domain.Ref, atoms []domain.Atom) error {
	return s.atoms.Put(ref.Key(), atoms)
}
