package postgres

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/fault"
)

// Tenant is one tenant's part of the database, as one process sees it. Every table has a column "tenant" that holds its ID.
type Tenant struct {
	*DB
	ID   int32
	Name string

	// held is the lease that this process holds, or nil.
	held atomic.Pointer[lease]
	// flush stores the writes that are held back.
	flush func() error

	// refreshing is held during a refresh, and refreshes counts those that have begun.
	refreshing sync.Mutex
	refreshes  atomic.Int64
	refreshed  error

	mu        sync.Mutex
	seen      position
	followers []func(Changes)
}

// Tenant opens a tenant. If there is none of that name, the error matches [fault.ErrNotFound].
func (db *DB) Tenant(ctx context.Context, name string) (*Tenant, error) {
	t := &Tenant{DB: db, Name: name, flush: func() error { return nil }}
	err := db.Pool.QueryRow(ctx, `SELECT id, era::text, change, intake FROM tenants WHERE name = $1`, name).
		Scan(&t.ID, &t.seen.era, &t.seen.change, &t.seen.intake)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, fault.NotFound("the database %s has no tenant %q", db, name)
	} else if err != nil {
		return nil, db.Explain(err)
	}
	return t, nil
}

func (t *Tenant) removed() error {
	return fault.NotFound("there is no tenant %q any more: a backup without it was restored", t.Name)
}

// MakeTenant makes an empty tenant, unless it exists.
func (db *DB) MakeTenant(ctx context.Context, name string) error {
	_, err := db.Pool.Exec(ctx, `INSERT INTO tenants (name) VALUES ($1) ON CONFLICT DO NOTHING`, name)
	return db.Explain(err)
}

// Tenants returns the names of all tenants in order, with the default one.
func (db *DB) Tenants(ctx context.Context) ([]string, error) {
	rows, _ := db.Pool.Query(ctx, `SELECT name FROM tenants ORDER BY name`) // rows has the error
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return names, db.Explain(err)
}
