package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/sync/errgroup"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/socket"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web/internal/api"
	"github.com/knack/knack/web/internal/login"
	"github.com/knack/knack/web/internal/ui"
)

// Options configure [Serve].
type Options struct {
	// Hosts are the names that requests may be addressed to, beside localhost and IP addresses.
	Hosts []string
	// Logger is told of each request that changes something or is not a success. The default is [slog.Default].
	Logger *slog.Logger
	// SkillTools offers each live runnable skill at /mcp as a tool of its own.
	SkillTools bool
	// RateLimit is the number of requests that a token may make in a minute, and so may an address
	// without one. Zero means [DefaultRateLimit], and less means no limit.
	RateLimit int
	// PublishIndex serves [core.Hub.PublicSkills] below /.well-known/agent-skills, to callers with no token too.
	PublishIndex bool
	// URL is where a browser finds the hub, for login links. The default is plain HTTP at the listener's address.
	URL string
	// Ready, if set, is called once, with a link that signs a browser in as the hub's owner.
	Ready func(loginLink string)
}

// DefaultRateLimit is the number of requests that a token may make in a minute.
const DefaultRateLimit = 6000

// Serve serves until ctx ends: the API, /mcp and the web UI on listener to those who have a token,
// and the API to knack's own commands on a socket in the hub's folder. It then cancels
// the requests in progress, waits for them and closes listener. The hub stays
// open. For TLS, pass a listener from package tls.
func Serve(ctx context.Context, hub *core.Hub, listener net.Listener, opts Options) error {
	var local net.Listener
	if !hub.InDatabase() { // commands reach such a hub by themselves
		var err error
		if local, err = socket.Daemon.Listen(hub.Dir()); err != nil {
			return errors.Join(fmt.Errorf("make the daemon's socket: %w", err), listener.Close())
		}
	}
	logger := cmp.Or(opts.Logger, slog.Default())
	group, ctx := errgroup.WithContext(ctx)
	sessions := &login.Sessions{}
	identify := api.ByCredential(hub, sessions)
	limited, perMinute := identify, cmp.Or(opts.RateLimit, DefaultRateLimit)
	if perMinute > 0 {
		limited = api.Limited(identify, perMinute)
	}
	forPages, stopPages := innerAPI(ctx, hub, limited, logger)
	forTools, stopTools := innerAPI(ctx, hub, identify, logger) // a call to /mcp has been counted already
	site := ui.New(ctx, forPages, sessions)

	private, public := newApp(logger, api.HandleError), newApp(logger, site.HandleError)
	public.Use(guard(opts.Hosts))
	if perMinute > 0 {
		public.Use(api.LimitStrangers(func(secret string) bool {
			_, err := forTools.WithToken(secret).WhoAmI(ctx)
			return err == nil
		}, perMinute))
	}
	if opts.PublishIndex {
		mountIndex(public, hub, logger)
	}
	site.Mount(public)
	stopPublic := api.Mount(ctx, public, hub, limited)
	mountMCP(public, forTools, opts.SkillTools)
	link := func() client.LoginLink {
		code, expires := sessions.Code()
		return client.LoginLink{URL: cmp.Or(opts.URL, "http://"+listener.Addr().String()) + "/login?code=" + code, Expires: expires}
	}
	private.Post("/api/v1/login", func(c *fiber.Ctx) error { return c.JSON(link()) })

	if local == nil {
		logger.Info("serving", "address", listener.Addr().String())
	} else {
		logger.Info("serving", "address", listener.Addr().String(), "socket", socket.Daemon.Path(hub.Dir()))
		group.Go(func() error { return run(ctx, private, local, api.Mount(ctx, private, hub, api.Owner)) })
	}
	group.Go(func() error { return run(ctx, public, listener, stopPublic) })
	if opts.Ready != nil {
		opts.Ready(link().URL)
	}
	return errors.Join(group.Wait(), stopPages(), stopTools())
}

// innerAPI returns a client, with no token, of an API in memory. What calls it with a caller's credential can do no more than the caller can.
func innerAPI(ctx context.Context, hub *core.Hub, identify api.Identify, logger *slog.Logger) (c *client.Client, stop func() error) {
	app := fiber.New(appConfig())
	app.Use(survivePanics(logger), func(c *fiber.Ctx) error {
		err := c.Next()
		if err != nil && api.Describe(err).Status == fiber.StatusInternalServerError {
			logger.Error("call", "method", c.Method(), "path", c.Path(), "error", err) // its caller may be told less
		}
		return err
	})
	return asClient(inMemory(app, api.Mount(ctx, app, hub, identify)))
}

func newApp(logger *slog.Logger, handleError fiber.ErrorHandler) *fiber.App {
	config := appConfig()
	config.ErrorHandler = handleError
	config.ReadTimeout, config.WriteTimeout, config.IdleTimeout = 30*time.Second, time.Minute, 2*time.Minute
	app := fiber.New(config)
	app.Server().Logger = slog.NewLogLogger(logger.Handler(), slog.LevelDebug) // it tells of each broken connection
	app.Use(leaveArea, logRequests(logger), survivePanics(logger))
	return app
}

// run serves app until ctx ends or the listener fails.
func run(ctx context.Context, app *fiber.App, listener net.Listener, stopAPI func()) error {
	const grace = 2 * time.Second
	served := make(chan error, 1)
	go func() { served <- app.Listener(listener) }()
	defer stopAPI()
	select {
	case err := <-served:
		_ = listener.Close() // it has failed already
		return fmt.Errorf("serve on %s: %w", listener.Addr(), cmp.Or(err, net.ErrClosed))
	case <-ctx.Done():
	}
	// Fiber cannot shut down a server that has yet to start, so the listener is closed first.
	err := listener.Close()
	err = errors.Join(err, <-served)
	_ = app.ShutdownWithTimeout(grace) // a client that lingers is left behind, and the gate keeps it from the hub
	return err
}

func logRequests(logger *slog.Logger) fiber.Handler {
	return func(c *fiber.Ctx) (err error) {
		began := time.Now()
		level, attrs := slog.LevelDebug, []any{"method", c.Method(), "path", c.Path()}
		failure := c.Next()
		if failure != nil {
			err = c.App().ErrorHandler(c, failure)
			attrs = append(attrs, "error", failure)
		}
		switch status := c.Response().StatusCode(); {
		case status == fiber.StatusInternalServerError:
			level = slog.LevelError
		case failure != nil || c.Method() != fiber.MethodGet:
			level = slog.LevelInfo
		}
		logger.Log(c.UserContext(), level, "request",
			append(attrs, "status", c.Response().StatusCode(), "caller", api.Caller(c).Name, "tenant", api.Caller(c).Tenant,
				"took", time.Since(began).Round(time.Millisecond))...)
		return err
	}
}

func survivePanics(logger *slog.Logger) fiber.Handler {
	return func(c *fiber.Ctx) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				logger.Error("panic", "cause", cause, "stack", string(debug.Stack()))
				err = errors.New("the hub failed; its log has the cause")
			}
		}()
		return c.Next()
	}
}
