package api

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// TenantHeader lets an operator act in another tenant.
const TenantHeader = "Knack-Tenant"

// anyTenant marks an operator's endpoint that has a use in each tenant. The others serve only the default one.
func anyTenant(e endpoint) endpoint {
	e.anyTenant = true
	return e
}

// mounted is the API of a hub and its tenants. Each has a table of routes that is bound to its own hub.
type mounted struct {
	root   *core.Hub
	gate   *gate
	tables sync.Map // from *core.Hub to []route

	readsOnly bool
}

func (m *mounted) hub(ctx context.Context, tenant string) (*core.Hub, error) {
	if tenant == client.DefaultTenant {
		return m.root, nil
	}
	return m.root.Tenant(ctx, tenant)
}

func (m *mounted) table(hub *core.Hub) []route {
	table, ok := m.tables.Load(hub)
	if !ok {
		table, _ = m.tables.LoadOrStore(hub, withDocument(routes(hub, m.gate)))
	}
	return table.([]route)
}

// serve answers with the route at index i of the caller's table.
func (m *mounted) serve(c *fiber.Ctx, i int) error {
	r, caller := m.table(m.root)[i], Caller(c)
	if err := r.access.demand(c, r.pattern); err != nil {
		return err
	}
	// The one operator's route that is readOnly, the doctor, calls models.
	if reads := c.Method() == fiber.MethodGet || r.readOnly && r.access != operator; m.readsOnly && !reads {
		return fiber.NewError(fiber.StatusServiceUnavailable, "the hub is busy, and answers only reads")
	}
	tenant := cmp.Or(c.Get(TenantHeader), caller.Tenant)
	if tenant != caller.Tenant {
		if err := operator.demand(c, "naming another tenant"); err != nil {
			return err
		}
	}
	hub, err := m.hub(c.UserContext(), tenant)
	if err != nil {
		return discreetly(c, "", err)
	}
	if hub != m.root && r.access == operator && !r.anyTenant {
		return fiber.NewError(fiber.StatusBadRequest,
			fmt.Sprintf("%s acts on the hub's machine, in which the tenant %s has no part\nhint: leave out --tenant", r.pattern, tenant))
	}
	r = m.table(hub)[i]
	c.Locals(recorderKey{}, func() recorder { return m.recorder(c, r, tenant) })
	err = r.handle(c)
	if err = takeRecorder(c)(c.UserContext(), err); hub == m.root {
		return err
	}
	return discreetly(c, hub.Dir(), err)
}

// withheld is a failure whose caller is told less than the daemon's log is.
type withheld struct {
	error
	answer *client.Error
}

// discreetly keeps the hub's machine out of the answer to a caller of any but the default
// tenant: the cause of a failure, and where the tenant's folder, dir, lies.
func discreetly(c *fiber.Ctx, dir string, err error) error {
	tenant := Caller(c).Tenant
	if tenant == client.DefaultTenant {
		return err
	}
	alias := "tenants/" + tenant
	if err != nil {
		answer := Describe(err)
		if answer.Status == fiber.StatusInternalServerError {
			answer.Message = "the hub failed; its log has the cause\nhint: tell the person who runs it"
		} else if dir != "" {
			answer.Message = strings.ReplaceAll(answer.Message, dir, alias)
		}
		return withheld{err, answer}
	}
	if !bytes.HasPrefix(c.Response().Header.ContentType(), []byte(fiber.MIMEApplicationJSON)) {
		return nil
	}
	quoted, err := Encode(dir)
	if inJSON := bytes.Trim(quoted, `"`); err == nil && bytes.Contains(c.Response().Body(), inJSON) {
		c.Response().SetBodyRaw(bytes.ReplaceAll(c.Response().Body(), inJSON, []byte(alias)))
	}
	return err
}
