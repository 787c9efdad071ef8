package store

import (
	"slices"
	"sync"

	"github.com/knack/knack/core/internal/domain"
)

// catalogue caches the decoded trajectory records, and uses the journal to keep them up to date.
type catalogue struct {
	mu   sync.Mutex
	seen Moment
	// all is replaced and never changed, since callers share it.
	all []domain.Trajectory
}

// Catalogue returns all trajectories, oldest first. The caller must not change the list.
func (s *Store) Catalogue() ([]domain.Trajectory, error) {
	c := &s.catalogue
	c.mu.Lock()
	defer c.mu.Unlock()
	refs, now, err := s.Touched(c.seen)
	if err != nil || len(refs) == 0 {
		return c.all, err
	}
	fresh, touched := make([]domain.Trajectory, 0, len(refs)), map[domain.Ref]bool{}
	for _, ref := range refs {
		t, stored, err := s.Trajectory(ref)
		if err != nil {
			return nil, err
		}
		if touched[ref] = true; stored {
			fresh = append(fresh, t)
		}
	}
	slices.SortFunc(fresh, domain.CompareStart)
	// Merging is much cheaper than sorting all again.
	all := make([]domain.Trajectory, 0, max(len(c.all), len(fresh)))
	for _, t := range c.all {
		if touched[t.Ref] {
			continue
		}
		for len(fresh) > 0 && domain.CompareStart(fresh[0], t) < 0 {
			all, fresh = append(all, fresh[0]), fresh[1:]
		}
		all = append(all, t)
	}
	c.all, c.seen = slices.Clip(append(all, fresh...)), now
	return c.all, nil
}

// Trajectories returns a copy of the [Store.Catalogue].
func (s *Store) Trajectories() ([]domain.Trajectory, error) {
	all, err := s.Catalogue()
	return slices.Clone(all), err
}
