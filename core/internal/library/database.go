package library

import (
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// Database keeps one tenant's repositories for all the processes of a hub.
type Database interface {
	// Follow has changed called whenever this process learns that another may have written a repository.
	Follow(changed func())
	// Stamps returns the [State.Stamp] of each repository, by its skill's name.
	Stamps() (map[string]string, error)
	// States returns the states of those named repositories that exist, all as of one moment.
	States(names []string) (map[string]State, error)
	// Objects returns a repository's objects of some kinds, and the one with an ID if that is given.
	Objects(name string, kinds []string, id string) ([]Object, error)
	// Write makes all of a change or none. It refuses one whose repository no longer has the stamp [Change.Was].
	Write(name string, change Change) error
}

// State is all of a repository but its objects.
type State struct {
	// Stamp is a random text that each write replaces.
	Stamp string
	// Refs has the object ID of each ref, by its full name.
	Refs map[string]string
	// Moved is [Library.Moved].
	Moved map[string]string
}

// Object is a git object. Its kind is "commit", "tree", "blob" or "tag".
type Object struct {
	ID, Kind string
	Content  []byte
}

// Change is one write to a repository.
type Change struct {
	// Was is the stamp of the state that the change was made from, or "" for a new repository.
	Was string
	// Now is the new state. If it has no stamp, the repository is deleted with all its objects.
	Now     State
	Added   []Object
	Removed []string
}

// databaseError marks an error of the [Database], which says nothing about the skill that was being read.
type databaseError struct{ error }

func (e databaseError) Unwrap() error { return e.error }

func isOfDatabase(err error) bool {
	_, is := errors.AsType[databaseError](err)
	return is
}

// shared is the repositories in a [Database]. It keeps their states in memory, and reads objects as they are needed.
type shared struct {
	db Database
	// changed is called with the name of each skill that is found to have been written.
	changed func(name string)

	// writing is held by each write.
	writing sync.Mutex
	// reading is held while states is brought up to date.
	reading sync.Mutex
	// states is nil until it has been read. The map is replaced and never changed.
	states   atomic.Pointer[map[string]State]
	outdated atomic.Bool
}

// OpenShared opens the library in a database.
func OpenShared(db Database) *Library {
	l := &Library{}
	s := &shared{db: db, changed: l.snapshots.expire}
	s.outdated.Store(true)
	db.Follow(func() { s.outdated.Store(true) })
	l.storage = s
	return l
}

// InDatabase reports whether [OpenShared] opened the library.
func (l *Library) InDatabase() bool {
	_, is := l.storage.(*shared)
	return is
}

// known returns the states as they were last read or written.
func (s *shared) known() map[string]State {
	if states := s.states.Load(); states != nil {
		return *states
	}
	return nil
}

// catchUp makes no query unless a write was reported, and then at most two.
func (s *shared) catchUp() error {
	s.reading.Lock()
	defer s.reading.Unlock()
	if !s.outdated.Swap(false) {
		return nil
	}
	if err := s.readStates(); err != nil {
		s.outdated.Store(true)
		return databaseError{err}
	}
	return nil
}

func (s *shared) readStates() error {
	stamps, err := s.db.Stamps()
	if err != nil {
		return err
	}
	was, now := s.known(), make(map[string]State, len(stamps))
	var written []string
	for name, stamp := range stamps {
		if state := was[name]; state.Stamp == stamp {
			now[name] = state
		} else {
			written = append(written, name)
		}
	}
	if len(written) > 0 {
		fresh, err := s.db.States(written)
		if err != nil {
			return err
		}
		maps.Copy(now, fresh)
	}
	s.states.Store(&now)
	for name := range was {
		if _, stays := stamps[name]; !stays {
			s.changed(name)
		}
	}
	for _, name := range written {
		s.changed(name)
	}
	return nil
}

func (s *shared) names(withBranch bool) (names []string, _ error) {
	if err := s.catchUp(); err != nil {
		return nil, err
	}
	for name, state := range s.known() {
		if state.hasBranch() == withBranch {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (s *shared) has(name string) bool {
	if s.known() == nil && s.catchUp() != nil {
		return true
	}
	return s.known()[name].hasBranch()
}

func (s *shared) moved(name string) (map[string]string, error) {
	if s.known() == nil {
		if err := s.catchUp(); err != nil {
			return nil, err
		}
	}
	if state, found := s.known()[name]; found {
		return state.Moved, nil
	}
	return nil, ErrNotFound
}

func (s *shared) open(name string, create bool) (*rows, error) {
	if err := s.catchUp(); err != nil {
		return nil, err
	}
	state, found := s.known()[name]
	if !found && !create {
		return nil, ErrNotFound
	}
	return openRows(s.db, name, state), nil
}

func (s *shared) view(name string, read func(repo) error) error {
	r, err := s.open(name, false)
	if err != nil {
		return err
	}
	for {
		if err = read(repo{r}); err == nil || !r.missed || isOfDatabase(err) {
			return err
		}
		// An object is missing. That is no damage if another process has rewritten or deleted the skill since its refs were read.
		s.outdated.Store(true)
		again, unread := s.open(name, false)
		if unread != nil {
			return unread
		} else if again.was.Stamp == r.was.Stamp {
			return err
		}
		r = again
	}
}

func (s *shared) update(name string, create bool, change func(repo) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	r, err := s.open(name, create)
	if err != nil {
		return err
	}
	if err := change(repo{r}); err != nil {
		return err
	}
	if len(r.added)+len(r.removed) == 0 && maps.Equal(r.now.Refs, r.was.Refs) && maps.Equal(r.now.Moved, r.was.Moved) {
		return nil
	}
	r.now.Stamp = rand.Text()
	return s.write(name, Change{Was: r.was.Stamp, Now: r.now, Added: slices.Collect(maps.Values(r.added)), Removed: r.removed})
}

func (s *shared) remove(name string) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	r, err := s.open(name, false)
	if err != nil {
		return err
	}
	return s.write(name, Change{Was: r.was.Stamp})
}

func (s *shared) write(name string, change Change) error {
	if err := s.db.Write(name, change); err != nil {
		s.outdated.Store(true) // another process has written, or only the answer was lost
		return databaseError{err}
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	states := maps.Clone(s.known())
	if states[name].Stamp != change.Was {
		return nil // a reader has found this write already, or a later one
	}
	if states[name] = change.Now; change.Now.Stamp == "" {
		delete(states, name)
	}
	s.states.Store(&states)
	return nil
}
