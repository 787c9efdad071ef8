package core

import (
	"context"
	"log/slog"

	"github.com/knack/knack/core/internal/app/daemon"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/sdk/client"
)

// InDatabase reports whether $KNACK_DATABASE_URL is set. [Open] then opens the hub in that PostgreSQL database, which any
// number of processes may do at once, and takes only the settings and the adapters from the home's folder.
func (opts Options) InDatabase() bool { return opts.getenv()(postgres.Variable) != "" }

// InDatabase reports whether the hub is in PostgreSQL.
func (h *Hub) InDatabase() bool { return h.home.Database != nil }

// Refresh makes all that the hub's other processes have done so far visible to this one. Package web calls it for each request.
func (h *Hub) Refresh(ctx context.Context) error { return h.store.Refresh(ctx) }

// JustRestored reports whether the tenant was restored into its database, and no pass has finished since. Until one has, it may
// hold what was forgotten after the backup, so package web serves it only to an operator.
func (h *Hub) JustRestored() (bool, error) {
	if !h.InDatabase() {
		return false, nil
	}
	return home.JustRestored(h.store)
}

// connect is [lockHome] for a hub in PostgreSQL.
func connect(ctx context.Context, opts Options) (_ *Hub, err error) {
	h := &Hub{opts: opts, home: &home.Home{Cues: home.NewCues()}}
	h.home.Top = h.home
	if h.home.Env, h.home.Dir, err = home.Locate(opts.Getenv); err != nil {
		return nil, err
	}
	db, err := postgres.Open(ctx, opts.Getenv(postgres.Variable))
	if err != nil {
		return nil, err
	}
	if h.home.Database, err = db.Tenant(ctx, client.DefaultTenant); err != nil {
		db.Close()
		return nil, err
	}
	h.home.Database.Follow(func(c postgres.Changes) {
		if c.All {
			h.tenants.inDoubt.Store(true)
		}
	})
	return h, nil
}

// watchDatabase is [Hub.Watch] for a hub in PostgreSQL.
func (h *Hub) watchDatabase(ctx context.Context, logger *slog.Logger) {
	h.home.Serving.Store(true)
	h.home.NoteDatabase(h.home.Database.String())
	worker, err := daemon.NewShared(h.home.Database.DB, logger, func(ctx context.Context, name string) (*daemon.Service, error) {
		if err := h.Refresh(ctx); err != nil { // a restore may have replaced the tenant
			return nil, err
		}
		t, err := h.Tenant(ctx, name)
		if err != nil {
			return nil, err
		}
		return t.daemon, nil
	})
	if err != nil {
		logger.Error("this process will not learn", "error", err)
		return
	}
	defer h.eachOpenTenant(func(t *Hub) { worker.Forward(ctx, t.daemon) })()
	worker.Run(ctx)
}
