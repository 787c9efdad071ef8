package records

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/store"
)

// A tenant's writes take turns, so each statement here sees all that were made before it.

// AddToken implements [store.Operations].
func (r *Records) AddToken(key string, t store.Token) (added bool, err error) {
	return r.writeIf(tokens.prefix+key, `INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		r.tenant.ID, postgres.Text(key), t.Digest, t.Role, t.Tenant, t.Created, optionalInstant{&t.Expires})
}

// AppendAudit implements [store.Operations].
func (r *Records) AppendAudit(e store.AuditEntry) error {
	return r.exec(`INSERT INTO audit_log SELECT $1, coalesce(max(id), 0) + 1, $2, $3, $4, $5, $6 FROM audit_log WHERE tenant = $1`,
		append([]any{r.tenant.ID}, auditColumns(&e)...)...)
}

// AddSpending implements [store.Operations].
func (r *Records) AddSpending(day string, change domain.Spend, limit int) (before domain.Spend, added bool, err error) {
	err = r.tenant.Write(nil, func(batch *pgx.Batch) error {
		batch.Queue(`INSERT INTO model_spending VALUES ($1, $2, 0, 0, 0, 0) ON CONFLICT DO NOTHING`, r.tenant.ID, day)
		batch.Queue(`SELECT calls, cached, input, output FROM model_spending WHERE tenant = $1 AND day = $2`, r.tenant.ID, day).
			QueryRow(func(row pgx.Row) error { return row.Scan(&before.Calls, &before.Cached, &before.Input, &before.Output) })
		batch.Queue(`
			UPDATE model_spending SET calls = calls + $3, cached = cached + $4, input = input + $5, output = output + $6
			WHERE tenant = $1 AND day = $2 AND input + $5 + output + $6 <= $7`, r.tenant.ID, day, change.Calls, change.Cached, change.Input, change.Output, limit).
			Exec(changedRow(&added))
		return nil
	})
	return before, added, err
}

// UpdateRecord implements [store.Operations], for a table of documents. It starts again if another process wrote meanwhile.
func (r *Records) UpdateRecord(key string, change func([]byte) ([]byte, error)) error {
	t, err := tableOf(key)
	for stored := false; err == nil && !stored; {
		var before, after []byte
		if before, err = r.read(t, key); err != nil {
			break
		}
		if after, err = change(before); err != nil {
			break
		}
		stored, err = r.writeIf(key, t.upsert+` WHERE `+t.name+`.record::text = $4`, r.tenant.ID, postgres.Text(key[len(t.prefix):]), string(after), string(before))
	}
	return err
}

// EraseDeleted implements [store.Operations]. It empties the log of changes, which names records that are gone.
// PostgreSQL itself reuses the space of deleted rows after a vacuum.
func (r *Records) EraseDeleted(ctx context.Context) error {
	if err := r.Sync(); err != nil {
		return err
	}
	return r.tenant.Explain(pgx.BeginFunc(ctx, r.tenant.Pool, func(tx pgx.Tx) error { return postgres.NewEra(ctx, tx, r.tenant.ID) }))
}

// exec makes a write of one statement.
func (r *Records) exec(statement string, args ...any) error {
	return r.tenant.Write(nil, func(batch *pgx.Batch) error {
		batch.Queue(statement, args...)
		return nil
	})
}

// writeIf runs a statement that may write the record under key, and reports whether it did.
func (r *Records) writeIf(key, statement string, args ...any) (wrote bool, err error) {
	keys := []string{key}
	err = r.tenant.Write(keys, func(batch *pgx.Batch) error {
		batch.Queue(statement, args...).Exec(changedRow(&wrote))
		return nil
	})
	r.expire(keys, false)
	r.follower(keys, false)
	return wrote, err
}

func changedRow(changed *bool) func(pgconn.CommandTag) error {
	return func(tag pgconn.CommandTag) error {
		*changed = tag.RowsAffected() > 0
		return nil
	}
}
