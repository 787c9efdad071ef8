package maintain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/backup"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/postgres/load"
	"github.com/knack/knack/core/internal/postgres/records"
	"github.com/knack/knack/core/internal/postgres/repos"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// IntoDatabase replaces all that the database in $KNACK_DATABASE_URL holds with a backup, if the request allows. It needs no lock.
// It has connections of its own, since the requests that wait for it may take all those of an open hub.
func (r Restorer) IntoDatabase(ctx context.Context, req client.RestoreRequest, warn func(string)) (_ client.Restoration, err error) {
	if err := fault.CheckPath(req.Path); err != nil {
		return client.Restoration{}, err
	}
	db, err := postgres.Open(ctx, r.Home.Env.Getenv(postgres.Variable))
	if err != nil {
		return client.Restoration{}, err
	}
	defer db.Close()
	dir, remove, err := backup.Scratch()
	if err != nil {
		return client.Restoration{}, fmt.Errorf("make a folder to unpack %s in: %w\nhint: set TMPDIR to a folder with room for it", req.Path, err)
	}
	defer func() { err = errors.Join(err, remove()) }()
	d := &databaseRestore{Restorer: r, db: db, dir: dir, req: req, warn: warn}
	if err := d.run(ctx); errors.Is(err, fault.ErrAway) { // the commit may have arrived, and only its answer been lost
		return client.Restoration{}, fmt.Errorf("%s is restored whole or not at all, and `knack audit` will say which: %w", req.Path, err)
	} else if err != nil && !errors.Is(err, errHasData) {
		return client.Restoration{}, notRestored(req.Path, err)
	}
	return d.result, nil
}

// errHasData ends a restore that was not allowed to replace anything.
var errHasData = errors.New("the database has data")

// databaseRestore is one call of [Restorer.IntoDatabase].
type databaseRestore struct {
	Restorer
	db *postgres.DB
	// dir holds the unpacked backup.
	dir    string
	req    client.RestoreRequest
	warn   func(string)
	result client.Restoration
}

// tenantData is a tenant as it was before the restore.
type tenantData struct {
	name    string
	store   *store.Store
	library *library.Library
}

func (d *databaseRestore) run(ctx context.Context) (err error) {
	if d.result, err = d.stage(ctx, d.req.Path, d.dir, false); err != nil {
		return err
	}
	takesSettings := d.Store == nil && backup.IsBare(d.Home.Dir)
	if err := d.checkSettings(takesSettings); err != nil {
		return err
	}
	// This first look holds up no other process. It also gives a new tenant's store its format, which the locks would prevent.
	if _, _, err := d.openReplaced(ctx); err != nil {
		return err
	}
	undo := func() error { return nil }
	err = load.Hub(ctx, d.db, func(tx *load.Restore) error {
		err := d.replace(ctx, tx)
		if err == nil && takesSettings { // before the commit, so that the data is never there without its masks
			undo, err = backup.PlaceSettings(d.dir, d.Home.Dir)
		}
		return err
	})
	if d.result.Restored = err == nil; err != nil && !errors.Is(err, fault.ErrAway) {
		if d.result.Kept != "" {
			_ = os.Remove(d.result.Kept) // it is missing if writing it was what failed
		}
		return errors.Join(err, undo())
	}
	if err == nil {
		d.Home.NoteDatabase(d.db.String())
	}
	return err
}

// checkSettings says what becomes of the backup's settings. It refuses to go on without one of its mask patterns.
func (d *databaseRestore) checkSettings(taken bool) error {
	theirs, ours := filepath.Join(d.dir, "config.yaml"), filepath.Join(d.Home.Dir, "config.yaml")
	if _, err := config.DropSkillDir(theirs); err != nil {
		return err
	}
	others, err := backup.SettingsNotIn(d.dir, d.Home.Dir)
	if err != nil {
		return err
	}
	if taken {
		if len(others) > 0 {
			d.note(d.Home.Dir, "it now has the backup's settings; give each of the hub's processes the same, and restart any that run")
		}
		return nil
	}
	if missing, err := config.MissingMasks(theirs, ours); err != nil {
		return err
	} else if missing > 0 {
		return backup.Refusal(fmt.Sprintf("%s lacks %d of its ingest.mask_patterns, so new sessions would be stored with what they hide\n"+
			"hint: `tar --zstd -xOf FILE config.yaml` shows them; add them for each of the hub's processes, and restart any that run", ours, missing))
	}
	if len(others) > 0 {
		d.note(d.Home.Dir, "its settings are left as they are; the backup has its own "+strings.Join(others, ", ")+", which `tar --zstd -xf` unpacks")
	}
	return nil
}

