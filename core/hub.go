// Package core is knack as a library: a [Hub] reads agents' logs, distils
// skills from them, keeps the skills in git and installs them.
//
// Its requests and results are the types of package client.
package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/dropin"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
)

// Options configure a hub.
type Options struct {
	// Getenv gives the environment, which says where the person's home folder,
	// the agents' folders and $KNACK_HOME are. The default is [os.Getenv].
	Getenv func(string) string
	// Warn is told of settings that have no effect, and of a wait for another process.
	Warn func(message string)
	// Reopen is called by [Hub.Restore], which is refused without it. It must not wait,
	// and must soon have the hub closed and opened again.
	Reopen func()
	// BeforeModelCall, if set, is called before each call to a model. It must not wait.
	BeforeModelCall func()
	// UseLastGoodConfig makes a mistake in config.yaml a warning, and opens the hub with the settings that last loaded.
	UseLastGoodConfig bool
	// DryRun is for a caller that must change nothing. Stored text is then not redacted again on opening, but by the next pass.
	DryRun bool
}

// Hub is an open knack home. It is safe for concurrent use.
type Hub struct {
	dir    string
	env    place.Env
	config config.Config
	reopen func()
	// beforeModelCall is that of [Options].
	beforeModelCall func()
	// leaveStored is the DryRun of [Options].
	leaveStored bool

	// root and tenant are unset in the default tenant's hub, which holds the others and lends them its keyring.
	root    *Hub
	tenant  string
	tenants tenants
	keyring *keyring

	lock      *flock.Flock
	store     *store.Store
	library   *library.Library
	installer *install.Installer
	redactor  *redact.Redactor
	host      *plugins.Host
	model     *model.Client
	loader    *adapterLoader // nil in a tenant's hub
	adapters  func() ([]loaded, error)

	views   *views
	atoms   *atomIndex
	vectors *vectorFetcher // nil unless an endpoint makes the vectors

	// seenEdits holds, by path, the time of each hand edit that a pass has seen.
	seenEdits sync.Map
	// offers holds, by name, the offer of each live skill that the public has asked for.
	offers sync.Map
	// revisions holds, by name, what each live skill last learnt.
	revisions sync.Map
	recent    recentRuns

	cues cues
	team teamState
	// syncing is held, before writing, by whatever talks to a team's hub or changes what is shared with it.
	syncing sync.Mutex
	// writing is held by each operation that changes anything.
	writing sync.Mutex
}

