// Package load puts whole tenants into PostgreSQL, each time as one transaction: a new one, or all those of a backup.
package load

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/postgres/records"
	"github.com/knack/knack/core/internal/postgres/repos"
	"github.com/knack/knack/core/internal/store"
)

// Content is what a tenant is to hold: all of a store, and some skills of a library. The zero value is nothing.
type Content struct {
	Store   *store.Store
	Library *library.Library
	Skills  []string
}

func (c Content) fill(ctx context.Context, tx pgx.Tx, tenant int32) error {
	if err := records.Replace(ctx, tx, tenant, c.Store); err != nil {
		return err
	}
	return repos.Replace(ctx, tx, tenant, c.Library, c.Skills)
}

// NewTenant makes a tenant with what was read from another, unless it exists. It fails if that one's lease was lost meanwhile.
func NewTenant(ctx context.Context, from *postgres.Tenant, name string, c Content) error {
	return from.Explain(pgx.BeginFunc(ctx, from.Pool, func(tx pgx.Tx) error {
		var id int32
		err := tx.QueryRow(ctx, `INSERT INTO tenants (name) VALUES ($1) ON CONFLICT DO NOTHING RETURNING id`, name).Scan(&id)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		if err := c.fill(ctx, tx, id); err != nil {
			return err
		}
		return from.Fence(ctx, tx)
	}))
}

// Restore is a transaction that replaces all tenants. Until it ends, other connections can read what it replaces, but no pass
// runs, and no decision, token or upload is stored.
type Restore struct {
	tx pgx.Tx
	// unfilled has the ID of each tenant from before the restore, until it is filled.
	unfilled map[string]int32
}

var errNewTenant = errors.New("a tenant was made while the others were locked")

// Hub waits for the passes and uploads in progress, and calls fill. It then deletes the tenants that were not filled, signs all
// browsers out, and commits. If fill fails, nothing is changed.
func Hub(ctx context.Context, db *postgres.DB, fill func(*Restore) error) error {
	for {
		var refused error
		err := pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error {
			r := &Restore{tx: tx}
			if err := r.lock(ctx); err != nil {
				return err
			}
			if refused = fill(r); refused != nil {
				return refused
			}
			return r.finish(ctx)
		})
		if refused != nil {
			return refused
		} else if !errors.Is(err, errNewTenant) {
			return db.Explain(err)
		}
	}
}

// lock takes every tenant's lease on the transaction's own connection, since there may be more tenants than connections.
func (r *Restore) lock(ctx context.Context) error {
	// However long the restore takes, the server's own time limits must not end it.
	if _, err := r.tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0`); err != nil {
		return err
	}
	rows, _ := r.tx.Query(ctx, `SELECT id FROM tenants ORDER BY id`) // rows has the error
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int32])
	if err != nil {
		return err
	}
	// The leases come first, since their holders need the other two locks in order to finish.
	var batch pgx.Batch
	for _, lock := range []int32{postgres.LeaseLock, postgres.IntakeLock} {
		for _, id := range ids {
			batch.Queue(`SELECT pg_advisory_xact_lock($1, $2)`, lock, id)
		}
	}
	batch.Queue(`LOCK TABLE tenants IN EXCLUSIVE MODE`) // a write that needs no lease, such as a revocation, waits for this
	if err := r.tx.SendBatch(ctx, &batch).Close(); err != nil {
		return err
	}
	var name string
	var id int32
	r.unfilled = map[string]int32{}
	rows, _ = r.tx.Query(ctx, `UPDATE tenants SET lease = lease + 1, leased = false, oldest_taken = NULL RETURNING name, id`)
	_, err = pgx.ForEachRow(rows, []any{&name, &id}, func() error {
		if r.unfilled[name] = id; !slices.Contains(ids, id) {
			return errNewTenant
		}
		return nil
	})
	return err
}

// Fill makes a tenant hold some content and nothing else. Pass its error through [postgres.DB.Explain].
func (r *Restore) Fill(ctx context.Context, name string, c Content) (err error) {
	id, exists := r.unfilled[name]
	if delete(r.unfilled, name); !exists {
		err = r.tx.QueryRow(ctx, `INSERT INTO tenants (name) VALUES ($1) RETURNING id`, name).Scan(&id)
	}
	if err == nil {
		err = c.fill(ctx, r.tx, id)
	}
	if err != nil {
		return fmt.Errorf("the tenant %s: %w", name, err)
	}
	return nil
}

func (r *Restore) finish(ctx context.Context) error {
	gone := slices.Collect(maps.Values(r.unfilled))
	for _, id := range gone {
		if err := (Content{}).fill(ctx, r.tx, id); err != nil {
			return err
		}
	}
	var batch pgx.Batch
	batch.Queue(`DELETE FROM tenants WHERE id = ANY($1)`, gone)
	batch.Queue(`DELETE FROM search_totals WHERE tenant = ANY($1)`, gone)
	batch.Queue(`DELETE FROM sign_ins`)
	return r.tx.SendBatch(ctx, &batch).Close()
}
