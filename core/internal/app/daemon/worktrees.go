package daemon

import (
	"context"
	"log/slog"
	"time"

	"github.com/knack/knack/core/internal/watch"
)

// followWorktrees gives each new worktree its skills as soon as git has made it, since an agent is about to start there.
func (svc *Service) followWorktrees(ctx context.Context, logger *slog.Logger) {
	files, journal := watch.New(), passJournal{Logger: logger}
	defer func() { _ = files.Close() }() // nothing is left to act on a failure
	for ctx.Err() == nil {
		_ = files.Follow(svc.deliver.WorktreeSigns()) // polling makes up for a failure
		changed, err := files.Changed(), svc.deliver.FillWorktrees()
		if journal.warnOnce("a new worktree did not get its skills", err); err != nil {
			changed = nil // each attempt rewrites the ledger, which would start the next at once
		}
		select {
		case <-changed:
			time.Sleep(50 * time.Millisecond) // git writes several files
		case <-time.After(svc.home.Config.Watcher.Poll):
		case <-ctx.Done():
		}
	}
}
