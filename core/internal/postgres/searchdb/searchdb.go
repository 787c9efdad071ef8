// Package searchdb keeps a tenant's search index in PostgreSQL: the sessions' words in tsvectors, and their vectors in pgvector.
// Package fulltext ranks what it lists.
//
// Triggers give a session a new change number whenever it is written, and delete its rows when its text is erased. A process
// notes that number, reads the session, and writes only if the number is still the same. So it cannot put erased text back.
package searchdb

import (
	"context"
	"maps"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/postgres"
)

// Index is a tenant's index. It is safe for concurrent use, by any number of processes.
type Index struct {
	tenant   *postgres.Tenant
	sessions fulltext.Sessions

	// turn holds a value while one of this process's searches catches up, and catchUps counts those that have begun.
	turn     chan struct{}
	catchUps atomic.Int64
	// caughtUp is how the last of them ended. It is nil if that failed.
	caughtUp *fulltext.Status
}

// New returns the index of a tenant's sessions.
func New(tenant *postgres.Tenant, sessions fulltext.Sessions) *Index {
	return &Index{tenant: tenant, sessions: sessions, turn: make(chan struct{}, 1)}
}

// Search indexes the sessions that changed last, and returns the best hit of each of the best sessions, best first.
// Meaning is nil unless the query has a vector.
func (x *Index) Search(ctx context.Context, q fulltext.Query, meaning fulltext.Meaning) ([]fulltext.Hit, fulltext.Status, error) {
	status, err := x.catchUp(ctx)
	if err != nil {
		return nil, status, err
	}
	hits, unread, err := fulltext.Find(ctx, q, lists{x}, status.Totals, meaning, x.sessions)
	maps.Copy(status.Unread, unread)
	if err == nil {
		err = away(unread)
	}
	return hits, status, err
}

// count fills in the totals, and the number of sessions that were due at a change number and still are.
func (x *Index) count(ctx context.Context, upTo int64, s *fulltext.Status) error {
	return x.tenant.Explain(x.tenant.Pool.QueryRow(ctx, `
		SELECT coalesce(sum(sessions), 0), coalesce(sum(atoms), 0), coalesce(sum(parts), 0), coalesce(sum(terms), 0),
			(SELECT count(*) FROM search_sessions WHERE tenant = $1 AND state = 'due' AND change <= $2)
		FROM search_totals WHERE tenant = $1`, x.tenant.ID, upTo).Scan(&s.Sessions, &s.Atoms, &s.Parts, &s.Terms, &s.Behind))
}

// byIndex sets, for one transaction, that the planner uses indexes. It takes no account of the cost of reading a large
// tsvector or vector, and so would often read them all.
const byIndex = `SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true), set_config('max_parallel_workers_per_gather', '0', true)`

// lookUp runs the queries that queue adds to a batch, as one transaction that uses the indexes.
func (x *Index) lookUp(ctx context.Context, queue func(*pgx.Batch)) error {
	var batch pgx.Batch
	batch.Queue(byIndex)
	queue(&batch)
	return x.tenant.Explain(x.tenant.Pool.SendBatch(ctx, &batch).Close())
}

// queueRows adds a query whose one column is of rows. They come as one array, which is faster than one by one.
func queueRows(batch *pgx.Batch, into *[]fulltext.Row, query string, args ...any) {
	batch.Queue("SELECT ARRAY("+query+")", args...).QueryRow(func(result pgx.Row) error {
		var ids []int64
		err := result.Scan(&ids)
		*into = make([]fulltext.Row, len(ids))
		for i, id := range ids {
			(*into)[i] = fulltext.Row(id)
		}
		return err
	})
}

// begin starts a transaction that PostgreSQL ends if this process stalls, since a pass may be waiting for its locks.
func (x *Index) begin(ctx context.Context, do func(pgx.Tx) error) error {
	options := pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'; ` + byIndex}
	return x.tenant.Explain(pgx.BeginTxFunc(ctx, x.tenant.Pool, options, do))
}

// endOf returns the last row that a session can have.
func endOf(session int64) fulltext.Row { return fulltext.AtomRow(session+1, 0) - 1 }