// Open opens the hub in $KNACK_HOME, or else ~/.knack, and creates it if need
// be. If another process has it open, Open waits until ctx ends.
func Open(ctx context.Context, opts Options) (*Hub, error) {
	opts = opts.withDefaults()
	h, restored, err := lockHome(ctx, opts)
	if err != nil {
		return nil, err
	}
	cfg, err := h.loadConfig(opts, restored)
	if err == nil {
		err = h.openParts(ctx, cfg)
	}
	if err == nil && restored {
		err = h.followRestore(ctx, opts.Warn)
	}
	if h.leaveStored = opts.DryRun; err == nil && !h.leaveStored {
		err = h.cleanOnOpen(ctx, opts.Warn)
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Hub) loadConfig(opts Options, restored bool) (config.Config, error) {
	path := filepath.Join(h.dir, "config.yaml")
	lastGood := config.LastGood(path)
	if restored { // what was kept is of the home that was replaced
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

// lockHome returns a hub that has nothing but its lock, and whether its home has just been restored.
func lockHome(ctx context.Context, opts Options) (_ *Hub, restored bool, err error) {
	h := &Hub{cues: newCues(), reopen: opts.Reopen, beforeModelCall: opts.BeforeModelCall}
	if h.env, h.dir, err = locateHome(opts.Getenv); err != nil {
		return nil, false, err
	}
	if err := h.acquire(ctx, opts.Warn); err != nil {
		return nil, false, err
	}
	if restored, err = h.finishRestore(opts.Warn); err != nil {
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
	_, dir, err := locateHome(opts.getenv())
	return dir, err
}

func (opts Options) getenv() func(string) string {
	if opts.Getenv == nil {
		return os.Getenv
	}
	return opts.Getenv
}

// Dir returns the hub's folder.
func (h *Hub) Dir() string { return h.dir }

func locateHome(getenv func(string) string) (env place.Env, dir string, err error) {
	variable := "HOME"
	if runtime.GOOS == "windows" {
		variable = "USERPROFILE"
	}
	home := getenv(variable)
	if !filepath.IsAbs(home) {
		return env, "", fmt.Errorf("$%s is %q: set it to the full path of your home folder", variable, home)
	}
	env = place.Env{Home: resolved(home), Getenv: getenv}
	dir, ok := env.Resolve(adapter.Path{"$KNACK_HOME"}, "")
	if !ok {
		dir, err = filepath.Abs(cmp.Or(getenv("KNACK_HOME"), filepath.Join(home, ".knack")))
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return env, "", fmt.Errorf("make knack's folder: %w\nhint: set KNACK_HOME to a folder that you can write to", err)
	}
	dir = resolved(dir)
	closeToOthers(dir, env.Home)
	return env, dir, nil
}

// acquire takes the lock that keeps other processes out, since Badger admits only one.
func (h *Hub) acquire(ctx context.Context, warn func(string)) error {
	h.lock = flock.New(filepath.Join(h.dir, "lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	locked, err := h.lock.TryLock()
	if err != nil {
		return fmt.Errorf("write to knack's folder: %w\nhint: make it writable, or set KNACK_HOME to a folder that is", err)
	}
	if !locked {
		warn("waiting for another knack to finish with " + h.dir)
		_, err = h.lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("lock %s: %w", h.dir, err)
	}
	return nil
}

func (h *Hub) openParts(ctx context.Context, cfg config.Config) (err error) {
	if h.redactor, err = redact.New(cfg.Ingest.MaskPatterns); err != nil {
		return err
	}
	if h.store, err = store.Open(filepath.Join(h.dir, "store")); err != nil {
		return storeFault{err}
	}
	if err := h.masks().DropRemoved(); err != nil {
		return err
	}
	h.config, h.views = cfg, newViews(h.store)
	h.model = model.New(model.Options{
		Config: cfg, Ledger: h.store.Ledger(), Getenv: h.top().env.Getenv,
		Allowed: h.allowedWriter, BeforeCall: h.top().beforeModelCall,
		Scrub: func(text string) string { return verify.Scrub(h.redactor.Text(text)) },
	})
	if h.library, err = library.Open(cmp.Or(cfg.SkillDir, filepath.Join(h.dir, "skill"))); err != nil {
		return err
	}
	h.atoms, h.vectors = newAtomIndex(h.store), newVectorFetcher(h)
	if h.isTenant() {
		h.keyring, h.adapters = h.root.keyring, h.root.lendAdapters
	} else {
		if h.host, err = plugins.NewHost(ctx, filepath.Join(h.dir, "cache"), plugins.Limits{}); err != nil {
			return err
		}
		h.keyring, h.loader = &keyring{store: h.store}, &adapterLoader{host: h.host, home: dropin.Home(h.dir)}
		h.adapters = func() ([]loaded, error) { return h.loader.current(context.WithoutCancel(ctx)) }
	}
	return h.openInstaller(cfg)
}

func (h *Hub) openInstaller(cfg config.Config) (err error) {
	h.installer, err = install.Open(install.Options{
		Dir: h.dir, Env: h.env, Copy: cfg.Install.Mode == config.Copy, Tracked: library.Tracked,
		Vet: vetEmitted,
	})
	return err
}

// vetEmitted refuses an unsafe file that an adapter proposes.
func vetEmitted(text string) error {
	if findings := verify.Safety(text); findings.Refused() {
		return errors.New(findings.String())
	}
	return nil
}

// Close waits for a change in progress, and releases the hub. No other call may overlap or follow it.
// The hubs of [Hub.Tenant] are released with it, and closing one of them does nothing.
func (h *Hub) Close() error {
	if h.isTenant() {
		return nil
	}
	return errors.Join(h.tenants.close(), h.close())
}

func (h *Hub) close() error {
	h.writing.Lock()
	defer h.writing.Unlock()
	h.stopSearch()
	var errs []error
	if h.host != nil {
		errs = append(errs, h.host.Close(context.Background()))
	}
	if h.store != nil {
		errs = append(errs, h.store.Close())
	}
	return errors.Join(append(errs, h.lock.Close())...)
}

// resolved returns path without links in the part of it that exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}
