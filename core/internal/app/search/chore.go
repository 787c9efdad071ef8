package search

import (
	"context"
	"sync"
	"time"
)

// chore runs a function in the background, one run at a time.
type chore struct {
	work func(context.Context)

	mu     sync.Mutex
	cancel context.CancelFunc
	done   chan struct{} // nil while idle
	again  bool
}

// start schedules one more run, and returns a channel that is closed when no run is left.
func (c *chore) start() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.again = true; c.done == nil {
		ctx, cancel := context.WithCancel(context.Background())
		c.cancel, c.done = cancel, make(chan struct{})
		go func() {
			for c.due(ctx) {
				c.work(ctx)
			}
		}()
	}
	return c.done
}

func (c *chore) due(ctx context.Context) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	due := c.again && ctx.Err() == nil
	if c.again = false; !due {
		c.cancel()
		close(c.done)
		c.done = nil
	}
	return due
}

// stop cancels the run that is going on, and waits for its end.
func (c *chore) stop() {
	c.mu.Lock()
	done := c.done
	if done != nil {
		c.cancel()
	}
	c.mu.Unlock()
	if done != nil {
		<-done
	}
}

// await reports whether done was closed in time.
func await(ctx context.Context, done <-chan struct{}, patience time.Duration) bool {
	select {
	case <-done:
		return true
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return false
}
