package store

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/knack/knack/core/internal/store/kv"
)

// Table is a set of records of one kind, each under a key.
type Table[T any] struct {
	db     kv.DB
	prefix string
}

// Get returns the record under key, and whether there is one.
func (t Table[T]) Get(key string) (record T, ok bool, err error) {
	data, ok, err := t.db.Get(t.prefix + key)
	if err != nil || !ok {
		return record, false, err
	}
	record, err = t.decode(key, data)
	return record, err == nil, err
}

// Put sets the record under key.
func (t Table[T]) Put(key string, record T) error {
	change, err := t.put(key, record)
	if err != nil {
		return err
	}
	return t.db.Write(change)
}

// Delete removes the record under key, if there is one.
func (t Table[T]) Delete(key string) error { return t.db.Write(t.delete(key)) }

// All returns every record by its key.
func (t Table[T]) All() (map[string]T, error) {
	all := map[string]T{}
	err := t.db.Scan(t.prefix, func(key string, data []byte) (err error) {
		key = key[len(t.prefix):]
		all[key], err = t.decode(key, data)
		return err
	})
	return all, err
}

// Keys returns the keys in order.
func (t Table[T]) Keys() (keys []string, err error) {
	keys, err = t.db.Keys(t.prefix)
	for i, key := range keys {
		keys[i] = key[len(t.prefix):]
	}
	return keys, err
}

// update changes the record under key, which is zero if there is none, and returns the result. Change may be called again.
func update[T any](s *Store, t Table[T], key string, change func(*T)) (record T, err error) {
	err = s.UpdateRecord(t.prefix+key, func(data []byte) (_ []byte, err error) {
		if record = *new(T); data != nil {
			if record, err = t.decode(key, data); err != nil {
				return nil, err
			}
		}
		change(&record)
		put, err := t.put(key, record)
		return put.Value, err
	})
	return record, err
}

// Clear removes every record, one at a time.
func (t Table[T]) Clear() error {
	keys, err := t.Keys()
	for _, key := range keys {
		if err == nil {
			err = t.Delete(key)
		}
	}
	return err
}

func (t Table[T]) decode(key string, data []byte) (record T, err error) {
	if err := json.Unmarshal(data, &record); err != nil {
		return record, fmt.Errorf("the store's record %s%s is damaged (%w): run `knack check`", t.prefix, key, err)
	}
	return record, nil
}

func (t Table[T]) put(key string, record T) (kv.Change, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	// A cursor's texts go back to the adapter still escaped, and it expects "<" as it wrote it.
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(record)
	return kv.Change{Key: t.prefix + key, Value: data.Bytes()}, err
}

func (t Table[T]) delete(key string) kv.Change { return kv.Change{Key: t.prefix + key} }
