package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/client"
)

// ensureTeamTenant creates the team's tenant once the home holds its owner's own work. It appears whole or not at all: in a
// database as one transaction, and on disk as a folder that is filled under a temporary name.
func (h *Hub) ensureTeamTenant(ctx context.Context) error {
	if made, err := h.home.HasTeamTenant(); err != nil || made {
		return err
	}
	if due, err := h.auth.HoldsOwnWork(); err != nil || !due {
		return err
	}
	h.tenants.copying.Lock()
	defer h.tenants.copying.Unlock()
	if made, err := h.home.HasTeamTenant(); err != nil || made {
		return err
	}
	if err := h.copyTeam(ctx); err != nil {
		return fmt.Errorf("copy what members shared to the tenant %s: %w", client.TeamTenant, err)
	}
	return nil
}

func (h *Hub) copyTeam(ctx context.Context) error {
	if h.InDatabase() {
		return h.teamhub.CopyTeamInDatabase(ctx)
	}
	draft := h.home.TenantDir(".draft")
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.MkdirAll(draft, 0o700); err != nil {
		return err
	}
	if err := h.teamhub.CopyTeam(ctx, draft); err != nil {
		return err
	}
	return os.Rename(draft, h.home.TenantDir(client.TeamTenant))
}

// tenants holds the other tenants' homes that the default tenant has opened.
type tenants struct {
	mu   sync.Mutex
	open map[string]*Hub
	// opened, if set, is called with each newly opened tenant.
	opened func(*Hub)

	// copying is held while the team's tenant is made.
	copying sync.Mutex

	// inDoubt says that a restore into the database may have removed some of the open tenants.
	inDoubt atomic.Bool
	// removed holds those that it has. Requests may still be using them, so they are closed with the rest.
	removed []*Hub
}

// Tenant returns a tenant's home, which has its own store and library. The home of [client.DefaultTenant] is the one that
// [Open] returned, and the others are closed with it. [Hub.CreateToken] creates a tenant. Only the default tenant can reach the
// others.
func (h *Hub) Tenant(ctx context.Context, name string) (*Hub, error) {
	if name == h.home.TenantName() {
		return h, nil
	}
	missing := fault.NotFound("there is no tenant %q\nhint: `knack token list` shows the tenants, and `knack token create NAME --tenant T` makes one", name)
	if h.home.IsTenant() || !home.TenantPattern.MatchString(name) {
		return nil, missing
	}
	if err := h.tenants.dropRemoved(ctx); err != nil {
		return nil, err
	}
	if name == client.TeamTenant && !h.tenants.isOpen(name) {
		if err := h.ensureTeamTenant(ctx); err != nil {
			return nil, err
		}
	}
	h.tenants.mu.Lock()
	defer h.tenants.mu.Unlock()
	if t := h.tenants.open[name]; t != nil {
		return t, nil
	}
	t, err := h.openTenant(ctx, name)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, missing
	} else if err != nil {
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

// makeTenant makes a tenant, unless it exists.
func (h *Hub) makeTenant(ctx context.Context, name string) error {
	if name == h.home.TenantName() {
		return nil
	}
	if h.home.IsTenant() {
		return fault.Invalid("an admin of %s makes tokens only for that tenant\nhint: name no tenant", h.home.Tenant)
	}
	if !home.TenantPattern.MatchString(name) {
		return fault.Invalid("%q cannot name a tenant\nhint: start with a small letter or a digit, and use up to 64 of those and _ -", name)
	}
	var err error
	switch {
	case name == client.TeamTenant: // ensureTeamTenant creates that one
	case h.InDatabase():
		err = h.home.Database.MakeTenant(ctx, name)
	default:
		err = os.MkdirAll(h.home.TenantDir(name), 0o700)
	}
	if err == nil {
		_, err = h.Tenant(ctx, name)
	}
	return err
}

func (h *Hub) openTenant(ctx context.Context, name string) (*Hub, error) {
	t := &Hub{root: h, opts: h.opts, home: &home.Home{Top: h.home, Tenant: name, Dir: place.Resolved(h.home.TenantDir(name)), Cues: home.NewCues()}}
	t.home.Env = place.Env{Home: t.home.Dir, Getenv: func(string) string { return "" }}
	if err := t.reachTenant(ctx); err != nil {
		return nil, err
	}
	cfg := h.home.Config
	cfg.SkillDir = ""
	err := t.openParts(ctx, cfg)
	if err == nil && !h.opts.DryRun {
		err = t.cleanOnOpen(ctx, func(string) {}) // its next pass reports what is left
	}
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return t, nil
}

// reachTenant finds a tenant in the database, or locks its folder. If there is none, the error matches [fault.ErrNotFound].
func (h *Hub) reachTenant(ctx context.Context) (err error) {
	if h.root.InDatabase() {
		h.home.Database, err = h.root.home.Database.Tenant(ctx, h.home.Tenant)
		return err
	}
	if _, err := os.Stat(h.root.home.TenantDir(h.home.Tenant)); errors.Is(err, fs.ErrNotExist) {
		return fault.ErrNotFound
	}
	briefly, cancel := context.WithTimeout(ctx, time.Second) // short, because this blocks the other tenants
	defer cancel()
	return h.acquire(briefly, func(string) {})
}

// dropRemoved forgets the open tenants that a restore has removed. One that comes back is a new tenant with the same name.
func (ts *tenants) dropRemoved(ctx context.Context) error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if !ts.inDoubt.Swap(false) {
		return nil
	}
	for name, t := range ts.open {
		if err := t.Refresh(ctx); errors.Is(err, fault.ErrNotFound) {
			delete(ts.open, name)
			ts.removed = append(ts.removed, t)
		} else if err != nil {
			ts.inDoubt.Store(true)
			return err
		}
	}
	return nil
}

