package daemon

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/postgres/jobs"
)

const (
	// sweepGap is how often each process looks for work that no job was made for, or whose process was killed.
	sweepGap = 3 * time.Second
	// askGap is the least time between a process's requests for one tenant's pass.
	askGap = 100 * time.Millisecond
	// indexDelay lets the index take in several passes at once.
	indexDelay = 30 * time.Second
)

// Shared runs the background work of a hub in PostgreSQL, together with the hub's other processes. It watches no files.
type Shared struct {
	db     *postgres.DB
	queue  *jobs.Queue
	logger *slog.Logger
	// open returns a tenant's service.
	open func(context.Context, string) (*Service, error)

	// mu guards journals, which has one for each tenant.
	mu       sync.Mutex
	journals map[string]*passJournal
}

// NewShared returns a worker that has not started.
func NewShared(db *postgres.DB, logger *slog.Logger, open func(context.Context, string) (*Service, error)) (_ *Shared, err error) {
	s := &Shared{db: db, logger: logger, open: open, journals: map[string]*passJournal{}}
	s.queue, err = jobs.New(db, logger, s.do)
	return s, err
}

// Run takes jobs until ctx ends, or a newer knack migrates the database. It begins by asking for a pass of each tenant, since the settings or knack itself may be new.
func (s *Shared) Run(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	journal := passJournal{Logger: s.logger}
	var wait func()
	for all := true; ctx.Err() == nil; {
		var err error
		if wait == nil {
			wait, err = s.queue.Start(ctx)
		}
		if err == nil {
			err = s.sweep(ctx, all)
		}
		if errors.Is(err, postgres.ErrOutdated) {
			s.logger.Error("this process serves and learns no more", "error", err)
			stop()
		}
		if all = all && err != nil; ctx.Err() != nil {
			break
		}
		if err == nil && journal.faulty {
			s.logger.Info("learning goes on")
		}
		journal.warnOnce("learning has stopped, and is tried again every few seconds", err)
		pause(ctx, sweepGap)
	}
	if wait != nil {
		wait()
	}
}

// sweep asks for a pass of each tenant that needs one, or of all. It also asks for the updates of their indexes.
func (s *Shared) sweep(ctx context.Context, all bool) error {
	if err := s.db.Ping(ctx); err != nil {
		return err
	}
	names, err := s.db.Tenants(ctx)
	if err != nil {
		return err
	}
	stalled, err := s.queue.Stalled(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		due := all || slices.Contains(stalled, name)
		if !due {
			svc, unopened := s.open(ctx, name)
			due, err = unopened == nil && !svc.deliver.NextDue().IsZero(), errors.Join(err, unopened)
		}
		if due {
			err = errors.Join(err, s.queue.InsistOnPass(ctx, name))
		}
	}
	unindexed, unlisted := s.queue.Unindexed(ctx)
	for _, name := range unindexed {
		err = errors.Join(err, s.queue.Want(ctx, jobs.Index, name, indexDelay))
	}
	return errors.Join(err, unlisted)
}

// Forward asks for a pass whenever a request to this process has given a tenant something to learn, until ctx ends.
func (s *Shared) Forward(ctx context.Context, svc *Service) {
	svc.teamhub.SetWatched(true)
	defer svc.teamhub.SetWatched(false)
	for {
		select {
		case <-ctx.Done():
			return
		case <-svc.home.Cues.Wanted:
			_ = s.queue.WantPass(ctx, svc.home.TenantName()) // a sweep makes up for a failure, and reports it
			pause(ctx, askGap)
		}
	}
}

func (s *Shared) do(ctx context.Context, work jobs.Work, tenant string) error {
	svc, err := s.open(ctx, tenant)
	switch {
	case errors.Is(err, fault.ErrNotFound): // a restore has removed it
		return nil
	case err != nil:
	case work == jobs.Index:
		if err = svc.store.Refresh(ctx); err == nil {
			err = svc.search.UpdateIndex(ctx)
		}
	case work == jobs.Model:
		var pending []string // an earlier job may have done it all
		if pending, err = mining.AwaitingModel(svc.store); len(pending) > 0 {
			err = s.pass(ctx, svc, true)
		}
	default:
		err = s.pass(ctx, svc, false)
	}
	if err != nil && ctx.Err() == nil {
		s.logger.Error("a job failed, and will be tried again", "work", work, "tenant", tenant, "error", err)
	}
	return err
}

// pass runs a pass, and asks for the work that it leaves.
func (s *Shared) pass(ctx context.Context, svc *Service, callModel bool) error {
	began, tenant := time.Now(), svc.home.TenantName()
	result, err := svc.pipeline.LearnUploads(ctx, callModel)
	if err != nil {
		return err
	}
	s.mu.Lock()
	if s.journals[tenant] == nil {
		s.journals[tenant] = &passJournal{Logger: s.logger.With("tenant", tenant)}
	}
	s.journals[tenant].passed(result, time.Since(began))
	paused := time.Since(s.journals[tenant].modelStopped) < modelPause
	s.mu.Unlock()
	switch work := result.Model; {
	case callModel && isLeftUndone(work):
		err = s.queue.Want(ctx, jobs.Model, tenant, modelRetry)
	case callModel || !hasCallsDue(work):
	case paused:
		err = s.queue.Want(ctx, jobs.Model, tenant, modelPause)
	default:
		err = s.queue.WantModel(ctx, tenant)
	}
	return err
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
