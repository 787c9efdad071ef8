// Package kv holds the key-value databases under the store: Badger on disk, and an overlay in memory.
package kv

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

// DB is what the store needs of a database.
type DB interface {
	Get(key string) (value []byte, ok bool, err error)
	// Scan visits the keys that start with prefix, in order. A value is valid only during its visit.
	Scan(prefix string, visit func(key string, value []byte) error) error
	// Keys returns the keys that start with prefix, in order.
	Keys(prefix string) ([]string, error)
	// Write makes all of the changes or none.
	Write(changes ...Change) error
	Sync() error
	Close() error
}

// Change sets a key, or deletes it if value is nil.
type Change struct {
	Key   string
	Value []byte
}

// Badger is a [DB] in a folder.
type Badger struct {
	DB  *badger.DB
	Dir string
}

// OpenBadger opens the database in dir, or makes one.
func OpenBadger(dir string) (Badger, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Badger{}, err
	}
	if err := NeedRoom(dir, RoomToOpen); err != nil {
		return Badger{}, err
	}
	if err := removeEmptyLogs(dir); err != nil {
		return Badger{}, err
	}
	// The defaults are for a server: they map 2 GB and use 500 MB under load.
	db, err := badger.Open(badger.DefaultOptions(dir).
		WithLogger(nil).
		WithMetricsEnabled(false).
		WithMemTableSize(8 << 20).
		WithNumMemtables(2).
		WithBlockCacheSize(8 << 20).
		WithValueLogFileSize(64 << 20).
		WithValueThreshold(256 << 10).
		WithNumCompactors(2).
		WithCompression(options.None). // the bulk is events, which come compressed
		WithDetectConflicts(false))
	return Badger{db, dir}, err
}

// removeEmptyLogs clears up after a process that died while Badger was making or deleting
// a log file. Such a file has no length, and Badger refuses to open a store that has one.
func removeEmptyLogs(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); ext != ".mem" && ext != ".vlog" {
			continue
		}
		if info, unknown := entry.Info(); unknown == nil && info.Size() == 0 {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// Get implements [DB].
func (b Badger) Get(key string) (value []byte, ok bool, err error) {
	err = b.DB.View(func(txn *badger.Txn) error {
		item, err := txn.Get([]byte(key))
		if err != nil {
			return err
		}
		value, err = item.ValueCopy(nil)
		return err
	})
	if errors.Is(err, badger.ErrKeyNotFound) {
		return nil, false, nil
	}
	return value, err == nil, err
}

// Scan implements [DB].
func (b Badger) Scan(prefix string, visit func(string, []byte) error) error {
	return b.DB.View(func(txn *badger.Txn) error {
		it := txn.NewIterator(badger.IteratorOptions{Prefix: []byte(prefix)})
		defer it.Close()
		for it.Rewind(); it.Valid(); it.Next() {
			item := it.Item()
			if err := item.Value(func(value []byte) error { return visit(string(item.Key()), value) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// Keys implements [DB].
func (b Badger) Keys(prefix string) ([]string, error) { return keysOf(b, prefix) }

func keysOf(db DB, prefix string) (keys []string, err error) {
	err = db.Scan(prefix, func(key string, _ []byte) error {
		keys = append(keys, key)
		return nil
	})
	return keys, err
}

// Write implements [DB]. It refuses if the disk is nearly full.
func (b Badger) Write(changes ...Change) error {
	if err := NeedRoom(b.Dir, RoomToWrite); err != nil {
		return err
	}
	return b.DB.Update(func(txn *badger.Txn) (err error) {
		for _, c := range changes {
			if c.Value == nil {
				err = txn.Delete([]byte(c.Key))
			} else {
				err = txn.Set([]byte(c.Key), c.Value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Sync implements [DB].
func (b Badger) Sync() error { return b.DB.Sync() }

// Close implements [DB].
func (b Badger) Close() error {
	if _, err := os.Stat(b.Dir); err != nil {
		return fmt.Errorf("close the store: %w", err) // Badger would try for ever to write to the folder
	}
	if err := NeedRoom(b.Dir, roomToClose); err != nil {
		return err // what was written is in Badger's log, which the next open replays
	}
	// Badger frees the space of large deleted values only when asked. Its usual answer is that there is none.
	_ = b.DB.RunValueLogGC(0.5)
	return b.DB.Close()
}

// CopyBadger copies the live records of the database in from to a new one in to.
func CopyBadger(from, to string) (err error) {
	source, err := OpenBadger(from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	target, err := OpenBadger(to)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	batch := target.DB.NewWriteBatch()
	defer batch.Cancel()
	err = source.Scan("", func(key string, value []byte) error {
		if err := NeedRoom(to, RoomToWrite); err != nil {
			return err
		}
		return batch.Set([]byte(key), bytes.Clone(value))
	})
	if err != nil {
		return err
	}
	if err := batch.Flush(); err != nil {
		return err
	}
	return target.Sync()
}
