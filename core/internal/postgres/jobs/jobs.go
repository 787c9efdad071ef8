// Package jobs shares a hub's background work among its processes, through River.
package jobs

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/knack/knack/core/internal/postgres"
)

// Work is a kind of work for a tenant. Each has a queue of its name.
type Work string

// The kinds of work.
const (
	// Pass learns from what was uploaded, and leaves calls of a model to a job of their own.
	Pass  Work = "pass"
	Model Work = "model"
	Index Work = "index"
)

// StopTimeout is how long running jobs may go on once a process is asked to stop.
const StopTimeout = 10 * time.Second

type job struct {
	Work   Work   `json:"work"`
	Tenant string `json:"tenant"`
	// Lease is the number of the tenant's latest lease when it was asked for. All who ask under one lease share a job.
	Lease int64 `json:"lease,omitempty"`
}

func (job) Kind() string { return "knack" }

// Queue runs this process's share of the jobs.
type Queue struct {
	river.WorkerDefaults[job]
	db     *postgres.DB
	client *river.Client[pgx.Tx]
	do     func(ctx context.Context, work Work, tenant string) error
}

// New returns a queue whose jobs call do. A job may be run again, and two for one tenant may run at once.
func New(db *postgres.DB, logger *slog.Logger, do func(ctx context.Context, work Work, tenant string) error) (_ *Queue, err error) {
	q, workers := &Queue{db: db, do: do}, river.NewWorkers()
	river.AddWorker(workers, q)
	q.client, err = river.NewClient(riverpgxv5.New(db.Pool), &river.Config{
		Workers:     workers,
		Queues:      map[string]river.QueueConfig{string(Pass): {MaxWorkers: 6}, string(Model): {MaxWorkers: 2}, string(Index): {MaxWorkers: 1}},
		Logger:      slog.New(asDetail{logger.Handler()}),
		MaxAttempts: 3, JobTimeout: -1, SoftStopTimeout: StopTimeout,
		CompletedJobRetentionPeriod: time.Hour, DiscardedJobRetentionPeriod: 24 * time.Hour,
	})
	return q, err
}

// Start begins to take jobs, until ctx ends. Wait returns when the last of them has stopped.
func (q *Queue) Start(ctx context.Context) (wait func(), _ error) {
	if err := q.client.Start(ctx); err != nil {
		return nil, q.db.Explain(err)
	}
	return func() { <-q.client.Stopped() }, nil
}

// Work implements [river.Worker].
func (q *Queue) Work(ctx context.Context, j *river.Job[job]) error {
	if j.Args.Work == Pass {
		var needless bool // because a whole pass has run since it was asked for
		err := q.db.Pool.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM tenants WHERE name = $1 AND passed <= $2)`, j.Args.Tenant, j.Args.Lease).Scan(&needless)
		if err != nil || needless {
			return err
		}
	}
	return q.do(ctx, j.Args.Work, j.Args.Tenant)
}

// WantPass asks for a pass that begins after now.
func (q *Queue) WantPass(ctx context.Context, tenant string) error {
	return q.insert(ctx, Pass, tenant, river.UniqueOpts{ByArgs: true})
}

// WantModel asks for the calls of a model that the last pass has left. A job whose process was killed does not stand in its way.
func (q *Queue) WantModel(ctx context.Context, tenant string) error {
	return q.insert(ctx, Model, tenant, river.UniqueOpts{ByArgs: true})
}

// InsistOnPass is [Queue.WantPass] for when the process that took the last job may have been killed. River would run that job
// again only after an hour.
func (q *Queue) InsistOnPass(ctx context.Context, tenant string) error {
	return q.insert(ctx, Pass, tenant, river.UniqueOpts{ByArgs: true, ByPeriod: 5 * time.Second})
}

func (q *Queue) insert(ctx context.Context, work Work, tenant string, unique river.UniqueOpts) error {
	j := job{Work: work, Tenant: tenant}
	err := q.db.Pool.QueryRow(ctx, `SELECT lease FROM tenants WHERE name = $1`, tenant).Scan(&j.Lease)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err == nil {
		_, err = q.client.Insert(ctx, j, &river.InsertOpts{Queue: string(work), UniqueOpts: unique})
	}
	return q.db.Explain(err)
}

// Want asks for other work than a pass, after a delay, unless a job for it is to come at about that time.
func (q *Queue) Want(ctx context.Context, work Work, tenant string, delay time.Duration) error {
	unfinished := slices.DeleteFunc(rivertype.UniqueOptsByStateDefault(), func(s rivertype.JobState) bool { return s == rivertype.JobStateCompleted })
	opts := &river.InsertOpts{Queue: string(work), UniqueOpts: river.UniqueOpts{ByArgs: true, ByPeriod: max(delay, time.Minute), ByState: unfinished}}
	if delay > 0 {
		opts.ScheduledAt = time.Now().Add(delay)
	}
	_, err := q.client.Insert(ctx, job{Work: work, Tenant: tenant}, opts)
	return q.db.Explain(err)
}

// Stalled lists the tenants that need a pass and whose lease nobody holds: they have uploads that no pass has finished with, or
// their last pass, decision or call of a model was stopped halfway.
func (q *Queue) Stalled(ctx context.Context) ([]string, error) {
	_, err := q.db.Pool.Exec(ctx, `
		UPDATE tenants SET calling = false, unfinished = true
		WHERE CASE WHEN calling AND NOT leased THEN pg_try_advisory_xact_lock($1, id) END`, postgres.ModelLock)
	if err != nil {
		return nil, q.db.Explain(err)
	}
	rows, _ := q.db.Pool.Query(ctx, `
		SELECT name FROM tenants t
		WHERE CASE WHEN leased OR unfinished OR learnt <> (SELECT coalesce(sum(work), 0) FROM receipts WHERE tenant = t.id)
			THEN pg_try_advisory_xact_lock($1, id) END`, postgres.LeaseLock) // rows has the error
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return names, q.db.Explain(err)
}

// Unindexed lists the tenants that have sessions whose changes are not in the search index.
func (q *Queue) Unindexed(ctx context.Context) ([]string, error) {
	rows, _ := q.db.Pool.Query(ctx, `
		SELECT name FROM tenants t, LATERAL (SELECT FROM search_sessions WHERE tenant = t.id AND state = 'due' ORDER BY change LIMIT 1) due`) // rows has the error
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return names, q.db.Explain(err)
}

// asDetail logs River's messages at the debug level. Failed jobs and a database that is away are reported by the queue's user.
type asDetail struct{ slog.Handler }

func (h asDetail) Enabled(ctx context.Context, _ slog.Level) bool {
	return h.Handler.Enabled(ctx, slog.LevelDebug)
}

func (h asDetail) WithAttrs(attrs []slog.Attr) slog.Handler {
	return asDetail{h.Handler.WithAttrs(attrs)}
}
