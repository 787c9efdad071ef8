package api

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/core"
)

// Health is the answer of a hub that is up, or ready.
type Health struct {
	Status string `json:"status"`
}

func health(context.Context) (Health, error) { return Health{"ok"}, nil }

// ready makes the query with which each request begins. Probes that come together share one, so they need no rate limit.
func ready(hub *core.Hub) endpoint {
	e := plain(health)
	answer := e.handle
	e.handle = func(c *fiber.Ctx) error {
		if c.Locals(drainingKey{}) != nil {
			return errStopping
		}
		if err := hub.Refresh(c.UserContext()); err != nil {
			return Withhold(c, err)
		}
		return answer(c)
	}
	return e
}

// IsProbe reports whether a request asks if the hub is up, or ready.
func IsProbe(c *fiber.Ctx) bool { return c.Path() == prefix+"/health" || c.Path() == prefix+"/ready" }

type drainingKey struct{}

// DrainAfter makes the hub unready once ctx ends, and has each caller connect anew, and so perhaps to another process.
func DrainAfter(ctx context.Context) fiber.Handler {
	return func(c *fiber.Ctx) error {
		if ctx.Err() != nil {
			c.Locals(drainingKey{}, true)
		}
		err := c.Next()
		if ctx.Err() != nil {
			c.Context().SetConnectionClose()
		}
		return err
	}
}
