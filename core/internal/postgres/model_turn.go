package postgres

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// TakeModelTurn makes this process the only one that calls a model for the tenant. If another is, end is nil. The column
// "calling" stays set if the process is killed, or tells end that calls are left. Any process then asks for a pass.
func (t *Tenant) TakeModelTurn(ctx context.Context) (end func(more bool), _ error) {
	// The connection is in no pool, since its holder goes on to wait for a lease's.
	conn, err := pgx.ConnectConfig(ctx, t.leases.Config().ConnConfig)
	if err != nil {
		return nil, t.Explain(err)
	}
	disconnect := func() { _ = t.DB.Do(conn.Close) } // it is closed even if the server cannot be told
	taken, err := conn.Exec(ctx, `UPDATE tenants SET calling = true WHERE id = $2 AND (SELECT pg_try_advisory_lock($1, $2))`, ModelLock, t.ID)
	if err != nil || taken.RowsAffected() == 0 {
		disconnect()
		return nil, t.Explain(err)
	}
	var pinging sync.WaitGroup
	ended := make(chan struct{})
	pinging.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(leasePing):
				_ = t.DB.Do(conn.Ping) // if the turn is lost, the next holder's call overtakes this one's
			}
		}
	})
	return func(more bool) {
		close(ended)
		pinging.Wait()
		defer disconnect()
		ctx, cancel := context.WithTimeout(context.Background(), quick)
		defer cancel()
		_, _ = conn.Exec(ctx, `UPDATE tenants SET calling = $3 WHERE id = $2 RETURNING pg_advisory_unlock($1, $2)`, ModelLock, t.ID, more) // a failure is as a kill
	}, nil
}
