package login

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Memory is the [Store] of a hub that is one process, so a restart signs everyone out. It is ready to use.
type Memory struct {
	mu      sync.Mutex
	entries map[string]entry
}

type entry struct {
	owner   string
	value   []byte
	expires time.Time
}

// Put implements [Store].
func (m *Memory) Put(_ context.Context, key, owner, value []byte, life time.Duration, most int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[string]entry{}
	}
	var others []string
	for k, e := range m.entries {
		if time.Now().After(e.expires) {
			delete(m.entries, k)
		} else if e.owner == string(owner) && k != string(key) {
			others = append(others, k)
		}
	}
	if len(others) >= most {
		delete(m.entries, slices.MinFunc(others, func(a, b string) int { return m.entries[a].expires.Compare(m.entries[b].expires) }))
	}
	m.entries[string(key)] = entry{string(owner), value, time.Now().Add(life)}
	return nil
}

// Get implements [Store].
func (m *Memory) Get(_ context.Context, key []byte) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.entries[string(key)].unlessExpired(), nil
}

// Take implements [Store].
func (m *Memory) Take(_ context.Context, key []byte) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer delete(m.entries, string(key))
	return m.entries[string(key)].unlessExpired(), nil
}

func (e entry) unlessExpired() []byte {
	if time.Now().After(e.expires) {
		return nil
	}
	return e.value
}
