package deliver

import (
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/place"
)

// FillWorktrees gives new worktrees the skills of the checkouts that they were made from, without a pass.
func (svc *Service) FillWorktrees() error {
	defer svc.home.LockHere()()
	done, err := svc.installer.Apply(svc.installer.PlanWorktrees())
	if err == nil && len(done.Problems) > 0 {
		return fmt.Errorf("%s: %s", done.Problems[0].Path, done.Problems[0].Reason)
	}
	return err
}

// WorktreeSigns returns the folders and the paths that change when [Service.FillWorktrees] may have work.
func (svc *Service) WorktreeSigns() (folders, paths []string) { return svc.installer.WorktreeSigns() }

// fillWorktreesUnlessBusy is [Service.FillWorktrees] for a hook that was called in cwd. It never waits and reports nothing:
// a daemon that holds the home does this itself, and otherwise the next call or the next pass does.
func fillWorktreesUnlessBusy(env place.Env, dir, cwd string) {
	if c, ok := checkout.Find(cwd); !ok || len(c.Worktrees()) < 2 {
		return
	}
	opts := install.Options{Dir: dir, Env: env}
	if installer, err := install.Open(opts); err != nil || len(installer.PlanWorktrees().Changes) == 0 {
		return
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, _ := lock.TryLock(); !locked {
		return
	}
	defer func() { _ = lock.Close() }() // nothing was written to it
	// The ledger is read again, since it may have changed before the lock was taken.
	if installer, err := install.Open(opts); err == nil {
		_, _ = installer.Apply(installer.PlanWorktrees())
	}
}
