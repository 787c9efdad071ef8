// Package home holds what all use cases of one open home share: its folder, its settings and its write lock.
package home

import (
	"cmp"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/store"

	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/client"
)

// Home is one tenant's folder and settings. Its plain fields do not change once it is open.
type Home struct {
	Dir      string
	Env      place.Env
	Config   config.Config
	Tenant   string
	Redactor *redact.Redactor
	// Top is the default tenant's home, whose folders and settings apply to all tenants.
	Top *Home
	// Masks returns the state of the person's mask patterns. A pattern that they have yet to confirm applies to what leaves the
	// machine, through Redactor, but not to what is stored.
	Masks func() *cleaning.Masks
	Cues  Cues
	// Database is the tenant's part of PostgreSQL, or nil if its store and its library are in Dir.
	Database *postgres.Tenant
	// Serving is set in the default tenant's home once this process takes a share of the database's jobs.
	Serving atomic.Bool

	writing, calling sync.Mutex
}

// SettingsOnly returns the person's home with its settings read, and neither locks it nor opens its store.
// Only the store knows which masks wait to be confirmed, so here they all apply.
func SettingsOnly(getenv func(string) string) (_ *Home, err error) {
	h := &Home{}
	if h.Env, h.Dir, err = Locate(getenv); err != nil {
		return nil, err
	}
	if h.Config, _, err = config.Load(filepath.Join(h.Dir, "config.yaml"), getenv); err != nil {
		return nil, err
	}
	if h.Redactor, err = redact.New(h.Config.Ingest.MaskPatterns); err != nil {
		return nil, err
	}
	masks := cleaning.ReadMasks(store.InMemory(), h.Redactor)
	h.Top, h.Masks = h, func() *cleaning.Masks { return masks }
	return h, nil
}

// CleanText redacts text from an outside source, and deals with its invisible characters, so that it is safe to store and show.
func (h *Home) CleanText(text string) string { return h.Masks().Storing().Text(skillmd.Visible(text)) }

// IsTenant reports whether h belongs to a tenant other than the default one. Such a tenant cannot use this machine's files: it
// reads no logs, knows no checkouts and installs nothing.
func (h *Home) IsTenant() bool { return h.Tenant != "" }

// Installs reports whether the home puts skills before this machine's agents. A hub in PostgreSQL does not, since it belongs to
// no one machine, and the folder may also be the home of a person's own library.
func (h *Home) Installs() bool { return !h.IsTenant() && h.Database == nil }

// TenantName returns the tenant's name, which is [client.DefaultTenant] for the default one.
func (h *Home) TenantName() string { return cmp.Or(h.Tenant, client.DefaultTenant) }

// OnThisMachine returns an error unless h is the default tenant's, the only one that may use this machine's files. The argument
// names the refused action, such as "add adapters".
func (h *Home) OnThisMachine(what string) error {
	if h.IsTenant() {
		return fault.Invalid("the tenant %s cannot %s: it has no access to the server's files\nhint: its members send their logs with `knack sync`", h.Tenant, what)
	}
	return nil
}

// Place names where the store and the skills are, for a message: the folder, or the database and the tenant.
func (h *Home) Place() string {
	switch {
	case h.Database == nil:
		return h.Dir
	case h.IsTenant():
		return h.Database.String() + ", tenant " + h.Tenant
	}
	return h.Database.String()
}
