package web

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/web/internal/login"
)

// guard keeps out web pages: those of another origin, and those whose own name
// has been pointed at this machine. An IP address cannot be rebound so.
func guard(hosts []string) fiber.Handler {
	hosts = append(slices.Clone(hosts), "localhost")
	return func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
		c.Set(fiber.HeaderCacheControl, "no-store")
		// No other origin learns a page's address, which is half of a session. With no referrer at all, a form's Origin would be null.
		c.Set(fiber.HeaderReferrerPolicy, "same-origin")
		host := string(c.Request().Host()) // c.Hostname would believe X-Forwarded-Host
		name := (&url.URL{Host: host}).Hostname()
		if _, err := netip.ParseAddr(name); err != nil && !slices.ContainsFunc(hosts, func(h string) bool { return strings.EqualFold(h, name) }) {
			return fiber.NewError(fiber.StatusForbidden, fmt.Sprintf("this hub does not answer to the name %q\nhint: `knack serve --allow-host NAME` adds one", name))
		}
		if origin := c.Get(fiber.HeaderOrigin); origin != "" {
			if u, err := url.Parse(origin); err != nil || !strings.EqualFold(u.Host, host) {
				return fiber.NewError(fiber.StatusForbidden, fmt.Sprintf("a page from %q may not call this hub", origin))
			}
		}
		return c.Next()
	}
}

// leaveArea takes a session's area off a request's path, so that neither the routes nor the log see it.
func leaveArea(c *fiber.Ctx) error {
	if area, path := login.CutArea(c.Path()); area != "" {
		c.Path(path)
	}
	return c.Next()
}
