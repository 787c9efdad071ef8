package postgres

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/knack/knack/core/internal/fault"
)

// Only the process that holds a tenant's lease runs a pass or carries out a decision. The lease is an advisory lock, which
// PostgreSQL frees when its connection ends. Each taking of it has a number, and each write of the holder checks that the number
// is still the latest, so a process that has lost its connection without noticing can change nothing.

// The first keys of a tenant's advisory locks. The second is its ID.
const (
	LeaseLock = 0x6b6e6101
	// IntakeLock is shared by uploads, and held alone while they are paused.
	IntakeLock = 0x6b6e6102
	// ModelLock is held by the process that calls a model for the tenant.
	ModelLock = 0x6b6e6103
)

// The server ends a lease's connection if it is silent for leaseTimeout, as when its process is frozen. A holder pings it.
const (
	leaseTimeout = time.Minute
	leasePing    = leaseTimeout / 6
)

// leaseLost is the code of the error that the function begin_change raises.
const leaseLost = "KN001"

type lease struct {
	// using guards conn, which is nil once the lease has ended.
	using  sync.Mutex
	conn   *pgxpool.Conn
	number int64
	// misread says that a query found the database away. The holder may have taken that for a missing record.
	misread atomic.Bool
	// pauses counts the calls of [Tenant.PauseUploads] that have not been resumed.
	pauses atomic.Int32
	// failed says that a write was refused or lost, so the holder's work is unfinished.
	failed atomic.Bool
}

// Lock waits for the tenant's lease, and then calls [Tenant.Refresh]. Only one goroutine of a process may call it at a time.
func (t *Tenant) Lock(ctx context.Context) (unlock func(), err error) {
	l := &lease{}
	if l.conn, err = t.leases.Acquire(ctx); err != nil {
		return nil, t.Explain(err)
	}
	if _, err = l.conn.Exec(ctx, `SELECT pg_advisory_lock($1, $2)`, LeaseLock, t.ID); err == nil {
		err = l.conn.QueryRow(ctx, `UPDATE tenants SET lease = lease + 1, unfinished = unfinished OR leased, leased = true WHERE id = $1 RETURNING lease`, t.ID).Scan(&l.number)
	}
	if err != nil {
		if l.abandon(); errors.Is(err, pgx.ErrNoRows) {
			return nil, t.removed()
		}
		return nil, t.Explain(err)
	}
	if err := t.Refresh(ctx); err != nil {
		t.unlock(l)
		return nil, err
	}
	t.held.Store(l)
	time.AfterFunc(leasePing, l.ping)
	return func() { t.unlock(l) }, nil
}

// ping keeps the lease until it ends.
func (l *lease) ping() {
	l.using.Lock()
	defer l.using.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), leaseTimeout)
	defer cancel()
	if l.conn != nil && l.conn.Ping(ctx) == nil {
		time.AfterFunc(leasePing, l.ping)
	}
}

// Do is [DB.Do] for the tenant's own data.
func (t *Tenant) Do(queries func(context.Context) error) error { return t.Explain(t.DB.Do(queries)) }

// Explain is [DB.Explain] for the tenant's own data. If the database was away, the holder of the lease can write no more.
func (t *Tenant) Explain(err error) error {
	err = t.DB.Explain(err)
	if l := t.held.Load(); l != nil && errors.Is(err, fault.ErrAway) {
		l.misread.Store(true)
	}
	return err
}

func (t *Tenant) unlock(l *lease) {
	t.held.Store(nil)
	l.using.Lock()
	defer l.using.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), quick)
	defer cancel()
	_, err := l.conn.Exec(ctx, `UPDATE tenants SET leased = false, unfinished = unfinished OR $3 WHERE id = $1 AND lease = $2`, t.ID, l.number, l.failed.Load())
	if err == nil {
		_, err = l.conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`)
	}
	if err != nil {
		l.abandon()
		return
	}
	l.conn.Release()
	l.conn = nil
}

// abandon closes the lease's connection, which frees its locks.
func (l *lease) abandon() {
	ctx, cancel := context.WithTimeout(context.Background(), quick)
	defer cancel()
	_ = l.conn.Hijack().Close(ctx) // it is closed even if the server cannot be told
	l.conn = nil
}

// PauseUploads waits for the uploads in progress in all processes, and keeps others from being stored until resume is called.
// An upload that was screened before a write of the pause is screened again. The caller holds the lease.
func (t *Tenant) PauseUploads() (resume func(), _ error) {
	l := t.held.Load()
	if l == nil {
		return nil, errors.New("uploads can be paused only under the tenant's lease")
	}
	exec := func(query string) error {
		return t.Do(func(ctx context.Context) error {
			l.using.Lock()
			defer l.using.Unlock()
			_, err := l.conn.Exec(ctx, query, IntakeLock, t.ID)
			return err
		})
	}
	if err := exec(`SELECT pg_advisory_lock($1, $2)`); err != nil {
		return nil, err
	}
	l.pauses.Add(1)
	return func() {
		_ = t.flush() // whoever holds writes back is told of a failure
		l.pauses.Add(-1)
		_ = exec(`SELECT pg_advisory_unlock($1, $2)`) // if this fails, the lock ends with the lease
	}, nil
}
