package api

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/time/rate"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// limit gives each key perMinute turns a minute. A minute's worth may come at once.
type limit struct {
	perMinute int
	// shared counts over all processes of a hub in PostgreSQL. While it is nil or fails, this process counts by itself.
	shared func(ctx context.Context, key string) (time.Duration, error)

	mu       sync.Mutex
	limiters map[string]*rate.Limiter
	swept    time.Time
}

func newLimit(hub *core.Hub, name string, perMinute int) *limit {
	l := &limit{perMinute: perMinute, limiters: map[string]*rate.Limiter{}}
	if hub.InDatabase() {
		l.shared = hub.RateLimit(name, perMinute).Take
	}
	return l
}

// take uses up one of a key's turns. If it has none, take returns the seconds until it has.
func (l *limit) take(ctx context.Context, key string) int {
	if l.shared != nil {
		if wait, err := l.shared(ctx, key); err == nil {
			return int(math.Ceil(wait.Seconds()))
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if now.Sub(l.swept) > time.Minute {
		l.swept = now
		maps.DeleteFunc(l.limiters, func(_ string, own *rate.Limiter) bool { return own.TokensAt(now) >= float64(l.perMinute) })
	}
	own := l.limiters[key]
	if own == nil {
		own = rate.NewLimiter(rate.Limit(l.perMinute)/60, l.perMinute)
		l.limiters[key] = own
	}
	if lacking := 1 - own.TokensAt(now); lacking > 0 {
		return int(math.Ceil(lacking / float64(own.Limit())))
	}
	own.AllowN(now, 1)
	return 0
}

// keyOf tells a token from any other, and from an earlier one of its name.
func keyOf(t client.Token) string {
	return t.Tenant + "/" + t.Name + "/" + strconv.FormatInt(t.Created.Unix(), 10)
}

func (l *limit) refuse(c *fiber.Ctx, who string, seconds int) error {
	c.Set(fiber.HeaderRetryAfter, strconv.Itoa(seconds))
	return fiber.NewError(fiber.StatusTooManyRequests, fmt.Sprintf(
		"%s is over its limit of %d requests a minute\nhint: try again in %d s; `knack serve --rate-limit N` sets the limit", who, l.perMinute, seconds))
}

// Limited refuses a caller who makes more than perMinute requests a minute.
func Limited(hub *core.Hub, identify Identify, perMinute int) Identify {
	callers := newLimit(hub, "token", perMinute)
	return func(c *fiber.Ctx) (client.Token, error) {
		caller, err := identify(c)
		if err != nil {
			return caller, err
		}
		if seconds := callers.take(c.UserContext(), keyOf(caller)); seconds > 0 {
			return caller, callers.refuse(c, "the token "+caller.Name, seconds)
		}
		return caller, nil
	}
}

// LimitStrangers does the same for the requests from each address that have no valid credential.
// Any other always passes, since behind a proxy all share an address.
func LimitStrangers(hub *core.Hub, identify Identify, perMinute int) fiber.Handler {
	addresses := newLimit(hub, "address", perMinute)
	return func(c *fiber.Ctx) error {
		// A credential that could not be checked may well be valid.
		if _, err := identify(c); err == nil || Describe(err).Status >= fiber.StatusInternalServerError {
			return c.Next()
		}
		if seconds := addresses.take(c.UserContext(), c.IP()); seconds > 0 {
			return addresses.refuse(c, "with no valid token, the address "+c.IP(), seconds)
		}
		return c.Next()
	}
}

// drain discards what a client is still sending, for a while. Closed on unread bytes,
// its connection would be reset, and it would not hear why it was refused.
func drain(conn net.Conn) {
	const pause, patience = 250 * time.Millisecond, 10 * time.Second
	buffer := make([]byte, 32<<10)
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp) && conn.SetReadDeadline(time.Now().Add(pause)) == nil; {
		if _, err := conn.Read(buffer); err != nil {
			return
		}
	}
}
