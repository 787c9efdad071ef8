// Package home holds what all use cases of one open home share: its folder, its settings and its write lock.
package home

import (
	"cmp"
	"sync"

	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/redact"

	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/client"
)

// Home is one tenant's folder and settings. Its fields do not change once it is open.
type Home struct {
	Dir      string
	Env      place.Env
	Config   config.Config
	Tenant   string
	Redactor *redact.Redactor
	// Top is the default tenant's home, whose folders and settings hold for all.
	Top *Home
	// Masks returns the state of the person's patterns. A pattern that waits for their yes
	// applies to what leaves the machine, through the redactor, and not to what is stored.
	Masks func() *cleaning.Masks
	Cues  cues
	// Writing is held by each operation that changes anything.
	Writing sync.Mutex
}

// CleanText makes a remark from elsewhere fit to be stored and shown.
func (h *Home) CleanText(text string) string { return h.Masks().Storing().Text(skillmd.Visible(text)) }

// IsTenant reports whether h is the hub of a tenant other than the default one. Such a hub
// has no part in this machine: it reads no logs, knows no checkouts and installs nothing.
func (h *Home) IsTenant() bool { return h.Tenant != "" }

func (h *Home) TenantName() string { return cmp.Or(h.Tenant, client.DefaultTenant) }

// OnThisMachine refuses a tenant's hub something that needs this machine's folders.
func (h *Home) OnThisMachine(what string) error {
	if h.IsTenant() {
		return fault.Invalid("the tenant %s cannot %s: it has no part in the hub's machine\nhint: its members send their logs with `knack sync`", h.Tenant, what)
	}
	return nil
}
