package home

import (
	"sync/atomic"
)

// cues are what the hub's other methods tell a watcher.
type cues struct {
	// Checkouts are those in which the last pass looked for logs.
	Checkouts atomic.Pointer[[]string]
	// Wanted holds a request for a pass, if there is one.
	Wanted chan struct{}
	// Learnt holds word of a pass over the logs, after which a team's hub may lack something.
	Learnt chan struct{}
}

func NewCues() cues { return cues{Wanted: make(chan struct{}, 1), Learnt: make(chan struct{}, 1)} }

// WantPass says that there may be more to read, though no log has changed.
func (c *cues) WantPass() { Nudge(c.Wanted) }

func Nudge(cue chan struct{}) {
	select {
	case cue <- struct{}{}:
	default:
	}
}
