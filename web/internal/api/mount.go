package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

const prefix = "/api/v1"

// Mount adds the routes to app. Each request goes to the hub of its caller's tenant.
// Fiber does not cancel a request when its client
// goes away, so handlers run under ctx. Stop cancels them, and returns when
// none is using the hub or ever will.
func Mount(ctx context.Context, app *fiber.App, hub *core.Hub, identify Identify) (stop func()) {
	return (&mounted{root: hub, gate: newGate(ctx)}).mount(app, identify)
}

// MountReads is [Mount] for the hub's owner, but answers 503 to a request that could change anything.
func MountReads(ctx context.Context, app *fiber.App, hub *core.Hub) (stop func()) {
	return (&mounted{root: hub, gate: newGate(ctx), readsOnly: true}).mount(app, Owner)
}

func (m *mounted) mount(app *fiber.App, identify Identify) (stop func()) {
	hub, g := m.root, m.gate
	m.recorded = newLimit(hub, "audit", 1)
	app.Use(g.handle)
	for _, r := range m.table(hub) {
		if method, path := r.split(); r.access == anyone {
			app.Add(method, prefix+path, r.handle)
		}
	}
	// Whatever is added from here on, a path that does not exist too, needs a caller.
	app.Use(func(c *fiber.Ctx) error {
		caller, err := identify(c)
		if SetCaller(c, caller); err != nil {
			if Describe(err).Status == fiber.StatusUnauthorized {
				c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
			}
			return err
		}
		return c.Next()
	})
	for i, r := range m.table(hub) {
		if method, path := r.split(); r.access != anyone {
			app.Add(method, prefix+path, func(c *fiber.Ctx) error { return m.serve(c, i) })
		}
	}
	return g.close
}

// Encode returns v as JSON. It leaves "<" and "&" as they are, since an
// event's text keeps the escapes that it arrives with.
func Encode(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// HandleError answers with an error as a [client.Error].
func HandleError(c *fiber.Ctx, err error) error {
	failure := Describe(err)
	if errors.Is(err, fiber.ErrRequestEntityTooLarge) {
		failure.Message = fmt.Sprintf("the request's body is over the hub's limit of %d MiB\nhint: send less at a time", c.App().Config().BodyLimit>>20)
		drain(c.Context().Conn())
	}
	return c.Status(failure.Status).JSON(failure)
}

// Describe returns what a caller is told of an error.
func Describe(err error) *client.Error {
	if hidden, ok := errors.AsType[withheld](err); ok {
		return hidden.answer
	}
	if errors.Is(err, context.Canceled) {
		return &client.Error{Status: fiber.StatusServiceUnavailable, Message: "the hub is stopping, or opening a restored backup\nhint: try again"}
	}
	status := fiber.StatusInternalServerError
	switch own, hasStatus := errors.AsType[*fiber.Error](err); {
	case hasStatus:
		status = own.Code
	case errors.Is(err, core.ErrAway):
		status = fiber.StatusServiceUnavailable
	case errors.Is(err, core.ErrNotFound):
		status = fiber.StatusNotFound
	case errors.Is(err, core.ErrInvalid):
		status = fiber.StatusBadRequest
	case errors.Is(err, core.ErrFull):
		status = fiber.StatusInsufficientStorage
	}
	return &client.Error{Status: status, Message: err.Error(), Moved: errors.Is(err, core.ErrMoved)}
}