func (ts *tenants) isOpen(name string) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.open[name] != nil
}

func (ts *tenants) close() error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	var errs []error
	for _, t := range slices.AppendSeq(ts.removed, maps.Values(ts.open)) {
		errs = append(errs, t.close())
	}
	return errors.Join(errs...)
}

// eachOpenTenant calls run, in a goroutine of its own, for the default tenant and for each other that is open or is opened
// later. The function that it returns blocks until they have all returned.
func (h *Hub) eachOpenTenant(run func(*Hub)) (wait func()) {
	var watching sync.WaitGroup
	start := func(t *Hub) { watching.Go(func() { run(t) }) }
	start(h)
	h.tenants.mu.Lock()
	h.tenants.opened = start
	for _, t := range h.tenants.open {
		start(t)
	}
	h.tenants.mu.Unlock()
	return func() {
		h.tenants.mu.Lock()
		h.tenants.opened = nil
		h.tenants.mu.Unlock()
		watching.Wait()
	}
}

// Watch runs the pass of [Hub.Learn] at once, and again whenever a log has settled or other work is due, until ctx ends. It
// never approves a large backlog of model work on this machine's logs, and never resumes a paused install. A pass that fails is logged and tried
// again. After each pass, the process returns memory to the system. Watch does the same for each tenant, and syncs with the
// team's hub if this home has joined one. A hub in PostgreSQL only learns from uploads, and shares that work with its other
// processes. A nil logger means [slog.Default].
func (h *Hub) Watch(ctx context.Context, logger *slog.Logger) {
	if logger == nil {
		logger = slog.Default()
	}
	if h.InDatabase() {
		h.watchDatabase(ctx, logger)
		return
	}
	defer h.eachOpenTenant(func(t *Hub) {
		if t == h {
			t.daemon.Watch(ctx, logger)
		} else {
			t.daemon.Watch(ctx, logger.With("tenant", t.home.Tenant))
		}
	})()
	names, err := h.home.Tenants(ctx)
	if err != nil {
		logger.Error("the tenants could not be listed", "error", err)
	}
	for _, name := range names {
		if _, err := h.Tenant(ctx, name); err != nil && !errors.Is(err, fault.ErrNotFound) && ctx.Err() == nil {
			logger.Error("a tenant could not be opened; its next request tries again", "error", err)
		}
	}
	<-ctx.Done()
}
