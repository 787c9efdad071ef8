package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

// keyValues is what the store needs of a database.
type keyValues interface {
	get(key string) (value []byte, ok bool, err error)
	// scan visits the keys that start with prefix, in order. A value is valid only during its visit.
	scan(prefix string, visit func(key string, value []byte) error) error
	// write makes all of the changes or none.
	write(changes ...change) error
	sync() error
	close() error
}

// change sets a key, or deletes it if value is nil.
type change struct {
	key   string
	value []byte
}

type badgerDB struct {
	db  *badger.DB
	dir string
}

func openBadger(dir string) (badgerDB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return badgerDB{}, err
	}
	if err := needRoom(dir, roomToOpen); err != nil {
		return badgerDB{}, err
	}
	if err := removeEmptyLogs(dir); err != nil {
		return badgerDB{}, err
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
	return badgerDB{db, dir}, err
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

func (b badgerDB) get(key string) (value []byte, ok bool, err error) {
	err = b.db.View(func(txn *badger.Txn) error {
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

func (b badgerDB) scan(prefix string, visit func(string, []byte) error) error {
	return b.db.View(func(txn *badger.Txn) error {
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

func (b badgerDB) write(changes ...change) error {
	if err := needRoom(b.dir, roomToWrite); err != nil {
		return err
	}
	return b.db.Update(func(txn *badger.Txn) (err error) {
		for _, c := range changes {
			if c.value == nil {
				err = txn.Delete([]byte(c.key))
			} else {
				err = txn.Set([]byte(c.key), c.value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (b badgerDB) sync() error { return b.db.Sync() }

func (b badgerDB) close() error {
	if _, err := os.Stat(b.dir); err != nil {
		return fmt.Errorf("close the store: %w", err) // Badger would try for ever to write to the folder
	}
	if err := needRoom(b.dir, roomToClose); err != nil {
		return err // what was written is in Badger's log, which the next open replays
	}
	// Badger frees the space of large deleted values only when asked. Its usual answer is that there is none.
	_ = b.db.RunValueLogGC(0.5)
	return b.db.Close()
}

// copyBadger copies the live records of the database in from to a new one in to.
func copyBadger(from, to string) (err error) {
	source, err := openBadger(from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.close()) }()
	target, err := openBadger(to)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.close()) }()
	batch := target.db.NewWriteBatch()
	defer batch.Cancel()
	err = source.scan("", func(key string, value []byte) error {
		if err := needRoom(to, roomToWrite); err != nil {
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
	return target.sync()
}
