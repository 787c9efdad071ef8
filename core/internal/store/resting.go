package store

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/knack/knack/core/internal/store/kv"
)

// resting wraps a database that can be closed while it is idle, and is reopened on its next use.
type resting struct {
	dir string

	mu    sync.Mutex
	db    kv.DB // nil while it is closed
	users int
	// kept holds copies of a few small tables, by key prefix, to read while the database is closed.
	kept   map[string][]kv.Change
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
	if err := kv.NeedRoom(r.dir, kv.RoomToOpen); err != nil {
		return err // it could not be reopened
	}
	kept := map[string][]kv.Change{}
	for _, prefix := range []string{s.Registry.prefix, s.Ignored.prefix, s.Lives.prefix, s.memberships().prefix} {
		kept[prefix] = nil
		err := r.db.Scan(prefix, func(key string, value []byte) error {
			kept[prefix] = append(kept[prefix], kv.Change{Key: key, Value: bytes.Clone(value)})
			return nil
		})
		if err != nil {
			return err
		}
	}
	db := r.db
	r.db, r.kept = nil, kept
	return db.Close()
}

func (r *resting) use(work func(kv.DB) error) error {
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

func (r *resting) wake() (kv.DB, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errors.New("the store is closed")
	}
	if r.db == nil {
		db, err := kv.OpenBadger(r.dir)
		if err != nil {
			return nil, fmt.Errorf("open the store in %s: %w", r.dir, err)
		}
		r.db, r.kept = db, nil
	}
	r.users++
	return r.db, nil
}

func (r *resting) Get(key string) (value []byte, ok bool, err error) {
	err = r.use(func(db kv.DB) (err error) {
		value, ok, err = db.Get(key)
		return err
	})
	return value, ok, err
}

func (r *resting) Scan(prefix string, visit func(string, []byte) error) error {
	r.mu.Lock()
	records, kept := r.kept[prefix]
	r.mu.Unlock()
	if !kept {
		return r.use(func(db kv.DB) error { return db.Scan(prefix, visit) })
	}
	for _, record := range records {
		if err := visit(record.Key, record.Value); err != nil {
			return err
		}
	}
	return nil
}

func (r *resting) Write(changes ...kv.Change) error {
	return r.use(func(db kv.DB) error { return db.Write(changes...) })
}

func (r *resting) Sync() error { return r.use(kv.DB.Sync) }

func (r *resting) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	db := r.db
	if r.db, r.kept, r.closed = nil, nil, true; db == nil {
		return nil
	}
	return db.Close()
}
