// Package core is knack as a library: a [Hub] reads agents' logs, distils
// skills from them, keeps the skills in git and installs them.
//
// Its requests and results are the types of package client.
package core

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/maintain"

	"github.com/gofrs/flock"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
)

// Options configure how a home is opened.
type Options struct {
	// Getenv gives the environment, which says where the person's home folder,
	// the agents' folders and $KNACK_HOME are. The default is [os.Getenv].
	Getenv func(string) string
	// Warn is called about settings that have no effect, and when Open has to wait for another process.
	Warn func(message string)
	// Reopen is called when a backup is restored through the API. If it is nil, such a restore is refused. It must not block, and
	// must arrange for the home to be closed and opened again soon.
	Reopen func()
	// BeforeModelCall, if set, is called before each call to a model. It must not block.
	BeforeModelCall func()
	// UseLastGoodConfig turns a mistake in config.yaml into a warning, and opens the home with the settings that last loaded.
	UseLastGoodConfig bool
	// DryRun is for a caller that must change nothing. Redacting stored text again is then left to the next pass.
	DryRun bool
}

// Hub is an open knack home. It is safe for concurrent use.
type Hub struct {
	home *home.Home
	opts Options
	lock *flock.Flock // nil for a hub in PostgreSQL
	// root is the default tenant's Hub, which holds the other tenants. It is nil in that Hub itself.
	root    *Hub
	tenants tenants

	store     *store.Store
	library   *library.Library
	installer *install.Installer
	services
}

// Open opens the home in $KNACK_HOME, or else ~/.knack, and creates it if needed. If another process has it open, Open waits
// for that process, or until ctx ends. See also [Options.InDatabase].
func Open(ctx context.Context, opts Options) (*Hub, error) {
	opts = opts.withDefaults()
	var h *Hub
	var restored bool
	var err error
	if opts.InDatabase() {
		h, err = connect(ctx, opts)
	} else {
		h, restored, err = lockHome(ctx, opts)
	}
	if err != nil {
		return nil, err
	}
	cfg, err := h.loadConfig(opts, restored)
	if err == nil {
		err = h.openParts(ctx, cfg)
	}
	if err == nil {
		err = h.home.CheckDatabase(h.store, opts.Warn)
	}
	if err == nil && h.InDatabase() && !opts.DryRun {
		restored, _ = home.JustRestored(h.store) // `knack check` reports damage
	}
	if err == nil && restored {
		err = h.maintain.FollowRestore(ctx, opts.Warn)
	}
	if err == nil && !opts.DryRun {
		err = h.cleanOnOpen(ctx, opts.Warn)
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Hub) loadConfig(opts Options, restored bool) (config.Config, error) {
	path := filepath.Join(h.home.Dir, "config.yaml")
	lastGood := config.LastGood(path)
	if restored { // the saved settings belong to the home that was replaced
		if err := lastGood.Discard(); err != nil {
			return config.Config{}, err
		}
	}
	cfg, warnings, err := config.Load(path, opts.Getenv)
	if err == nil {
		if err := lastGood.Keep(cfg); err != nil {
			warnings = append(warnings, "the settings could not be kept as the last good ones: "+err.Error())
		}
	} else if opts.UseLastGoodConfig {
		var which string
		cfg, which = lastGood.Load(opts.Getenv)
		warnings, err = []string{fmt.Sprintf("going on with %s, since config.yaml has a mistake: %v", which, err)}, nil
	}
	for _, warning := range warnings {
		opts.Warn(warning)
	}
	return cfg, err
}

// lockHome locks the home and opens nothing else. It also reports whether the home has just been restored from a backup.
func lockHome(ctx context.Context, opts Options) (_ *Hub, restored bool, err error) {
	h := &Hub{opts: opts, home: &home.Home{Cues: home.NewCues()}}
	h.home.Top = h.home
	if h.home.Env, h.home.Dir, err = home.Locate(opts.Getenv); err != nil {
		return nil, false, err
	}
	if err := h.acquire(ctx, opts.Warn); err != nil {
		return nil, false, err
	}
	if restored, err = (maintain.Restorer{Home: h.home}).FinishRestore(opts.Warn); err != nil {
		return nil, false, errors.Join(err, h.lock.Close())
	}
	return h, restored, nil
}

func (opts Options) withDefaults() Options {
	if opts.Getenv = opts.getenv(); opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	return opts
}

// Dir returns the folder that [Open] would use with these options, and creates it if need be.
func (opts Options) Dir() (string, error) {
	_, dir, err := home.Locate(opts.getenv())
	return dir, err
}

func (opts Options) getenv() func(string) string {
	if opts.Getenv == nil {
		return os.Getenv
	}
	return opts.Getenv
}

// Dir returns the home's folder.
func (h *Hub) Dir() string { return h.home.Dir }

// Place names where the store and the skills are: [Hub.Dir], or the database without its password.
func (h *Hub) Place() string { return h.home.Place() }

// acquire takes the lock that keeps other processes out, since Badger admits only one.
func (h *Hub) acquire(ctx context.Context, warn func(string)) error {
	h.lock = flock.New(filepath.Join(h.home.Dir, "lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	locked, err := h.lock.TryLock()
	if err != nil {
		return fmt.Errorf("write to knack's folder: %w\nhint: make it writable, or set KNACK_HOME to a folder that is", err)
	}
	if !locked {
		warn("waiting for another knack to finish with " + h.home.Dir)
		_, err = h.lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("lock %s: %w", h.home.Dir, err)
	}
	return nil
}

// Close waits for a change in progress, and releases the home. No other call may overlap or follow it. The homes returned by
// [Hub.Tenant] are closed with it, and calling Close on one of them does nothing.
func (h *Hub) Close() error {
	if h.home.IsTenant() {
		return nil
	}
	return errors.Join(h.tenants.close(), h.close())
}

func (h *Hub) close() error {
	defer h.home.AwaitModel()()
	defer h.home.LockHere()()
	var errs []error
	if h.search != nil {
		h.search.StopSearch()
	}
	if h.adapters != nil {
		errs = append(errs, h.adapters.Close())
	}
	if h.store != nil {
		errs = append(errs, h.store.Close())
	}
	if !h.InDatabase() {
		errs = append(errs, h.lock.Close())
	} else if !h.home.IsTenant() {
		h.home.Database.Close()
	}
	return errors.Join(errs...)
}
