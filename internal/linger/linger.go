// Package linger gives work in progress time to finish once its process is asked to stop.
package linger

import (
	"context"
	"time"
)

// After returns a context that ends a while after ctx does, or when cancel is called.
func After(ctx context.Context, while time.Duration) (_ context.Context, cancel func()) {
	later, end := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-later.Done():
		case <-time.After(while):
			end()
		}
	})
	return later, func() {
		stop()
		end()
	}
}
