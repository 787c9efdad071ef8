package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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

	// recorded has a turn for each caller whose request to a frequent endpoint is due for the audit log.
	recorded *limit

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
	if err := r.access.demand(c, "this"); err != nil {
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
	if err := RefuseDuringRestore(c, m.root); err != nil { // first, since opening the team's tenant may copy from this one
		return err
	}
	hub, err := m.hub(c.UserContext(), tenant)
	if err == nil && (hub != m.root || caller.Name == ownerName) { // checking a token has refreshed the default tenant
		err = hub.Refresh(c.UserContext())
	}
	if err != nil {
		return Withhold(c, err)
	}
	if err := RefuseDuringRestore(c, hub); err != nil {
		return err
	}
	if hub != m.root && r.access == operator && !r.anyTenant {
		return fiber.NewError(fiber.StatusBadRequest,
			fmt.Sprintf("%s acts on the hub's machine, in which the tenant %s has no part\nhint: leave out --tenant", r.pattern, tenant))
	}
	r = m.table(hub)[i]
	c.Locals(recorderKey{}, func() recorder { return m.recorder(c, r, tenant) })
	err = r.handle(c)
	err = takeRecorder(c)(c.UserContext(), err)
	if isOperator(caller) {
		return err
	}
	if hub == m.root {
		// The owner's first session may have been stored while this request ran. The caller's next goes to the team's tenant.
		if private, unknown := hub.Auth().HoldsOwnWork(); private || unknown != nil {
			err = cmp.Or[error](unknown, fiber.NewError(fiber.StatusServiceUnavailable, "the hub has just moved its team to another tenant\nhint: try again"))
		}
	}
	return discreetly(c, err, hub.Dir(), hub.Place())
}

// RefuseDuringRestore refuses anyone but an operator while [core.Hub.JustRestored] is true.
func RefuseDuringRestore(c *fiber.Ctx, hub *core.Hub) error {
	if isOperator(Caller(c)) {
		return nil
	}
	if restored, err := hub.JustRestored(); err != nil || !restored {
		return Withhold(c, err)
	}
	return fiber.NewError(fiber.StatusServiceUnavailable, "the hub is finishing a restore\nhint: try again soon")
}

func isOperator(caller client.Token) bool {
	return caller.Tenant == client.DefaultTenant && caller.Role == client.Admin
}

// withheld is a failure whose caller is told less than the daemon's log is.
type withheld struct {
	error
	answer *client.Error
}

// Withhold keeps the cause of a failure, which may be nil, from anyone but an operator.
func Withhold(c *fiber.Ctx, err error) error {
	if err == nil {
		return nil
	}
	return discreetly(c, err)
}

// discreetly keeps the hub's machine out of the answer to anyone but an
// operator: the cause of a failure, and the places where the tenant's folder and database lie.
func discreetly(c *fiber.Ctx, err error, places ...string) error {
	if isOperator(Caller(c)) {
		return err
	}
	alias := "tenants/" + Caller(c).Tenant
	if err != nil {
		answer := Describe(err)
		if answer.Status == fiber.StatusInternalServerError {
			answer.Message = "the hub failed; its log has the cause\nhint: tell the person who runs it"
		} else if errors.Is(err, core.ErrAway) {
			answer.Message = "the hub cannot reach its database\nhint: try again soon; if this lasts, tell the person who runs the hub"
		}
		for _, place := range places {
			answer.Message = strings.ReplaceAll(answer.Message, place, alias)
		}
		return withheld{err, answer}
	}
	if !bytes.HasPrefix(c.Response().Header.ContentType(), []byte(fiber.MIMEApplicationJSON)) {
		return nil
	}
	for _, place := range slices.Compact(places) {
		quoted, err := Encode(place)
		if err != nil {
			return err
		}
		if inJSON := bytes.Trim(quoted, `"`); bytes.Contains(c.Response().Body(), inJSON) {
			c.Response().SetBodyRaw(bytes.ReplaceAll(c.Response().Body(), inJSON, []byte(alias)))
		}
	}
	return nil
}

// hideMachine clears the parts of an answer that name folders of the hub's machine outside knack's home.
func hideMachine(answer any) {
	switch a := answer.(type) {
	case *client.SkillVersion:
		a.Installed = []string{}
	case *client.Adapter:
		a.Error = ""
	case *[]client.Adapter:
		for i := range *a {
			hideMachine(&(*a)[i])
		}
	case *client.Status:
		for i := range a.Agents {
			hideMachine(&a.Agents[i].Adapter)
		}
	}
}