func (d *databaseRestore) note(path, reason string) {
	d.result.Notes = append(d.result.Notes, client.Problem{Path: path, Reason: reason})
}

// openReplaced opens all tenants, the default one first. It returns [errHasData] if the request does not allow replacing them.
func (d *databaseRestore) openReplaced(ctx context.Context) (all []tenantData, hasData bool, _ error) {
	names, err := d.db.Tenants(ctx)
	if err != nil {
		return nil, false, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == client.DefaultTenant })
	for _, name := range slices.Insert(names, 0, client.DefaultTenant) {
		tenant, err := d.db.Tenant(ctx, name)
		if err != nil {
			return nil, false, err
		}
		s, err := records.Open(tenant)
		if errors.Is(err, fault.ErrAway) {
			return nil, false, err
		} else if err != nil {
			return nil, false, fmt.Errorf("no copy of the tenant %s can be kept: %w\nhint: restore into a new database", name, err)
		}
		all = append(all, tenantData{name, s, library.OpenShared(repos.Of(tenant))})
	}
	skills, err := all[0].library.Names()
	if hasData = len(all) > 1 || len(skills) > 0 || !all[0].store.Empty(); err == nil && hasData && !d.req.Replace {
		err = errHasData
	}
	return all, hasData, err
}

// replace runs under all of the database's locks, so the removals and the copy miss nothing that was acknowledged.
func (d *databaseRestore) replace(ctx context.Context, tx *load.Restore) error {
	old, hasData, err := d.openReplaced(ctx)
	if err != nil {
		return err
	}
	removals := map[string]store.Removals{}
	for _, t := range old {
		if removals[t.name], err = t.store.Removals(); errors.Is(err, fault.ErrAway) {
			return err
		} else if err != nil {
			d.warn(backup.UnreadRemovals("the tenant "+t.name, err))
		}
	}
	root := removals[client.DefaultTenant]
	for _, name := range d.result.Backup.Tenants {
		root = root.WithTenant(name, removals[name])
		if err := d.fill(ctx, tx, name, (&home.Home{Dir: d.dir}).TenantDir(name), removals[name]); err != nil {
			return err
		}
	}
	if err := d.fill(ctx, tx, client.DefaultTenant, d.dir, root); err != nil || !hasData {
		return err
	}
	d.note("", undoneNote)
	return d.keep(ctx, old)
}

// fill loads the tenant that is unpacked in dir, after it has repeated some removals there.
func (d *databaseRestore) fill(ctx context.Context, tx *load.Restore, name, dir string, removals store.Removals) (err error) {
	var c load.Content
	if c.Library, err = library.Open(filepath.Join(dir, "skill")); err != nil {
		return err
	}
	if c.Skills, err = c.Library.Names(); err != nil {
		return err
	}
	if c.Store, err = store.Open(filepath.Join(dir, "store")); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Store.Close()) }()
	if err = c.Store.AddRemovals(removals); err == nil {
		err = home.NoteRestored(c.Store)
	}
	if err != nil {
		return err
	}
	if err = d.db.Explain(tx.Fill(ctx, name, c)); err != nil && !errors.Is(err, fault.ErrAway) && ctx.Err() == nil {
		return fmt.Errorf("%w\nhint: the database takes nothing that is damaged; to look for that, restore into a home on disk and run `knack check --repair`", err)
	}
	return err
}

// keep writes a backup of what is replaced beside the one that is restored, since the home may be a person's, or not last.
func (d *databaseRestore) keep(ctx context.Context, old []tenantData) error {
	now := time.Now().UTC().Truncate(time.Second)
	d.result.Kept = backup.PathBeside(d.req.Path, now)
	err := atomicfile.Stream(d.result.Kept, 0o600, func(file io.Writer) error {
		w, err := backup.NewWriter(file, now, d.Home.Env.Home)
		if err != nil {
			return err
		}
		if err := w.AddSettings(ctx, d.Home.Dir, true); err != nil {
			return err
		}
		for _, t := range old {
			if _, err := addLibrary(ctx, w, t.name, t.store, t.library); err != nil {
				return err
			}
		}
		return w.Close()
	})
	if err != nil && !errors.Is(err, fault.ErrAway) {
		return fmt.Errorf("keep a copy of what it replaces in %s: %w\nhint: move the backup to a folder that you can write to, with room for the copy", d.result.Kept, err)
	}
	return err
}
