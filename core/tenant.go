package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/client"
)

// tenantName has no capitals, since it names a folder, and some file systems would take two such names for one.
var tenantName = lazy.MustCompile(`^(?:[a-z0-9][a-z0-9_-]{0,63}|` + regexp.QuoteMeta(client.TeamTenant) + `)$`)

// tenants are the hubs that a root has opened below its folder.
type tenants struct {
	mu   sync.Mutex
	open map[string]*Hub
	// opened, unless it is nil, is told of each that is added.
	opened func(*Hub)

	ownWork ownWork
}

// isTenant reports whether h is the hub of a tenant other than the default one. Such a hub
// has no part in this machine: it reads no logs, knows no checkouts and installs nothing.
func (h *Hub) isTenant() bool { return h.root != nil }

// top returns the default tenant's hub, whose settings hold for all.
func (h *Hub) top() *Hub { return cmp.Or(h.root, h) }

func (h *Hub) tenantName() string { return cmp.Or(h.tenant, client.DefaultTenant) }

// onThisMachine refuses a tenant's hub something that needs this machine's folders.
func (h *Hub) onThisMachine(what string) error {
	if h.isTenant() {
		return invalid("the tenant %s cannot %s: it has no part in the hub's machine\nhint: its members send their logs with `knack sync`", h.tenant, what)
	}
	return nil
}

// Tenant returns a tenant's hub, which has a store and a library of its own. That of
// [client.DefaultTenant] is the one that [Open] gave, and the others are closed with it.
// [Hub.CreateToken] makes a tenant. One tenant's hub finds no other.
func (h *Hub) Tenant(ctx context.Context, name string) (*Hub, error) {
	if name == h.tenantName() {
		return h, nil
	}
	missing := notFound("there is no tenant %q\nhint: `knack token list` shows the tenants, and `knack token create NAME --tenant T` makes one", name)
	if h.isTenant() || !tenantName.MatchString(name) {
		return nil, missing
	}
	if name == client.TeamTenant {
		if err := h.setTeamApart(); err != nil {
			return nil, err
		}
	}
	h.tenants.mu.Lock()
	defer h.tenants.mu.Unlock()
	if t := h.tenants.open[name]; t != nil {
		return t, nil
	}
	if _, err := os.Stat(h.tenantDir(name)); errors.Is(err, fs.ErrNotExist) {
		return nil, missing
	}
	t, err := h.openTenant(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("open the tenant %s: %w", name, err)
	}
	if h.tenants.open == nil {
		h.tenants.open = map[string]*Hub{}
	}
	if h.tenants.open[name] = t; h.tenants.opened != nil {
		h.tenants.opened(t)
	}
	return t, nil
}

func (h *Hub) tenantDir(name string) string { return filepath.Join(h.dir, "tenants", name) }

// makeTenant makes a tenant, unless it exists.
func (h *Hub) makeTenant(ctx context.Context, name string) error {
	if name == h.tenantName() {
		return nil
	}
	if h.isTenant() {
		return invalid("an admin of %s makes tokens only for that tenant\nhint: name no tenant", h.tenant)
	}
	if !tenantName.MatchString(name) {
		return invalid("%q cannot name a tenant\nhint: start with a small letter or a digit, and use up to 64 of those and _ -", name)
	}
	if name != client.TeamTenant { // that one is made when it is due
		if err := os.MkdirAll(h.tenantDir(name), 0o700); err != nil {
			return err
		}
	}
	_, err := h.Tenant(ctx, name)
	return err
}

func (h *Hub) openTenant(ctx context.Context, name string) (*Hub, error) {
	t := &Hub{root: h, tenant: name, dir: resolved(h.tenantDir(name)), cues: newCues()}
	t.env = place.Env{Home: t.dir, Getenv: func(string) string { return "" }}
	briefly, cancel := context.WithTimeout(ctx, time.Second) // the other tenants wait meanwhile
	defer cancel()
	if err := t.acquire(briefly, func(string) {}); err != nil {
		return nil, err
	}
	cfg := h.config
	cfg.SkillDir = ""
	err := t.openParts(ctx, cfg)
	if err == nil && !h.leaveStored {
		err = t.cleanOnOpen(ctx, func(string) {}) // its next pass reports what is left
	}
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return t, nil
}

// lendAdapters returns the adapters that work. Why another does not is the owner's business.
func (h *Hub) lendAdapters() (working []loaded, err error) {
	all, err := h.adapters()
	for _, l := range all {
		if l.err = nil; l.Adapter != nil {
			working = append(working, l)
		}
	}
	return working, err
}

func (ts *tenants) close() error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	var errs []error
	for _, t := range ts.open {
		errs = append(errs, t.close())
	}
	return errors.Join(errs...)
}

// watchTenants runs the passes of each tenant, those made later included, until ctx ends. Wait returns after that.
func (h *Hub) watchTenants(ctx context.Context, logger *slog.Logger) (wait func()) {
	var watching sync.WaitGroup
	start := func(t *Hub) { watching.Go(func() { t.watch(ctx, logger.With("tenant", t.tenant)) }) }
	h.tenants.mu.Lock()
	h.tenants.opened = start
	for _, t := range h.tenants.open {
		start(t)
	}
	h.tenants.mu.Unlock()
	watching.Go(func() {
		entries, err := os.ReadDir(h.tenantDir(""))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			logger.Error("the tenants could not be listed", "error", err)
		}
		for _, entry := range entries {
			if _, err := h.Tenant(ctx, entry.Name()); err != nil && !errors.Is(err, ErrNotFound) && ctx.Err() == nil {
				logger.Error("a tenant could not be opened; its next request tries again", "error", err)
			}
		}
	})
	return func() {
		h.tenants.mu.Lock()
		h.tenants.opened = nil
		h.tenants.mu.Unlock()
		watching.Wait()
	}
}
