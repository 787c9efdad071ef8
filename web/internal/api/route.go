package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"
)

// route is one line of the API.
type route struct {
	// pattern is a method, a space and a path, in which ":key" stands for a segment.
	pattern string
	access  access
	summary string
	endpoint
}

func (r route) split() (method, path string) {
	method, path, _ = strings.Cut(r.pattern, " ")
	return method, path
}

// endpoint is a handler, and what it takes and gives.
type endpoint struct {
	handle fiber.Handler
	fields []field
	caveat string
	result reflect.Type
	// line is the type of each line that a client gets if it accepts JSON lines, or nil.
	line reflect.Type

	// These are set by the functions readOnly, anyTenant and frequent.
	readOnly, anyTenant, frequent bool
}

// field is a part of a request. A body has no name.
type field struct {
	in   location
	name string
	typ  reflect.Type
}

type location string

const (
	inPath  location = "path"
	inQuery location = "query"
	inBody  location = "body"
)

// input is a method's argument, and the parts of a request that it is read from.
type input[T any] struct {
	read   func(*fiber.Ctx) (T, error)
	fields []field
	// caveat says who may send which values.
	caveat string
}

// plain answers with the result of a method that takes no argument.
func plain[Out any](method func(context.Context) (Out, error)) endpoint {
	nothing := input[struct{}]{read: func(*fiber.Ctx) (struct{}, error) { return struct{}{}, nil }}
	return with(nothing, func(ctx context.Context, _ struct{}) (Out, error) { return method(ctx) })
}

// with answers with the result of a method whose argument is read from the request.
func with[In, Out any](in input[In], method func(context.Context, In) (Out, error)) endpoint {
	return endpoint{fields: in.fields, caveat: in.caveat, result: reflect.TypeFor[Out](), handle: func(c *fiber.Ctx) error {
		argument, err := in.read(c)
		if err != nil {
			return err
		}
		out, err := method(c.UserContext(), argument)
		if err != nil {
			return err
		}
		if !isOperator(Caller(c)) {
			hideMachine(&out)
		}
		return c.JSON(out)
	}}
}

type pair[A, B any] struct {
	a A
	b B
}

func both[A, B any](a input[A], b input[B]) input[pair[A, B]] {
	return input[pair[A, B]]{fields: slices.Concat(a.fields, b.fields), caveat: cmp.Or(a.caveat, b.caveat), read: func(c *fiber.Ctx) (p pair[A, B], err error) {
		if p.a, err = a.read(c); err == nil {
			p.b, err = b.read(c)
		}
		return p, err
	}}
}

// with2 and with3 are with for methods of more arguments.
func with2[A, B, Out any](a input[A], b input[B], method func(context.Context, A, B) (Out, error)) endpoint {
	return with(both(a, b), func(ctx context.Context, p pair[A, B]) (Out, error) { return method(ctx, p.a, p.b) })
}

func with3[A, B, C, Out any](a input[A], b input[B], c input[C], method func(context.Context, A, B, C) (Out, error)) endpoint {
	return with2(a, both(b, c), func(ctx context.Context, a A, p pair[B, C]) (Out, error) { return method(ctx, a, p.a, p.b) })
}

// body reads a JSON body. No body is the zero request.
func body[T any]() input[T] {
	return input[T]{fields: []field{{inBody, "", reflect.TypeFor[T]()}}, read: func(c *fiber.Ctx) (request T, err error) {
		defer func() { c.Locals(bodyKey{}, request) }()
		raw := c.BodyRaw() // Body would decompress it, past any limit
		if len(raw) == 0 {
			return request, nil
		}
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields() // a misspelt dry_run must not make a real run
		if err := decoder.Decode(&request); err != nil {
			return request, fiber.NewError(fiber.StatusBadRequest, "the request's body is malformed: "+err.Error())
		}
		return request, nil
	}}
}

func query(key string) input[string] {
	return input[string]{fields: []field{{inQuery, key, reflect.TypeFor[string]()}}, read: func(c *fiber.Ctx) (string, error) {
		return c.Query(key), nil
	}}
}

func param(key string) input[string] {
	return input[string]{fields: []field{{inPath, key, reflect.TypeFor[string]()}}, read: func(c *fiber.Ctx) (string, error) {
		value, err := url.PathUnescape(c.Params(key))
		if err != nil {
			return "", fiber.NewError(fiber.StatusBadRequest, "the request's path is malformed: "+err.Error())
		}
		return value, nil
	}}
}
