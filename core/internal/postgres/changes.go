package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/fault"
)

// A process keeps some of a tenant's data in memory. Each write has a number and lists the keys of what it changed, and a
// refresh reads the keys of the writes since the last one. Writes take their numbers under the lock of the tenant's row, so
// they commit in that order, and none is missed.

// logLength is the number of writes whose keys are kept. A process that is further behind reads everything again.
const logLength = 5000

// Changes says what has been written since a follower was last called. It may repeat what this process wrote itself.
type Changes struct {
	Keys []string
	// All says that anything may have changed, as after a restore.
	All bool
}

// position is how far a process has followed a tenant's writes.
type position struct {
	// era changes when the log no longer says what changed.
	era            string
	change, intake int64
}

// Follow has changed called whenever a refresh finds something. It must not block, or use the database.
func (t *Tenant) Follow(changed func(Changes)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.followers = append(t.followers, changed)
}

// Refresh tells the followers of all that was written before it was called. Calls that wait together share one query.
func (t *Tenant) Refresh(ctx context.Context) error {
	before := t.refreshes.Load()
	t.refreshing.Lock()
	defer t.refreshing.Unlock()
	if t.refreshes.Load() == before {
		t.refreshes.Add(1)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), quick)
		defer cancel()
		// The first query after a restart of the server may meet a connection from before it.
		if t.refreshed = t.refresh(ctx); errors.Is(t.refreshed, fault.ErrAway) && ctx.Err() == nil {
			t.refreshed = t.refresh(ctx)
		}
	}
	return t.refreshed
}

func (t *Tenant) refresh(ctx context.Context) error {
	t.mu.Lock()
	was := t.seen
	t.mu.Unlock()
	var now position
	var keys []string
	err := t.Pool.QueryRow(ctx, `
		SELECT era::text, change, intake,
			CASE WHEN change - $2 BETWEEN 1 AND $3 THEN ARRAY(SELECT DISTINCT unnest(keys) FROM changes c WHERE c.tenant = t.id AND c.change > $2) END
		FROM tenants t, require_schema($4) WHERE id = $1`, t.ID, was.change, logLength, t.schema).Scan(&now.era, &now.change, &now.intake, &keys)
	if errors.Is(err, pgx.ErrNoRows) {
		return t.removed()
	} else if err != nil {
		return t.DB.Explain(err) // a request that gives up soon must not end a pass
	}
	for i := range keys {
		keys[i] = FromText(keys[i])
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// A smaller number means that the database was put back to an earlier time.
	changes := Changes{Keys: keys, All: now.era != was.era || now.change < was.change || now.change-was.change > logLength}
	if changes.All || len(keys) > 0 {
		for _, changed := range t.followers {
			changed(changes)
		}
	}
	if !changes.All {
		now.change = max(now.change, t.seen.change) // this process may have written meanwhile
	}
	t.seen = now
	return nil
}

// Intake returns, as of the last refresh, the value of the column "intake". Each write made while uploads are paused raises it.
func (t *Tenant) Intake() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.seen.intake
}

// HoldBack names the function that stores the writes which are held back in memory. [Tenant.Write] calls it first, so that
// writes reach the database in the order in which they were made. Call it before the tenant is used.
func (t *Tenant) HoldBack(flush func() error) { t.flush = flush }

// Write runs the statements that queue adds to a batch, as one transaction. It fails if this process took the tenant's lease, and
// has since lost it or found the database away. Changed lists the keys that other processes' followers are told of.
func (t *Tenant) Write(changed []string, queue func(*pgx.Batch) error) error {
	if err := t.flush(); err != nil {
		return err
	}
	return t.Commit(changed, queue)
}

// Commit is [Tenant.Write] for the one who holds writes back.
func (t *Tenant) Commit(changed []string, queue func(*pgx.Batch) error) error {
	l := t.held.Load()
	var number *int64
	if l != nil {
		number = &l.number
	}
	keys := make([]string, len(changed))
	for i, key := range changed {
		keys[i] = Text(key)
	}
	var batch pgx.Batch
	var change int64
	batch.Queue(`SELECT begin_change($1, $2, $3, $4, $5) FROM require_schema($6)`, t.ID, number, l != nil && l.pauses.Load() > 0, keys, logLength, t.schema).
		QueryRow(func(row pgx.Row) error { return row.Scan(&change) })
	err := queue(&batch)
	if l != nil && l.misread.Load() {
		err = fault.Away("the database %s was away during this work, so the rest of it was not stored\nhint: try again", t.DB)
	}
	if err == nil {
		err = t.Do(func(ctx context.Context) error { return t.Pool.SendBatch(ctx, &batch).Close() })
	}
	if err != nil {
		if l != nil {
			l.failed.Store(true)
		}
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if change == t.seen.change+1 { // nobody else wrote in between
		t.seen.change = change
	}
	return nil
}

// Fence makes tx fail if this process took the tenant's lease and has lost it. The tenant's other writes wait until tx ends.
func (t *Tenant) Fence(ctx context.Context, tx pgx.Tx) error {
	l := t.held.Load()
	if l == nil {
		return nil
	}
	_, err := tx.Exec(ctx, `SELECT begin_change($1, $2, false, '{}', $3) FROM require_schema($4)`, t.ID, l.number, logLength, t.schema)
	return err
}

// NewEra empties a tenant's log of changes in tx, and makes every process drop all that it holds of the tenant in memory.
func NewEra(ctx context.Context, tx pgx.Tx, tenant int32) error {
	_, err := tx.Exec(ctx, `UPDATE tenants SET era = gen_random_uuid(), intake = intake + 1 WHERE id = $1`, tenant)
	if err == nil {
		_, err = tx.Exec(ctx, `DELETE FROM changes WHERE tenant = $1`, tenant)
	}
	return err
}
