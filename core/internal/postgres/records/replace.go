package records

import (
	"bytes"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/store/kv"
)

// Replace makes a tenant's records, in tx, those of another store. If from is nil, it only deletes them.
// Once tx commits, every process drops what it holds of the tenant in memory, and a pass is due.
func Replace(ctx context.Context, tx pgx.Tx, tenant int32, from *store.Store) error {
	batch, size := &pgx.Batch{}, 0
	batch.Queue(`SELECT pg_advisory_xact_lock($1, $2)`, postgres.IntakeLock, tenant)
	batch.Queue(`UPDATE tenants SET learnt = 0, unfinished = true WHERE id = $1`, tenant)
	for _, t := range tables() {
		if t.written != "" {
			batch.Queue("DELETE FROM "+t.name+" WHERE tenant = $1", tenant)
		}
	}
	if from != nil {
		err := from.EachRecord(func(key string, value []byte) error {
			t, err := tableOf(key)
			if err == nil {
				err = t.queue(batch, tenant, kv.Change{Key: key, Value: bytes.Clone(value)})
			}
			if size += len(value); err == nil && (batch.Len() >= mostHeldRecords || size >= mostHeldBytes) {
				err, batch, size = tx.SendBatch(ctx, batch).Close(), &pgx.Batch{}, 0
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	// A session's next upload must come after those that wait.
	batch.Queue(`SELECT setval('uploads_number_seq', max(number)) FROM uploads HAVING max(number) >= (SELECT last_value FROM uploads_number_seq)`)
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	return postgres.NewEra(ctx, tx, tenant)
}
