package searchdb

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/postgres"
)

const (
	// batchSize is the most sessions that are read at once, and written as one transaction.
	batchSize = 32
	// A search indexes at most so many batches first, and begins none after searchPatience.
	searchBatches  = 8
	searchPatience = 5 * time.Second
)

// due is a session that is to be indexed, as it stood before it was read.
type due struct {
	Number, Change int64
	Key            string
	Digests        []int64
}

// Each of these selects a batch, from the tenant $1 and up to the change number $2.
const (
	// oldestUnclaimed lets processes share a backlog. A claim only saves work: nothing waits for it to end.
	oldestUnclaimed = `
		UPDATE search_sessions SET claimed = now() WHERE number = ANY (ARRAY(
			SELECT number FROM search_sessions WHERE tenant = $1 AND state = 'due' AND change <= $2 AND claimed IS NULL
			ORDER BY change LIMIT $3 FOR UPDATE SKIP LOCKED))
		RETURNING number, change, session, digests`
	newestDue    = `SELECT number, change, session, digests FROM search_sessions WHERE tenant = $1 AND state = 'due' AND change <= $2 ORDER BY change DESC LIMIT $3`
	newestUnread = `SELECT number, change, session, digests FROM search_sessions WHERE tenant = $1 AND state = 'unread' AND change <= $2 ORDER BY change DESC LIMIT $3`
)

// update is one run of indexing. It leaves alone what changes after it began, so it ends however busy the hub is.
type update struct {
	*Index
	upTo int64
	fulltext.Status
}

// beginUpdate first tries again the sessions that could not be read.
func (x *Index) beginUpdate(ctx context.Context) (*update, error) {
	u := &update{Index: x, Status: fulltext.Status{Unread: map[string]error{}}}
	if err := x.tenant.Pool.QueryRow(ctx, `SELECT last_value FROM search_changes`).Scan(&u.upTo); err != nil {
		return u, x.tenant.Explain(err)
	}
	_, err := u.index(ctx, newestUnread)
	return u, err
}

// Update indexes all the sessions that have changed. If ctx ends, the work done so far is kept.
func (x *Index) Update(ctx context.Context) (fulltext.Status, error) {
	u, err := x.beginUpdate(ctx)
	// The second selection takes what other processes have claimed and not finished, since they may have been killed.
	for _, selection := range []string{oldestUnclaimed, newestDue} {
		for more := true; more && err == nil; {
			more, err = u.index(ctx, selection)
		}
	}
	if err != nil {
		return u.Status, err
	}
	err = x.count(ctx, u.upTo, &u.Status)
	return u.Status, err
}

// catchUp indexes the sessions that changed last. Searches that wait together share one run.
func (x *Index) catchUp(ctx context.Context) (fulltext.Status, error) {
	before := x.catchUps.Load()
	select {
	case x.turn <- struct{}{}:
		defer func() { <-x.turn }()
	case <-ctx.Done():
		return fulltext.Status{}, ctx.Err()
	}
	if x.catchUps.Load() == before || x.caughtUp == nil {
		x.catchUps.Add(1)
		x.caughtUp = nil
		began := time.Now()
		u, err := x.beginUpdate(ctx)
		for n, more := 0, true; more && err == nil && n < searchBatches && (n == 0 || time.Since(began) < searchPatience); n++ {
			more, err = u.index(ctx, newestDue)
		}
		if err == nil {
			err = x.count(ctx, u.upTo, &u.Status)
		}
		if err != nil {
			return fulltext.Status{}, err
		}
		x.caughtUp = &u.Status
	}
	status := *x.caughtUp
	status.Unread = maps.Clone(status.Unread)
	return status, nil
}

// index reads and writes the batch that a query selects, and reports whether there was one.
func (u *update) index(ctx context.Context, selection string) (found bool, _ error) {
	rows, _ := u.tenant.Pool.Query(ctx, selection, u.tenant.ID, u.upTo, batchSize) // rows has the error
	batch, err := pgx.CollectRows(rows, pgx.RowToStructByPos[due])
	if err != nil || len(batch) == 0 {
		return false, u.tenant.Explain(err)
	}
	all := make([]sessionRows, len(batch))
	parallel.For(len(batch), func(i int) {
		all[i] = u.rowsOf(batch[i], fulltext.NewEntry(u.sessions, postgres.FromText(batch[i].Key), batch[i].Digests))
	})
	for _, s := range all {
		if s.unread != nil {
			u.Unread[postgres.FromText(s.Key)] = s.unread
		}
	}
	if err := away(u.Unread); err != nil {
		return false, err
	}
	written, err := u.write(ctx, all)
	if err == nil && written == 0 && selection == newestDue { // others are writing these, and will soon be done
		select {
		case <-ctx.Done():
		case <-time.After(100 * time.Millisecond):
		}
	}
	return true, err
}

// away returns an error that says nothing about its session, but that the database does not answer.
func away(unread map[string]error) error {
	for _, err := range unread {
		if errors.Is(err, fault.ErrAway) {
			return err
		}
	}
	return nil
}

// Expire makes all sessions due, to be indexed afresh. Until then they are found as before.
func (x *Index) Expire(ctx context.Context) error {
	// A row that is locked is being written anyway, and waiting for it could deadlock with a pass.
	_, err := x.tenant.Pool.Exec(ctx, `
		UPDATE search_sessions SET change = DEFAULT, state = 'due', claimed = NULL, digests = '{}', embedded = 0
		WHERE number IN (SELECT number FROM search_sessions WHERE tenant = $1 FOR UPDATE SKIP LOCKED)`, x.tenant.ID)
	return x.tenant.Explain(err)
}
