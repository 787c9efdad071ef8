package web

import (
	"log/slog"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/web/internal/api"
	"github.com/knack/knack/web/internal/metrics"
)

// retryAfter is the number of seconds after which a caller may repeat a request that got a 503.
const retryAfter = "5"

// logRequests answers with a handler's error, and logs each request.
func logRequests(logger *slog.Logger) fiber.Handler {
	var unavailable throttle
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
		case status == fiber.StatusServiceUnavailable: // all requests get one while the database is away
			c.Set(fiber.HeaderRetryAfter, retryAfter)
			if skipped, due := unavailable.due(); due {
				level, attrs = slog.LevelWarn, append(attrs, "others_not_logged", skipped)
			}
		case failure != nil || c.Method() != fiber.MethodGet:
			level = slog.LevelInfo
		}
		logger.Log(c.UserContext(), level, "request",
			append(attrs, "status", c.Response().StatusCode(), "caller", api.Caller(c).Name, "tenant", api.Caller(c).Tenant,
				"took", time.Since(began).Round(time.Millisecond))...)
		return err
	}
}

// throttle lets one event through in a minute.
type throttle struct {
	mu      sync.Mutex
	last    time.Time
	skipped int
}

// due reports whether this event is let through, and how many were not since the last that was.
func (t *throttle) due() (skipped int, due bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.last) < time.Minute {
		t.skipped++
		return 0, false
	}
	skipped, t.skipped, t.last = t.skipped, 0, time.Now()
	return skipped, true
}

// countRequests counts requests by their routes' patterns. One that is refused before it reaches a route, or that has none, is "other".
func countRequests(m *metrics.Metrics) fiber.Handler {
	return func(c *fiber.Ctx) error {
		began := time.Now()
		err := c.Next()
		name := "other"
		if route := c.Route(); route.Path != "/" || (c.Path() == "/" && c.Method() == fiber.MethodGet) { // all middleware has the path "/"
			name = route.Method + " " + route.Path
		}
		m.Count(name, c.Response().StatusCode(), time.Since(began))
		return err
	}
}

// serveMetrics answers a scrape with the metrics of the caller's tenant.
func serveMetrics(m *metrics.Metrics) fiber.Handler {
	return api.ForMonitors(func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderContentType, metrics.ContentType)
		return m.Write(c.UserContext(), c, api.Caller(c).Tenant)
	})
}
