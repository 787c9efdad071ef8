package core

import (
	"context"
	"errors"

	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/maintain"
	"github.com/knack/knack/sdk/client"
)

// The functions in this file work even on a home that [Open] refuses. If another process has it open, they wait for that
// process, or until ctx ends.

// Restore checks a whole backup, and then replaces the contents of the home with it. The next [Open] updates the hints and the
// links to match, and finishes a restore that was killed. With [Options.InDatabase], it replaces all that the database holds.
func Restore(ctx context.Context, opts Options, req client.RestoreRequest) (result client.Restoration, err error) {
	if opts = opts.withDefaults(); opts.InDatabase() {
		at := &home.Home{}
		if at.Env, at.Dir, err = home.Locate(opts.Getenv); err != nil {
			return result, err
		}
		return maintain.Restorer{Home: at}.IntoDatabase(ctx, req, opts.Warn)
	}
	h, _, err := lockHome(ctx, opts)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, h.lock.Close()) }()
	restorer := maintain.Restorer{Home: h.home}
	if result, err = restorer.StageRestore(ctx, req); err == nil {
		_, err = restorer.FinishRestore(opts.Warn)
	}
	if err == nil && result.Restored {
		err = h.home.ForgetDatabase()
	}
	return result, err
}

// Uninstall removes what knack wrote to agents' folders. It is for a home that [Open] refuses with [ErrNoStore].
func Uninstall(ctx context.Context, opts Options, req client.InstallRequest) (_ client.Installation, err error) {
	opts = opts.withDefaults()
	h, restored, err := lockHome(ctx, opts)
	if err != nil {
		return client.Installation{}, err
	}
	defer func() { err = errors.Join(err, h.lock.Close()) }()
	if h.home.Config, err = h.loadConfig(opts, restored); err != nil {
		return client.Installation{}, err
	}
	if err := h.openSkills(); err != nil {
		return client.Installation{}, err
	}
	return deliver.UninstallWithoutStore(h.home, h.library, h.installer, req)
}
