package store

import "github.com/knack/knack/core/internal/domain"

type observed struct {
	// Version is that of the distiller.
	Version int                 `json:"version"`
	Results map[uint64][]string `json:"results"`
}

func (s *Store) observed() Table[observed] { return Table[observed]{s.db, "observed/"} }

// Observations returns the cached analyses of a trajectory by one version of the distiller. They only save time, so it returns
// an empty cache if they cannot be read.
func (s *Store) Observations(ref domain.Ref, version int) *domain.Observations {
	record, _, err := s.observed().Get(ref.Key())
	if err != nil || record.Version != version {
		return domain.NewObservations(nil)
	}
	return domain.NewObservations(record.Results)
}

// PutObservations keeps those that were used, if they are not kept already.
func (s *Store) PutObservations(ref domain.Ref, version int, o *domain.Observations) error {
	results, changed := o.Used()
	if !changed {
		return nil
	}
	return s.observed().Put(ref.Key(), observed{version, results})
}
