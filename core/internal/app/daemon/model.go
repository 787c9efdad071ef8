package daemon

import (
	"context"
	"log/slog"
	"time"

	"github.com/knack/knack/core/internal/memory"
	"github.com/knack/knack/core/internal/postgres/jobs"
	"github.com/knack/knack/internal/linger"
	"github.com/knack/knack/sdk/client"
)

// Model work that is left undone is tried again after modelRetry, or after any pass. If the daily cap or an error stopped it,
// modelPause must be over first.
const modelRetry, modelPause = 15 * time.Minute, time.Minute

// hasCallsDue reports whether a pass has counted calls that need no approval.
func hasCallsDue(work *client.ModelWork) bool {
	return work != nil && work.Estimate.Calls > 0 && !work.NeedsApproval
}

// isLeftUndone reports whether projects still wait for a model, and not for the person's yes.
func isLeftUndone(work *client.ModelWork) bool {
	return work != nil && work.Pending > 0 && !work.NeedsApproval
}

// callModel runs a pass that calls the model at each signal, until ctx ends. The watcher's own passes do not wait for it.
func (svc *Service) callModel(ctx context.Context, logger *slog.Logger, due <-chan struct{}) {
	working, cancel := linger.After(ctx, jobs.StopTimeout)
	defer cancel()
	journal := passJournal{Logger: logger}
	var retry <-chan time.Time
	for ctx.Err() == nil {
		select {
		case <-due:
		case <-retry:
		case <-ctx.Done():
			return
		}
		began := time.Now()
		result, err := svc.pipeline.LearnUploads(working, true)
		switch retry = nil; {
		case working.Err() != nil:
		case err != nil:
			retry = time.After(svc.home.Config.Watcher.Poll)
			journal.Error("the pass failed, and will be tried again", "error", err)
		default:
			journal.passed(result, time.Since(began))
		}
		if len(due) == 0 {
			memory.Release(svc.home.Dir)
		}
		if isLeftUndone(result.Model) {
			retry = time.After(modelRetry)
		}
		if result.Model != nil && result.Model.Stopped != "" {
			pause(ctx, modelPause)
		}
	}
}
