// Package web serves a hub over HTTP.
package web

import (
	"context"
	"errors"
	"net"
	"net/http"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp/fasthttputil"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web/internal/api"
)

// Connect serves hub on a listener in memory, which no other process can
// reach, and returns a client of it. Requests are cancelled when ctx ends or
// stop is called. Stop waits for them, and leaves the hub open.
func Connect(ctx context.Context, hub *core.Hub) (c *client.Client, stop func() error) {
	return asClient(Transport(ctx, hub))
}

// Transport is [Connect] for a caller that makes its own client. It takes requests for any host.
func Transport(ctx context.Context, hub *core.Hub) (_ http.RoundTripper, stop func() error) {
	app := fiber.New(appConfig())
	return inMemory(app, api.Mount(ctx, app, hub, api.Owner))
}

func asClient(transport http.RoundTripper, stop func() error) (*client.Client, func() error) {
	return client.New("http://knack", &http.Client{Transport: transport}), stop
}

func inMemory(app *fiber.App, stopAPI func()) (_ http.RoundTripper, stop func() error) {
	listener := fasthttputil.NewInmemoryListener()
	served := make(chan error, 1)
	go func() { served <- app.Listener(listener) }()
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return listener.Dial() }}
	return transport, func() error {
		stopAPI()
		transport.CloseIdleConnections()
		return errors.Join(listener.Close(), <-served)
	}
}

func appConfig() fiber.Config {
	return fiber.Config{
		Immutable:                    true, // or else the strings of a request are overwritten by the next
		DisableStartupMessage:        true,
		StrictRouting:                true, // or else a skill with no name is the list of skills
		CaseSensitive:                true,
		ReadBufferSize:               16 << 10, // room for a long path in a query
		BodyLimit:                    4 << 20,
		DisablePreParseMultipartForm: true,
		ErrorHandler:                 api.HandleError,
		JSONEncoder:                  api.Encode,
	}
}
