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
	"github.com/gofiber/fiber/v2/middleware/skip"
	"golang.org/x/sync/errgroup"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/linger"
	"github.com/knack/knack/internal/socket"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web/internal/api"
	"github.com/knack/knack/web/internal/login"
	"github.com/knack/knack/web/internal/metrics"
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
	// Drain is how long new requests are still taken once ctx has ended. Meanwhile /api/v1/ready fails, so that a load balancer
	// can turn to other processes.
	Drain time.Duration
	// Ready, if set, is called once, with a link that signs a browser in as the hub's owner.
	Ready func(loginLink string)
}

// DefaultRateLimit is the number of requests that a token may make in a minute.
const DefaultRateLimit = 6000

// Serve serves until ctx ends: the API, /mcp, /metrics and the web UI on listener to those who have a token,
// and the API to knack's own commands on a socket in the hub's folder. It then closes listener, and gives
// the requests in progress 20 seconds before it cancels them. The hub stays
// open. For TLS, pass a listener from package tls.
func Serve(ctx context.Context, hub *core.Hub, listener net.Listener, opts Options) (err error) {
	logger, sessions := cmp.Or(opts.Logger, slog.Default()), sessionsOf(hub)
	url := cmp.Or(opts.URL, "http://"+listener.Addr().String())
	var firstLink client.LoginLink
	if opts.Ready != nil {
		if firstLink, err = newLink(context.WithoutCancel(ctx), sessions, url); err != nil {
			return errors.Join(err, listener.Close())
		}
	}
	var local net.Listener
	if !hub.InDatabase() { // commands reach such a hub by themselves
		if local, err = socket.Daemon.Listen(hub.Dir()); err != nil {
			return errors.Join(fmt.Errorf("make the daemon's socket: %w", err), listener.Close())
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	listening, stopListening := linger.After(ctx, opts.Drain)
	defer stopListening()
	working, stopWorking := linger.After(listening, requestGrace)
	defer stopWorking()
	public, stopPublic, stopInner := publicApp(working, ctx, hub, sessions, logger, opts)

	if local == nil {
		logger.Info("serving", "address", listener.Addr().String())
	} else {
		logger.Info("serving", "address", listener.Addr().String(), "socket", socket.Daemon.Path(hub.Dir()))
		private := newApp(logger, api.HandleError)
		private.Post("/api/v1/login", func(c *fiber.Ctx) error {
			link, err := newLink(working, sessions, url)
			if err != nil {
				return err
			}
			return c.JSON(link)
		})
		group.Go(func() error { return run(listening, private, local, api.Mount(working, private, hub, api.Owner)) })
	}
	group.Go(func() error { return run(listening, public, listener, stopPublic) })
	if opts.Ready != nil {
		opts.Ready(firstLink.URL)
	}
	<-ctx.Done()
	logger.Info("stopping once the work in progress is done")
	return errors.Join(group.Wait(), stopInner())
}

// publicApp returns the app for the listener, whose handlers run under ctx. It is ready for requests until wanted ends.
// Stop cancels its handlers and waits for them. StopInner then ends the APIs that its pages and tools call.
func publicApp(ctx, wanted context.Context, hub *core.Hub, sessions login.Sessions, logger *slog.Logger, opts Options) (app *fiber.App, stop func(), stopInner func() error) {
	identify := api.ByCredential(hub, sessions)
	limited, perMinute := identify, cmp.Or(opts.RateLimit, DefaultRateLimit)
	if perMinute > 0 {
		limited = api.Limited(hub, identify, perMinute)
	}
	forPages, stopPages := innerAPI(ctx, hub, limited, logger)
	forTools, stopTools := innerAPI(ctx, hub, identify, logger) // a call to /mcp has been counted already
	site, counts := ui.New(ctx, forPages, sessions), metrics.New(hub)
	gate, closeGate := api.Gate(ctx)

	app = newApp(logger, site.HandleError, countRequests(counts))
	app.Use(api.DrainAfter(wanted), guard(opts.Hosts), gate)
	if perMinute > 0 {
		app.Use(skip.New(api.LimitStrangers(hub, identify, perMinute), api.IsProbe))
	}
	if opts.PublishIndex {
		mountIndex(app, hub)
	}
	site.Mount(app)
	stopAPI := api.Mount(ctx, app, hub, limited)
	app.Get("/metrics", serveMetrics(counts))
	mountMCP(app, forTools, opts.SkillTools)
	return app, func() { stopAPI(); closeGate() }, func() error { return errors.Join(stopPages(), stopTools()) }
}

func sessionsOf(hub *core.Hub) login.Sessions {
	if hub.InDatabase() {
		return login.Sessions{Store: hub.SignIns()}
	}
	return login.Sessions{Store: &login.Memory{}}
}

// LoginLink returns a link that signs a browser in as the owner of a hub in PostgreSQL, whose processes are found at url.
func LoginLink(ctx context.Context, hub *core.Hub, url string) (client.LoginLink, error) {
	return newLink(ctx, login.Sessions{Store: hub.SignIns()}, url)
}

func newLink(ctx context.Context, sessions login.Sessions, url string) (client.LoginLink, error) {
	code, expires, err := sessions.Code(ctx)
	return client.LoginLink{URL: url + "/login?code=" + code, Expires: expires}, err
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

// newApp returns an app that logs its requests. The outer handlers see each answer as it is sent.
func newApp(logger *slog.Logger, handleError fiber.ErrorHandler, outer ...fiber.Handler) *fiber.App {
	config := appConfig()
	config.ErrorHandler = handleError
	config.ReadTimeout, config.WriteTimeout, config.IdleTimeout = 30*time.Second, time.Minute, 2*time.Minute
	app := fiber.New(config)
	app.Server().Logger = slog.NewLogLogger(logger.Handler(), slog.LevelDebug) // it tells of each broken connection
	for _, handler := range outer {
		app.Use(handler)
	}
	app.Use(leaveArea, logRequests(logger), survivePanics(logger))
	return app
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
