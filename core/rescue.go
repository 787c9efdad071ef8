package core

import (
	"context"
	"errors"

	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/maintain"
	"github.com/knack/knack/sdk/client"
)

// The functions of this file work on a home that [Open] refuses. If another process has it open, they wait until ctx ends.

// Restore makes the home that [Open] would use what a backup holds, once all of the backup has been checked.
// The next [Open] brings the hints and the links into line, and finishes a restore that was killed.
func Restore(ctx context.Context, opts Options, req client.RestoreRequest) (result client.Restoration, err error) {
	opts = opts.withDefaults()
	h, _, err := lockHome(ctx, opts)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, h.lock.Close()) }()
	restorer := maintain.Restorer{Home: h.home}
	if result, err = restorer.StageRestore(ctx, req); err == nil {
		_, err = restorer.FinishRestore(opts.Warn)
	}
	return result, err
}

// Uninstall takes back what was written to agents' folders from a home that [Open] refuses with [ErrNoStore].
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
