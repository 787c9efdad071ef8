package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
)

// readOnly marks an endpoint that changes nothing. Any other but a GET goes to the audit log.
func readOnly(e endpoint) endpoint {
	e.readOnly = true
	return e
}

// frequent marks an endpoint that a caller uses many times in a row. It is logged once a minute for each.
func frequent(e endpoint) endpoint {
	e.frequent = true
	return e
}

func (r route) changes() bool {
	method, _ := r.split()
	return method != fiber.MethodGet && !r.readOnly
}

// bodyKey holds a request's body, once that has been decoded.
type bodyKey struct{}

// recorder records a request, given its handler's error. It returns that error, or else its own.
type recorder func(ctx context.Context, failure error) error

type recorderKey struct{}

// takeRecorder returns the recorder of a request whose body has been read. The first to ask must call it, and a
// later one gets one that does nothing. A handler asks only if its work outlives it.
func takeRecorder(c *fiber.Ctx) recorder {
	prepare, ok := c.Locals(recorderKey{}).(func() recorder)
	if !ok {
		return recordNothing
	}
	c.Locals(recorderKey{}, nil)
	return prepare()
}

func recordNothing(_ context.Context, failure error) error { return failure }

func (m *mounted) recorder(c *fiber.Ctx, r route, tenant string) recorder {
	caller, request := Caller(c), c.Locals(bodyKey{})
	if !r.changes() || isDryRun(request) {
		return recordNothing
	}
	if token, ok := request.(client.TokenRequest); ok && caller.Tenant == client.DefaultTenant {
		tenant = cmp.Or(token.Tenant, tenant)
	}
	entry := client.AuditEntry{Actor: caller.Name, Action: r.pattern, Target: r.target(c)}
	return func(ctx context.Context, failure error) error {
		refused := failure != nil && Describe(failure).Status < fiber.StatusInternalServerError
		if entry.Failed = failure != nil; refused || (r.frequent && m.recorded.take(ctx, r.pattern+keyOf(caller)) > 0) {
			return failure
		}
		if err := m.record(ctx, caller, tenant, entry); err != nil && failure == nil {
			return fmt.Errorf("the change was made, but not recorded: %w", err)
		}
		return failure
	}
}

// record writes to the log of the tenant in which a caller acted, and to the caller's own.
func (m *mounted) record(ctx context.Context, caller client.Token, tenant string, entry client.AuditEntry) error {
	write := func(tenant string, e client.AuditEntry) error {
		hub, err := m.hub(ctx, tenant)
		if err != nil {
			return err
		}
		return hub.Auth().Record(ctx, e)
	}
	if tenant == caller.Tenant {
		return write(tenant, entry)
	}
	// A tenant is told what an operator did there, but no name of another tenant's.
	home, abroad := entry, entry
	home.Target = strings.TrimSpace("tenant=" + tenant + " " + entry.Target)
	if caller.Name != ownerName {
		abroad.Actor = "(operator)"
	}
	return errors.Join(write(caller.Tenant, home), write(tenant, abroad))
}

func isDryRun(request any) bool {
	v := reflect.ValueOf(request)
	if v.Kind() != reflect.Struct {
		return false
	}
	field := v.FieldByName("DryRun")
	return field.Kind() == reflect.Bool && field.Bool()
}

// target names what a request acts on. A body may hold secrets and logs, so only the fields named here are taken from it.
func (r route) target(c *fiber.Ctx) string {
	var pairs []string
	add := func(key, value string) {
		if strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || r == '"' || !unicode.IsPrint(r) }) {
			value = strconv.Quote(value)
		}
		if value != "" {
			pairs = append(pairs, key+"="+value)
		}
	}
	for _, f := range r.fields {
		switch f.in {
		case inPath:
			value, _ := param(f.name).read(c) // the handler has read it
			add(f.name, value)
		case inQuery:
			add(f.name, c.Query(f.name))
		case inBody:
		}
	}
	switch request := c.Locals(bodyKey{}).(type) {
	case client.TokenRequest:
		add("name", request.Name)
		add("role", string(cmp.Or(request.Role, client.Member)))
	case client.FolderRequest:
		add("path", request.Path)
	case client.IgnoreRequest:
		add("path", request.Path)
	case client.ImportRequest:
		add("source", lastPart(cmp.Or(request.Source, request.Name)))
	case client.ForgetRequest:
		add("trajectory", request.Trajectory)
		add("project", request.Project)
		add("person", request.Person)
	case client.Retraction:
		add("trajectories", strconv.Itoa(len(request.Trajectories)))
	case client.TeamSettings:
		if request.Approval != nil {
			add("approval", strconv.FormatBool(*request.Approval))
		}
	case client.ShareRequest:
		add("path", request.Dir)
	case client.ForgeRequest:
		add("trajectory", request.Trajectory)
	}
	return strings.Join(pairs, " ")
}

// lastPart returns the name at the end of a path or a URL, without the user or the query, which may be secret.
func lastPart(source string) string {
	if strings.Contains(source, "://") {
		source, _, _ = strings.Cut(source, "?")
	}
	source = strings.TrimRight(source, `/\`)
	return source[strings.LastIndexAny(source, `/\@`)+1:]
}
