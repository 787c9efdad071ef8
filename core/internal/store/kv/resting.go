package kv

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
)

// Resting is a Badger that can be closed while it is idle, and is reopened on its next use.
type Resting struct {
	dir string

	mu    sync.Mutex
	db    DB // nil while it is closed
	users int
	// kept holds copies of a few small tables, by key prefix, to read while the database is closed.
	kept   map[string][]Change
	closed bool
}

// OpenResting opens the database in dir, or makes one.
func OpenResting(dir string) (*Resting, error) {
	if err := finishRewrite(dir); err != nil {
		return nil, err
	}
	db, err := OpenBadger(dir)
	if err != nil {
		return nil, err
	}
	return &Resting{dir: dir, db: db}, nil
}

// Rest closes the database until it is next needed, unless it is in use. A scan of one of the prefixes is answered from memory.
func (r *Resting) Rest(prefixes ...string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.db == nil || r.users > 0 {
		return nil
	}
	if err := NeedRoom(r.dir, RoomToOpen); err != nil {
		return err // it could not be reopened
	}
	kept := map[string][]Change{}
	for _, prefix := range prefixes {
		kept[prefix] = nil
		err := r.db.Scan(prefix, func(key string, value []byte) error {
			kept[prefix] = append(kept[prefix], Change{Key: key, Value: bytes.Clone(value)})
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

func (r *Resting) use(work func(DB) error) error {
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

func (r *Resting) wake() (DB, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errors.New("the store is closed")
	}
	if r.db == nil {
		db, err := OpenBadger(r.dir)
		if err != nil {
			return nil, fmt.Errorf("open the store in %s: %w", r.dir, err)
		}
		r.db, r.kept = db, nil
	}
	r.users++
	return r.db, nil
}

// Get implements [DB].
func (r *Resting) Get(key string) (value []byte, ok bool, err error) {
	err = r.use(func(db DB) (err error) {
		value, ok, err = db.Get(key)
		return err
	})
	return value, ok, err
}

// Scan implements [DB].
func (r *Resting) Scan(prefix string, visit func(string, []byte) error) error {
	r.mu.Lock()
	records, kept := r.kept[prefix]
	r.mu.Unlock()
	if !kept {
		return r.use(func(db DB) error { return db.Scan(prefix, visit) })
	}
	for _, record := range records {
		if err := visit(record.Key, record.Value); err != nil {
			return err
		}
	}
	return nil
}

// Keys implements [DB].
func (r *Resting) Keys(prefix string) ([]string, error) { return keysOf(r, prefix) }

// Write implements [DB].
func (r *Resting) Write(changes ...Change) error {
	return r.use(func(db DB) error { return db.Write(changes...) })
}

// Sync implements [DB].
func (r *Resting) Sync() error { return r.use(DB.Sync) }

// Close implements [DB].
func (r *Resting) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	db := r.db
	if r.db, r.kept, r.closed = nil, nil, true; db == nil {
		return nil
	}
	return db.Close()
}
