package home

import (
	"sync/atomic"
)

// Cues is how the use cases signal the daemon.
type Cues struct {
	// Checkouts lists the checkouts in which the last pass looked for logs.
	Checkouts atomic.Pointer[[]string]
	// Wanted holds a request for a pass, if there is one.
	Wanted chan struct{}
	// Learnt is signalled after a pass over the logs, since there may be something new to send to the team's hub.
	Learnt chan struct{}
}

// NewCues returns cues with no signal pending.
func NewCues() Cues { return Cues{Wanted: make(chan struct{}, 1), Learnt: make(chan struct{}, 1)} }

// WantPass asks the daemon for a pass, even though no log has changed.
func (c *Cues) WantPass() { Nudge(c.Wanted) }

// Nudge signals a cue without blocking. It does nothing if a signal is already pending.
func Nudge(cue chan struct{}) {
	select {
	case cue <- struct{}{}:
	default:
	}
}
