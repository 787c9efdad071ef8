package kv

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"
)

// overlay keeps changes in memory, over a base that it only reads.
type overlay struct {
	base    DB // may be nil
	mu      sync.RWMutex
	changes map[string][]byte // nil for a deleted key
}

// NewOverlay returns a database that reads through to base, which may be nil, and keeps its writes in memory.
func NewOverlay(base DB) DB { return &overlay{base: base, changes: map[string][]byte{}} }

func (o *overlay) Get(key string) ([]byte, bool, error) {
	o.mu.RLock()
	value, changed := o.changes[key]
	o.mu.RUnlock()
	if changed || o.base == nil {
		return value, value != nil, nil
	}
	return o.base.Get(key)
}

func (o *overlay) Scan(prefix string, visit func(string, []byte) error) error {
	merged := map[string][]byte{}
	if o.base != nil {
		err := o.base.Scan(prefix, func(key string, value []byte) error {
			merged[key] = bytes.Clone(value)
			return nil
		})
		if err != nil {
			return err
		}
	}
	o.mu.RLock()
	for key, value := range o.changes {
		if strings.HasPrefix(key, prefix) {
			merged[key] = value
		}
	}
	o.mu.RUnlock()
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		if merged[key] == nil {
			continue
		}
		if err := visit(key, merged[key]); err != nil {
			return err
		}
	}
	return nil
}

func (o *overlay) Keys(prefix string) ([]string, error) { return keysOf(o, prefix) }

func (o *overlay) Write(changes ...Change) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, c := range changes {
		o.changes[c.Key] = c.Value
	}
	return nil
}

func (o *overlay) Sync() error  { return nil }
func (o *overlay) Close() error { return nil }
