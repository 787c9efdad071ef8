package maintain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/place"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/backup"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Backup writes the whole home to one file, which only its owner can read. Each tenant's store and skills are copied between
// its passes, so they are consistent.
func (svc *Service) Backup(ctx context.Context, req client.BackupRequest) (client.Backup, error) {
	if err := svc.home.OnThisMachine("make a backup"); err != nil {
		return client.Backup{}, err
	}
	if err := svc.checkBackupPath(req.Path); err != nil {
		return client.Backup{}, err
	}
	result := client.Backup{Path: req.Path, Created: time.Now().UTC().Truncate(time.Second), Tenants: []string{}}
	err := atomicfile.Stream(req.Path, 0o600, func(file io.Writer) error {
		err := svc.writeBackup(ctx, file, &result)
		if err == nil && len(result.Faults) > 0 && isBackup(req.Path) {
			return fault.Invalid("the home is damaged, so the earlier backup is kept: %s: %s\nhint: `knack check` lists the damage; to back up as it is, name a new file",
				result.Faults[0].Path, result.Faults[0].Reason)
		}
		return err
	})
	if err != nil {
		return client.Backup{}, fmt.Errorf("back up to %s: %w", req.Path, err)
	}
	info, err := os.Stat(req.Path)
	if err != nil {
		return client.Backup{}, err
	}
	result.Bytes = info.Size()
	return result, nil
}

func (svc *Service) checkBackupPath(path string) error {
	if !filepath.IsAbs(path) {
		return fault.Invalid("%q is not an absolute path", path)
	}
	if err := fault.CheckPath(filepath.Dir(path)); err != nil {
		return err
	}
	if at := place.Resolved(path); domain.Within(svc.home.Dir, at) || (svc.home.Config.SkillDir != "" && domain.Within(place.Resolved(svc.home.Config.SkillDir), at)) {
		return fault.Invalid("%s is inside what it would back up\nhint: name a file elsewhere, best on another disk", path)
	}
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return fault.Invalid("%s is a folder\nhint: name a file, such as %s", path, filepath.Join(path, "knack.tar.zst"))
	case info.Mode().IsRegular() && (info.Size() == 0 || isBackup(path)):
		return nil
	}
	return fault.Invalid("%s exists, and is not an earlier backup\nhint: name another file, or remove that one", path)
}

func isBackup(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	return backup.Is(file)
}

func (svc *Service) writeBackup(ctx context.Context, file io.Writer, result *client.Backup) error {
	w, err := backup.NewWriter(file, result.Created, svc.home.Env.Home)
	if err != nil {
		return err
	}
	if err := svc.backUpLibrary(ctx, w, result); err != nil {
		return err
	}
	// The tenants are listed after the tokens were taken, so that no token lacks its tenant.
	if result.Tenants, err = svc.home.Tenants(ctx); err != nil {
		return err
	}
	for _, name := range result.Tenants {
		t, err := svc.openOther(ctx, name)
		if err == nil {
			err = t.backUpLibrary(ctx, w, result)
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}

func (svc *Service) backUpLibrary(ctx context.Context, w *backup.Writer, result *client.Backup) error {
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if !svc.home.IsTenant() {
		if err := w.AddSettings(ctx, svc.home.Dir, svc.home.Database != nil); err != nil {
			return err
		}
	}
	trajectories, _, err := svc.store.Touched(0)
	if err != nil {
		return err
	}
	faults, err := svc.damage(ctx)
	if err != nil {
		return err
	}
	result.Faults = append(result.Faults, faults...)
	skills, err := addLibrary(ctx, w, svc.home.TenantName(), svc.store, svc.library)
	result.Trajectories, result.Skills = result.Trajectories+len(trajectories), result.Skills+skills
	return err
}

// addLibrary adds a tenant's store and skills to a backup, and counts the skills.
func addLibrary(ctx context.Context, w *backup.Writer, tenant string, s *store.Store, lib *library.Library) (skills int, _ error) {
	names, err := lib.Names()
	if err == nil {
		err = w.AddStore(ctx, tenant, s)
	}
	for _, name := range names {
		switch {
		case err != nil:
		case lib.InDatabase():
			err = cmp.Or(ctx.Err(), lib.EachFile(name, func(path string, content []byte, mode fs.FileMode) error {
				return w.AddSkillFile(tenant, name, path, content, mode)
			}))
		default:
			err = w.AddSkillFolder(ctx, tenant, lib.Path(name))
		}
	}
	return len(names), err
}

// damage lists what cannot be read in the store and the skills.
func (svc *Service) damage(ctx context.Context) ([]client.Problem, error) {
	if faults, err := svc.damagedRecords(); err != nil || len(faults) > 0 {
		return faults, err
	}
	svc.library.Reread()
	shelf, err := skillset.ReadShelf(svc.library)
	if err != nil {
		return nil, err
	}
	faults, err := svc.damagedEvents(ctx)
	return append(faults, shelf.Problems()...), err
}
