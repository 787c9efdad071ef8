package library

import (
	"errors"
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
// It shows another process's write to a database once [Database.Follow] has reported it.
func (l *Library) Snapshot() (*Snapshot, error) {
	if err := l.storage.catchUp(); err != nil {
		return nil, err
	}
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
		delete(next.Skills, name)
	}
	if err := l.readInto(next, names); err != nil {
		for name := range stale {
			s.expire(name)
		}
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = next
	return next, nil
}

// Current returns the library as it is now, for the holder of the tenant's lock. On disk it reads every repository, and so
// notices what plain git has changed. In a database it reads only the skills that were written since the last snapshot.
func (l *Library) Current() (*Snapshot, error) {
	if l.InDatabase() {
		return l.Snapshot()
	}
	names, err := l.Names()
	if err != nil {
		return nil, err
	}
	now := &Snapshot{Skills: make(map[string]Versions, len(names))}
	err = l.readInto(now, names)
	for name, v := range now.Skills {
		l.snapshots.expireIf(name, func(was Versions) bool { return v.Err != nil || was.Err != nil || !maps.Equal(v.Heads, was.Heads) })
	}
	return now, err
}

// Reread makes the next snapshot read every skill again, so that it shows damage that no write has caused.
func (l *Library) Reread() {
	if s, ok := l.storage.(*shared); ok {
		s.outdated.Store(true)
	}
	l.snapshots.taking.Lock()
	defer l.snapshots.taking.Unlock()
	l.snapshots.mu.Lock()
	defer l.snapshots.mu.Unlock()
	l.snapshots.last = nil
}

// readInto adds those of the named skills that exist to a snapshot. A failure of the database is no skill's damage, so it is returned.
func (l *Library) readInto(snapshot *Snapshot, names []string) error {
	for _, name := range names {
		v, found := l.versions(name)
		if isOfDatabase(v.Err) {
			return v.Err
		} else if found {
			snapshot.Skills[name] = v
		}
	}
	return nil
}

// versions reads a skill, and reports whether there is one of that name.
func (l *Library) versions(name string) (v Versions, found bool) {
	err := l.view(name, func(r repo) error {
		v = Versions{Heads: map[domain.Branch]string{}, Revisions: map[domain.Branch]domain.Revision{}}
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
	v.Err = err
	return v, found && !errors.Is(err, ErrNotFound)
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
