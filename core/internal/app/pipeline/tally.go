package pipeline

import (
	"sync"
	"time"
)

// Tally counts the passes that this process has run, without dry runs.
type Tally struct {
	Finished, Failed int64
	// Took leaves out the wait for the home's lock.
	Took time.Duration
}

type tally struct {
	mu  sync.Mutex
	sum Tally
}

func (t *tally) add(began time.Time, failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sum.Took += time.Since(began); failure == nil {
		t.sum.Finished++
	} else {
		t.sum.Failed++
	}
}

// Tally returns the passes so far.
func (svc *Service) Tally() Tally {
	svc.tally.mu.Lock()
	defer svc.tally.mu.Unlock()
	return svc.tally.sum
}
