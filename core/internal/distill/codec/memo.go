package codec

import (
	"maps"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// Memo holds the results of analyses, by a hash of their keys. Its zero value is empty, and it is safe for concurrent use.
type Memo struct {
	mu      sync.Mutex
	results map[uint64]result
	added   bool
}

type result struct {
	stored string
	used   bool
}

// HasGrown reports whether a result was added since the memo was read.
func (m *Memo) HasGrown() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.added
}

// Recall returns the result that the memo has under a key, or else that of analyse, which it then keeps.
func Recall[T any](m *Memo, code func(*Coder, *T), analyse func() T, key ...string) (value T) {
	var hash uint64
	for _, part := range key {
		var digest xxhash.Digest
		digest.ResetWithSeed(hash)
		_, _ = digest.WriteString(part) // it cannot fail
		hash = digest.Sum64()
	}
	codeValue := func(c *Coder) { code(c, &value) }
	m.mu.Lock()
	r, known := m.results[hash]
	if known && !r.used {
		m.results[hash] = result{r.stored, true}
	}
	m.mu.Unlock()
	if known && Read(r.stored, codeValue) {
		return value
	}
	value = analyse()
	stored := string(Write(codeValue))
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.results == nil {
		m.results = map[uint64]result{}
	}
	m.results[hash], m.added = result{stored, true}, true
	return value
}

// Code writes or reads the memo, while nothing else uses it. It leaves out the results that were not asked for.
func (m *Memo) Code(c *Coder) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(m.results)), func(key uint64) bool { return !m.results[key].used })
	if List(c, &keys, (*Coder).Uint); c.Reading() {
		m.results = make(map[uint64]result, len(keys))
	}
	for _, key := range keys {
		r := m.results[key]
		if c.String(&r.stored); c.Reading() {
			m.results[key] = r
		}
	}
}
