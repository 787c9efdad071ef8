package api

import (
	"fmt"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
)

// access is the least that a caller must be. Its zero value admits only operators.
type access int

const (
	// operator is the hub's owner, or an admin of the default tenant. Whatever names
	// a path on the hub's machine, or acts on that machine, needs it.
	operator access = iota
	admin
	member
	reader
	anyone
)

var roles = map[access]client.TokenRole{operator: client.Admin, admin: client.Admin, member: client.Member, reader: client.Reader}

// demand refuses a request unless its caller has the access.
func (a access) demand(c *fiber.Ctx, what string) error {
	caller := Caller(c)
	if a == operator && caller.Role == client.Admin && caller.Tenant != client.DefaultTenant {
		return fiber.NewError(fiber.StatusForbidden, fmt.Sprintf("%s is for the hub's operator, and the token %s is an admin only of %s", what, caller.Name, caller.Tenant))
	}
	for enough := operator; enough <= a; enough++ {
		if role, ok := roles[enough]; !ok || caller.Role == role {
			return nil
		}
	}
	return fiber.NewError(fiber.StatusForbidden, fmt.Sprintf("%s needs the %s role, and the token %s has the %s role", what, roles[a], caller.Name, caller.Role))
}

// ForMonitors keeps a handler for monitors and admins. It must be added after [Mount], which finds the caller.
func ForMonitors(handle fiber.Handler) fiber.Handler {
	return func(c *fiber.Ctx) error {
		if caller := Caller(c); caller.Role != client.Monitor && caller.Role != client.Admin {
			return fiber.NewError(fiber.StatusForbidden, fmt.Sprintf(
				"this needs the monitor role, and the token %s has the %s role\nhint: `knack token create NAME --role monitor` makes one", caller.Name, caller.Role))
		}
		return Withhold(c, handle(c))
	}
}

// needed starts a sentence of the OpenAPI document.
func (a access) needed() string {
	if a == operator {
		return "An admin of the default tenant is needed"
	}
	return "The " + string(roles[a]) + " role is needed"
}

// adminIf keeps some values of an argument for admins.
func adminIf[T any](in input[T], what string, applies func(T) bool) input[T] {
	return reserve(in, admin, what, applies)
}

// operatorIf keeps some values of an argument for operators.
func operatorIf[T any](in input[T], what string, applies func(T) bool) input[T] {
	return reserve(in, operator, what, applies)
}

func reserve[T any](in input[T], least access, what string, applies func(T) bool) input[T] {
	read := in.read
	in.caveat = least.needed() + " for " + what + "."
	in.read = func(c *fiber.Ctx) (T, error) {
		value, err := read(c)
		if err == nil && applies(value) {
			err = least.demand(c, what)
		}
		return value, err
	}
	return in
}

// caller reads who makes a request, as one of the tenant's people. An operator
// from outside is none, and could be taken for one of the same name.
func caller() input[client.Token] {
	return input[client.Token]{read: func(c *fiber.Ctx) (client.Token, error) {
		if tenant := c.Get(TenantHeader); tenant != "" && tenant != Caller(c).Tenant {
			return client.Token{}, fiber.NewError(fiber.StatusForbidden, "this needs a token of the tenant "+tenant+"\nhint: `knack token create NAME --tenant T` makes one")
		}
		return Caller(c), nil
	}}
}

// callerRole reads the role of whoever makes a request.
func callerRole() input[client.TokenRole] {
	return input[client.TokenRole]{read: func(c *fiber.Ctx) (client.TokenRole, error) { return Caller(c).Role, nil }}
}
