package domain

import (
	"sync"

	"github.com/cespare/xxhash/v2"
)

// Observations caches the analyses of a trajectory's texts, so that each is done once. A result is keyed by a hash of its
// inputs, so it survives changes to other events. It is safe for concurrent use. A nil Observations caches nothing.
type Observations struct {
	mu           sync.Mutex
	stored, used map[uint64][]string
	added        bool
}

// NewObservations starts from the results of [Observations.Used].
func NewObservations(stored map[uint64][]string) *Observations {
	return &Observations{stored: stored, used: make(map[uint64][]string, len(stored))}
}

// Of returns the result of analyse, from the cache if possible. The result must depend only on the inputs, the first of which
// names the analysis. The caller must not change the result.
func (o *Observations) Of(analyse func() []string, inputs ...string) []string {
	if o == nil {
		return analyse()
	}
	var key uint64
	for _, input := range inputs {
		var digest xxhash.Digest
		digest.ResetWithSeed(key)
		_, _ = digest.WriteString(input) // it cannot fail
		key = digest.Sum64()
	}
	result, known := o.stored[key]
	if !known {
		result = analyse()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.used[key], o.added = result, o.added || !known
	return result
}

// Holds is [Observations.Of] for a yes-or-no question.
func (o *Observations) Holds(test func() bool, inputs ...string) bool {
	return len(o.Of(func() []string {
		if test() {
			return []string{"yes"}
		}
		return nil
	}, inputs...)) > 0
}

// Used returns the results that were asked for, and whether those differ from the stored ones.
func (o *Observations) Used() (results map[uint64][]string, changed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.used, o.added || len(o.used) != len(o.stored)
}
