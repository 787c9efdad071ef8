package api

import (
	"context"
	"sync"

	"github.com/gofiber/fiber/v2"
)

var errStopping = fiber.NewError(fiber.StatusServiceUnavailable, "the hub is stopping")

// gate keeps requests from using a hub that is about to be closed.
type gate struct {
	ctx    context.Context
	cancel context.CancelFunc
	inside sync.RWMutex
}

func newGate(ctx context.Context) *gate {
	g := &gate{}
	g.ctx, g.cancel = context.WithCancel(ctx)
	return g
}

// Gate is for handlers that use the hub, and come before [Mount]. Its context and its stop are as those of Mount.
func Gate(ctx context.Context) (_ fiber.Handler, stop func()) {
	g := newGate(ctx)
	return g.handle, g.close
}

// handle passes a request through the gate, and gives it the gate's context.
func (g *gate) handle(c *fiber.Ctx) error {
	return g.pass(func(ctx context.Context) error {
		c.SetUserContext(ctx)
		return c.Next()
	})
}

// pass runs work unless the gate is closed.
func (g *gate) pass(work func(context.Context) error) error {
	g.inside.RLock()
	defer g.inside.RUnlock()
	if g.ctx.Err() != nil {
		return errStopping
	}
	return work(g.ctx)
}

// close cancels the work in progress, and waits for it.
func (g *gate) close() {
	g.cancel()
	g.inside.Lock()
	defer g.inside.Unlock()
}
