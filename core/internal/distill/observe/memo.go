package observe

import (
	"maps"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/distill/codec"
)

// memo holds the results of the miners' analyses of one session, by a hash of their keys.
type memo struct {
	mu      sync.Mutex
	results map[uint64]result
	// changed says that the session's stored digest, if there is one, lacks something.
	changed bool
}

type result struct {
	stored string
	used   bool
}

func (m *memo) touch() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.changed = true
}

// Recall returns the result of analyse, from the session's digest if that has it. Code writes and reads the result.
//
// The result must depend only on the session's own events and on the key, whose first part names the analysis. Other sessions can
// change what its agent was told, so that must have no part. If heads or arguments have one, add [Session.Grammar] to the key.
func Recall[T any](s *Session, code func(*codec.Coder, *T), analyse func() T, key ...string) (value T) {
	var hash uint64
	for _, part := range key {
		var digest xxhash.Digest
		digest.ResetWithSeed(hash)
		_, _ = digest.WriteString(part) // it cannot fail
		hash = digest.Sum64()
	}
	m, codeValue := &s.memo, func(c *codec.Coder) { code(c, &value) }
	m.mu.Lock()
	r, known := m.results[hash]
	if known && !r.used {
		m.results[hash] = result{r.stored, true}
	}
	m.mu.Unlock()
	if known && codec.Read(r.stored, codeValue) {
		return value
	}
	value = analyse()
	stored := string(codec.Write(codeValue))
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.results == nil {
		m.results = map[uint64]result{}
	}
	m.results[hash], m.changed = result{stored, true}, true
	return value
}

// code leaves out the results that no miner asked for this time.
func (m *memo) code(c *codec.Coder) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(m.results)), func(key uint64) bool { return !m.results[key].used })
	if codec.List(c, &keys, (*codec.Coder).Uint); c.Reading() {
		m.results = make(map[uint64]result, len(keys))
	}
	for _, key := range keys {
		r := m.results[key]
		if c.String(&r.stored); c.Reading() {
			m.results[key] = r
		}
	}
}
