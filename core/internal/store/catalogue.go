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
	touched := make(map[domain.Ref]bool, len(refs))
	for _, ref := range refs {
		touched[ref] = true
	}
	fresh, err := s.readTrajectories(touched, len(refs) > len(c.all)/4)
	if err != nil {
		return nil, err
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

// readTrajectories returns those of refs that are stored. Many says that it is quicker to scan all records than to ask for each.
func (s *Store) readTrajectories(refs map[domain.Ref]bool, many bool) ([]domain.Trajectory, error) {
	found := make([]domain.Trajectory, 0, len(refs))
	if many {
		err := s.db.Scan(s.trajectories.prefix, func(key string, data []byte) error {
			if key = key[len(s.trajectories.prefix):]; !refs[domain.RefOf(key)] {
				return nil
			}
			record, err := s.trajectories.decode(key, data)
			found = append(found, record.Trajectory)
			return err
		})
		return found, err
	}
	for ref := range refs {
		if t, stored, err := s.Trajectory(ref); err != nil {
			return nil, err
		} else if stored {
			found = append(found, t)
		}
	}
	return found, nil
}

// Trajectories returns a copy of the [Store.Catalogue].
func (s *Store) Trajectories() ([]domain.Trajectory, error) {
	all, err := s.Catalogue()
	return slices.Clone(all), err
}
