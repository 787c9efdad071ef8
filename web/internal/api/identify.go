package api

import (
	"context"
	"errors"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web/internal/login"
)

// Identify says who makes a request, or refuses it.
type Identify func(*fiber.Ctx) (client.Token, error)

// ownerName is no token's.
const ownerName = "(owner)"

// Owner takes each caller for an operator. It is for a listener that only the hub's owner can reach.
func Owner(*fiber.Ctx) (client.Token, error) {
	return client.Token{Name: ownerName, Role: client.Admin, Tenant: client.DefaultTenant}, nil
}

// Credential returns what a request proves its caller with: its bearer token, or else the session that its path and its cookie name.
func Credential(c *fiber.Ctx) (secret string, inCookie bool) {
	if scheme, secret, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret), false
	}
	area, _ := login.CutArea(c.OriginalURL())
	secret = login.Join(area, c.Cookies(login.Cookie))
	return secret, secret != ""
}

// ByCredential knows callers by the hub's tokens, and by the sessions that were started with them.
// It checks a request's credential once, however often it is asked.
func ByCredential(hub *core.Hub, sessions login.Sessions) Identify {
	type verdictKey struct{}
	type verdict struct {
		caller client.Token
		err    error
	}
	return func(c *fiber.Ctx) (client.Token, error) {
		v, known := c.Locals(verdictKey{}).(verdict)
		if !known {
			v.caller, v.err = authenticate(c, hub, sessions)
			c.Locals(verdictKey{}, v)
		}
		return v.caller, v.err
	}
}

func authenticate(c *fiber.Ctx, hub *core.Hub, sessions login.Sessions) (none client.Token, _ error) {
	refuse := func(reason string) error {
		return fiber.NewError(fiber.StatusUnauthorized, reason+"\nhint: `knack token create NAME` makes one")
	}
	secret, inCookie := Credential(c)
	if secret == "" {
		return none, refuse(`this request needs a token, as "Authorization: Bearer TOKEN"`)
	}
	// A browser adds the cookie to any page's request, and the guard can refuse only an origin that it is told.
	if inCookie && c.Method() != fiber.MethodGet && c.Get(fiber.HeaderOrigin) == "" {
		return none, fiber.NewError(fiber.StatusForbidden, "a change that is asked for with the login cookie needs an Origin header\nhint: send a token instead")
	}
	if session, ok, err := sessions.Find(c.UserContext(), secret); err != nil {
		return none, Withhold(c, err)
	} else if ok {
		if secret = session.Token; secret == "" {
			return Owner(c)
		}
	}
	token, err := hub.Auth().Authenticate(c.UserContext(), secret)
	if errors.Is(err, core.ErrNotFound) {
		return none, refuse(err.Error())
	}
	return token, Withhold(c, err)
}

type callerKey struct{}

// Caller returns who makes a request. It is zero until that is known.
func Caller(c *fiber.Ctx) client.Token {
	token, _ := c.Locals(callerKey{}).(client.Token)
	return token
}

// SetCaller notes who makes a request.
func SetCaller(c *fiber.Ctx, caller client.Token) { c.Locals(callerKey{}, caller) }

// whoami answers with the caller.
func whoami() endpoint {
	self := input[client.Token]{read: func(c *fiber.Ctx) (client.Token, error) { return Caller(c), nil }}
	return with(self, func(_ context.Context, caller client.Token) (client.Token, error) { return caller, nil })
}
