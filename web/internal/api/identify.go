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
func ByCredential(hub *core.Hub, sessions *login.Sessions) Identify {
	return func(c *fiber.Ctx) (client.Token, error) {
		refuse := func(reason string) (client.Token, error) {
			c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
			return client.Token{}, fiber.NewError(fiber.StatusUnauthorized, reason+"\nhint: `knack token create NAME` makes one")
		}
		secret, inCookie := Credential(c)
		if secret == "" {
			return refuse(`this request needs a token, as "Authorization: Bearer TOKEN"`)
		}
		// A browser adds the cookie to any page's request, and the guard can refuse only an origin that it is told.
		if inCookie && c.Method() != fiber.MethodGet && c.Get(fiber.HeaderOrigin) == "" {
			return client.Token{}, fiber.NewError(fiber.StatusForbidden, "a change that is asked for with the login cookie needs an Origin header\nhint: send a token instead")
		}
		if session, ok := sessions.Find(secret); ok {
			if secret = session.Token; secret == "" {
				return Owner(c)
			}
		}
		token, err := hub.Auth().Authenticate(c.UserContext(), secret)
		if errors.Is(err, core.ErrNotFound) {
			return refuse(err.Error())
		} else if err != nil {
			return token, discreetly(c, "", err)
		}
		return token, nil
	}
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
