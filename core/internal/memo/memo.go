// Package memo keeps computed values until what they were computed from changes.
package memo

import (
	"sync"
)

// Memo caches one value for each key. A stamp identifies the inputs that the value was computed from.
type Memo[Stamp comparable, Value any] struct {
	mu   sync.Mutex
	held map[string]stamped[Stamp, Value]
}

type stamped[Stamp, Value any] struct {
	stamp Stamp
	value Value
}

// Get returns the cached value of a key. It calls compute if there is none, or if the stamp has changed.
func (m *Memo[Stamp, Value]) Get(key string, stamp Stamp, compute func() Value) Value {
	m.mu.Lock()
	defer m.mu.Unlock()
	held, ok := m.held[key]
	if !ok || held.stamp != stamp {
		if m.held == nil {
			m.held = map[string]stamped[Stamp, Value]{}
		}
		held = stamped[Stamp, Value]{stamp, compute()}
		m.held[key] = held
	}
	return held.value
}
