// Package memo keeps computed values until what they were computed from changes.
package memo

import (
	"sync"
)

// Memo holds a value for each key, for as long as it is asked for with the same stamp.
type Memo[Stamp comparable, Value any] struct {
	mu   sync.Mutex
	held map[string]stamped[Stamp, Value]
}

type stamped[Stamp, Value any] struct {
	stamp Stamp
	value Value
}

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
