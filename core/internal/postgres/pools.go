package postgres

import (
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// PoolUse describes one pool of connections.
type PoolUse struct {
	Name             string
	Busy, Idle, Most int32
	// Waited is the time that callers have waited for a connection, in all.
	Waited time.Duration
}

// Pools describes the pool for queries and the one for leases.
func (db *DB) Pools() []PoolUse {
	use := func(name string, s *pgxpool.Stat) PoolUse {
		return PoolUse{name, s.AcquiredConns(), s.IdleConns(), s.MaxConns(), s.EmptyAcquireWaitTime()}
	}
	return []PoolUse{use("queries", db.Pool.Stat()), use("leases", db.leases.Stat())}
}
