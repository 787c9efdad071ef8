package store

import (
	"maps"
	"strings"
	"sync"
)

// Mirror holds a table's records decoded, from when they are first asked for,
// and reads again only those that were written since.
type Mirror[T any] struct {
	table Table[T]

	// reading is held while records is brought up to date.
	reading sync.Mutex
	records map[string]T
	moment  Moment

	mu    sync.Mutex
	stale map[string]bool // nil while all records are
}

// NewMirror returns a mirror of one of a store's tables.
func NewMirror[T any](s *Store, table Table[T]) *Mirror[T] {
	m := &Mirror[T]{table: table}
	s.journal.mu.Lock()
	defer s.journal.mu.Unlock()
	s.journal.mirrors = append(s.journal.mirrors, m.written)
	return m
}

func (m *Mirror[T]) written(keys []string, all bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if all {
		m.stale = nil
	}
	for _, key := range keys {
		if key, ours := strings.CutPrefix(key, m.table.prefix); ours && m.stale != nil {
			m.stale[key] = true
		}
	}
}

// All returns every record by its key, and a moment that stays the same until
// one is written. The records are shared, so no part of them may be changed.
func (m *Mirror[T]) All() (map[string]T, Moment, error) {
	m.reading.Lock()
	defer m.reading.Unlock()
	m.mu.Lock()
	stale := m.stale
	m.stale = map[string]bool{}
	m.mu.Unlock()
	if stale == nil {
		m.records = nil
	}
	if m.records != nil && len(stale) == 0 {
		return m.records, m.moment, nil
	}
	records, err := m.reread(stale)
	if m.moment++; err != nil {
		records = nil // so that all are read next time
	}
	m.records = records
	return records, m.moment, err
}

func (m *Mirror[T]) reread(stale map[string]bool) (map[string]T, error) {
	if m.records == nil {
		return m.table.All()
	}
	records := maps.Clone(m.records)
	for key := range stale {
		record, ok, err := m.table.Get(key)
		if err != nil {
			return nil, err
		}
		if records[key] = record; !ok {
			delete(records, key)
		}
	}
	return records, nil
}
