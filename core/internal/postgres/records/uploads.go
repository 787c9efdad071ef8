package records

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/store"
)

// AcceptUpload implements [store.Operations]. It takes no lock while it screens. Instead it stores nothing, and starts again, if
// a pause has written anything since the last refresh.
func (r *Records) AcceptUpload(screen func() (store.Upload, error)) (store.Mark, error) {
	for {
		intake := r.tenant.Intake()
		upload, err := screen()
		if err != nil {
			return store.Mark{}, err
		}
		if mark, err := r.storeUpload(upload, intake); err != nil || mark.Number > 0 {
			return mark, err
		}
		if err := r.awaitResume(); err != nil {
			return store.Mark{}, err
		}
	}
}

// awaitResume waits until uploads are not paused, and then refreshes. Only one upload at a time waits in the database, or they
// would use up the connections that the work of the pause needs.
func (r *Records) awaitResume() error {
	r.waiting.Lock()
	err := r.tenant.DB.Do(func(ctx context.Context) error {
		_, err := r.tenant.Pool.Exec(ctx, `SELECT pg_advisory_xact_lock_shared($1, $2)`, postgres.IntakeLock, r.tenant.ID)
		return err
	})
	if r.waiting.Unlock(); err != nil {
		return err
	}
	return r.Refresh(context.Background())
}

// storeUpload returns the zero mark if uploads are paused, or the tenant's intake is no longer the given one.
func (r *Records) storeUpload(upload store.Upload, intake int64) (mark store.Mark, err error) {
	const current = ` WHERE current_setting('knack.admitted')::boolean AND EXISTS (SELECT FROM tenants WHERE id = $1 AND intake = $2)`
	var batch pgx.Batch
	batch.Queue(`SELECT set_config('knack.admitted', pg_try_advisory_xact_lock_shared($1, $2)::text, true)`, postgres.IntakeLock, r.tenant.ID)
	for _, p := range upload.Parcels {
		batch.Queue(`INSERT INTO uploads (tenant, session, header, replaces, events) SELECT $1, $3, $4, $5, $6`+current,
			r.tenant.ID, intake, postgres.Text(p.Header.Key()), p.Header, p.Replaces, p.Chunk)
	}
	// If the last series is no longer stored, as after a restore, it must not start again from 1.
	batch.Queue(`
		INSERT INTO receipts AS r (tenant, series, last, work)
		SELECT $1, coalesce((SELECT series FROM receipts WHERE tenant = $1 AND series = $3), $4), 1, $5::boolean::integer`+current+`
		ON CONFLICT (tenant, series) DO UPDATE SET last = r.last + 1, work = r.work + excluded.work
		RETURNING series, last`, r.tenant.ID, intake, r.takeSeries(), rand.Text(), upload.NeedsPass).
		Query(func(rows pgx.Rows) error {
			_, err := pgx.ForEachRow(rows, []any{&mark.Series, &mark.Number}, func() error { return nil })
			return err
		})
	if err := r.tenant.Do(func(ctx context.Context) error { return r.tenant.Pool.SendBatch(ctx, &batch).Close() }); err != nil || mark.Number == 0 {
		return store.Mark{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.idleSeries) < mostSeries {
		r.idleSeries = append(r.idleSeries, mark.Series)
	}
	return mark, nil
}

// mostSeries is more than the number of uploads that a process can store at once.
const mostSeries = 64

// takeSeries returns a series that no other upload is using, or "".
func (r *Records) takeSeries() (series string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.idleSeries); n > 0 {
		series, r.idleSeries = r.idleSeries[n-1], r.idleSeries[:n-1]
	}
	return series
}

// PauseUploads implements [store.Operations].
func (r *Records) PauseUploads() (func(), error) { return r.tenant.PauseUploads() }

// Uploads implements [store.Operations].
func (r *Records) Uploads() (received, learnt int64, err error) {
	err = r.tenant.Do(func(ctx context.Context) error {
		return r.tenant.Pool.QueryRow(ctx, `SELECT (SELECT coalesce(sum(work), 0) FROM receipts WHERE tenant = $1), learnt FROM tenants WHERE id = $1`, r.tenant.ID).
			Scan(&received, &learnt)
	})
	return received, learnt, err
}

// OldestUpload implements [store.Operations].
func (r *Records) OldestUpload() (age time.Duration, err error) {
	err = r.tenant.Do(func(ctx context.Context) error {
		return r.tenant.Pool.QueryRow(ctx, `
			SELECT now() - least(now(), oldest_taken, (SELECT min(received) FROM uploads WHERE tenant = $1)) FROM tenants WHERE id = $1`, r.tenant.ID).Scan(&age)
	})
	return age, err
}

// NoteTaking implements [store.Operations].
func (r *Records) NoteTaking() (received int64, err error) {
	err = r.tenant.Do(func(ctx context.Context) error {
		return r.tenant.Pool.QueryRow(ctx, `
			WITH noted AS (
				UPDATE tenants SET oldest_taken = oldest FROM (SELECT min(received) AS oldest FROM uploads WHERE tenant = $1) inbox
				WHERE id = $1 AND oldest_taken IS NULL AND oldest IS NOT NULL)
			SELECT coalesce(sum(work), 0) FROM receipts WHERE tenant = $1`, r.tenant.ID).Scan(&received)
	})
	return received, err
}

// NoteLearnt implements [store.Operations].
func (r *Records) NoteLearnt(received int64) error {
	return r.exec(`UPDATE tenants SET learnt = $2, passed = lease, unfinished = false, oldest_taken = NULL WHERE id = $1`, r.tenant.ID, received)
}

// PutMember implements [store.Operations]. It waits neither for other writes nor for the disk, since the next sync repeats it.
func (r *Records) PutMember(name string, m store.Member) error {
	return r.tenant.Do(func(ctx context.Context) error {
		_, err := r.tenant.Pool.Exec(ctx, `
			INSERT INTO members SELECT $1, $2, $3, $4, $5 FROM set_config('synchronous_commit', 'off', true)
			ON CONFLICT (tenant, name) DO UPDATE SET role = $3, synced = $4, projects = $5`, r.tenant.ID, postgres.Text(name), m.Role, m.Synced, m.Projects)
		return err
	})
}

// SessionBytes implements [store.Operations].
func (r *Records) SessionBytes() (size int64, err error) {
	if err := r.Sync(); err != nil {
		return 0, err
	}
	err = r.tenant.Do(func(ctx context.Context) error {
		return r.tenant.Pool.QueryRow(ctx, `
			SELECT (SELECT coalesce(sum(octet_length(events)), 0) FROM events WHERE tenant = $1)
			     + (SELECT coalesce(sum(octet_length(events)), 0) FROM uploads WHERE tenant = $1)`, r.tenant.ID).Scan(&size)
	})
	return size, err
}
