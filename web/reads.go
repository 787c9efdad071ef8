package web

import (
	"context"
	"log/slog"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/socket"
	"github.com/knack/knack/web/internal/api"
)

// ServeReads answers the requests of knack's own commands that change nothing,
// on a socket in the hub's folder, until ctx ends. Any other request gets a 503.
// The hub stays open.
func ServeReads(ctx context.Context, hub *core.Hub) error {
	listener, err := socket.Reads.Listen(hub.Dir())
	if err != nil {
		return err
	}
	app := newApp(slog.New(slog.DiscardHandler), api.HandleError)
	return run(ctx, app, listener, api.MountReads(ctx, app, hub))
}
