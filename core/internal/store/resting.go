package store

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
)

// resting wraps a database that can be closed while it is idle, and is reopened on its next use.
type resting struct {
	dir string

	mu    sync.Mutex
	db    keyValues // nil while it is closed
	users int
	// kept holds copies of a few small tables, by key prefix, to read while the database is closed.
	kept   map[string][]change
	closed bool
}

// Rest closes the database until it is next needed, unless it is in use. An open Badger wakes forty times a second. The small
// tables that the daemon polls stay readable from memory.
func (s *Store) Rest() error {
	r := s.disk
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.db == nil || r.users > 0 {
		return nil
	}
	if err := needRoom(r.dir, roomToOpen); err != nil {
		return err // it could not be reopened
	}
	kept := map[string][]change{}
	for _, prefix := range []string{s.Registry.prefix, s.Ignored.prefix, s.Lives.prefix, s.memberships().prefix} {
		kept[prefix] = nil
		err := r.db.scan(prefix, func(key string, value []byte) error {
			kept[prefix] = append(kept[prefix], change{key, bytes.Clone(value)})
			return nil
		})
		if err != nil {
			return err
		}
	}
	db := r.db
	r.db, r.kept = nil, kept
	return db.close()
}

func (r *resting) use(work func(keyValues) error) error {
	db, err := r.wake()
	if err != nil {
		return err
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.users--
	}()
	return work(db)
}

func (r *resting) wake() (keyValues, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errors.New("the store is closed")
	}
	if r.db == nil {
		db, err := openBadger(r.dir)
		if err != nil {
			return nil, fmt.Errorf("open the store in %s: %w", r.dir, err)
		}
		r.db, r.kept = db, nil
	}
	r.users++
	return r.db, nil
}

func (r *resting) get(key string) (value []byte, ok bool, err error) {
	err = r.use(func(db keyValues) (err error) {
		value, ok, err = db.get(key)
		return err
	})
	return value, ok, err
}

func (r *resting) scan(prefix string, visit func(string, []byte) error) error {
	r.mu.Lock()
	records, kept := r.kept[prefix]
	r.mu.Unlock()
	if !kept {
		return r.use(func(db keyValues) error { return db.scan(prefix, visit) })
	}
	for _, record := range records {
		if err := visit(record.key, record.value); err != nil {
			return err
		}
	}
	return nil
}

func (r *resting) write(changes ...change) error {
	return r.use(func(db keyValues) error { return db.write(changes...) })
}

func (r *resting) sync() error { return r.use(keyValues.sync) }

func (r *resting) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	db := r.db
	if r.db, r.kept, r.closed = nil, nil, true; db == nil {
		return nil
	}
	return db.close()
}
