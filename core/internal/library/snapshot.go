package library

import (
	"maps"
	"slices"
	"sync"

	"github.com/knack/knack/core/internal/domain"
)

// Snapshot is the head of each branch of each skill. It is shared, so no part of it may be changed.
type Snapshot struct {
	Skills map[string]Versions
}

// Versions are one skill's commits and revisions, or why they cannot be read.
type Versions struct {
	Heads     map[domain.Branch]string
	Revisions map[domain.Branch]domain.Revision
	Err       error
}

// snapshotCache holds the last snapshot, and which of its skills are out of date.
type snapshotCache struct {
	// taking is held while a snapshot is made. Take it before the library's lock.
	taking sync.Mutex

	mu    sync.Mutex
	last  *Snapshot
	stale map[string]bool // nil until one is asked for
}

// Snapshot returns the library as it was last seen, and the same pointer for as long as nothing
// changes. It shows this process's writes at once, and a change made with plain git
// once [Library.Names], [Library.Heads] or [Library.Read] has come across it.
func (l *Library) Snapshot() (*Snapshot, error) {
	s := &l.snapshots
	s.taking.Lock()
	defer s.taking.Unlock()
	s.mu.Lock()
	last, stale := s.last, s.stale
	s.stale = map[string]bool{}
	s.mu.Unlock()

	next, names := &Snapshot{Skills: map[string]Versions{}}, slices.Collect(maps.Keys(stale))
	switch {
	case last == nil:
		var err error
		if names, err = l.Names(); err != nil {
			return nil, err
		}
	case len(stale) == 0:
		return last, nil
	default:
		next.Skills = maps.Clone(last.Skills)
	}
	for _, name := range names {
		if v, ok := l.versions(name); ok {
			next.Skills[name] = v
		} else {
			delete(next.Skills, name)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = next
	return next, nil
}

// versions reads a skill, and reports whether there is one of that name.
func (l *Library) versions(name string) (v Versions, found bool) {
	v = Versions{Heads: map[domain.Branch]string{}, Revisions: map[domain.Branch]domain.Revision{}}
	v.Err = l.view(name, func(r *repo) error {
		heads, err := r.heads()
		found = err != nil || len(heads) > 0
		for branch, head := range heads {
			v.Heads[branch] = head.String()
			if v.Revisions[branch], err = r.revision(head); err != nil {
				break
			}
		}
		return err
	})
	return v, found
}

// expire makes the next snapshot read a skill again.
func (s *snapshotCache) expire(name string) { s.expireIf(name, func(Versions) bool { return true }) }

// expireIf expires a skill if differs returns true for its entry in the last snapshot. The entry is zero if the snapshot lacks
// the skill.
func (s *snapshotCache) expireIf(name string, differs func(Versions) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stale != nil && (s.last == nil || differs(s.last.Skills[name])) {
		s.stale[name] = true
	}
}

// sawNames expires the skills that have come or gone. The names are sorted.
func (s *snapshotCache) sawNames(names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last == nil {
		return
	}
	for _, name := range names {
		if _, known := s.last.Skills[name]; !known {
			s.stale[name] = true
		}
	}
	for name := range s.last.Skills {
		if _, listed := slices.BinarySearch(names, name); !listed {
			s.stale[name] = true
		}
	}
}
