package core

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/backup"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// Backup writes the whole home to one file, which only its owner can read. Each tenant's
// store and skills are taken between two of its passes, so they agree.
func (h *Hub) Backup(ctx context.Context, req client.BackupRequest) (client.Backup, error) {
	if err := h.onThisMachine("make a backup"); err != nil {
		return client.Backup{}, err
	}
	if err := h.checkBackupPath(req.Path); err != nil {
		return client.Backup{}, err
	}
	result := client.Backup{Path: req.Path, Created: time.Now().UTC().Truncate(time.Second), Tenants: []string{}}
	err := atomicfile.Stream(req.Path, 0o600, func(file io.Writer) error {
		err := h.writeBackup(ctx, file, &result)
		if err == nil && len(result.Faults) > 0 && isBackup(req.Path) {
			return invalid("the home is damaged, so the earlier backup is kept: %s: %s\nhint: `knack check` lists the damage; to back up as it is, name a new file",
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

func (h *Hub) checkBackupPath(path string) error {
	if !filepath.IsAbs(path) {
		return invalid("%q is not an absolute path", path)
	}
	if err := checkPath(filepath.Dir(path)); err != nil {
		return err
	}
	if at := resolved(path); domain.Within(h.dir, at) || (h.config.SkillDir != "" && domain.Within(resolved(h.config.SkillDir), at)) {
		return invalid("%s is inside what it would back up\nhint: name a file elsewhere, best on another disk", path)
	}
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return invalid("%s is a folder\nhint: name a file, such as %s", path, filepath.Join(path, "knack.tar.zst"))
	case info.Mode().IsRegular() && (info.Size() == 0 || isBackup(path)):
		return nil
	}
	return invalid("%s exists, and is not an earlier backup\nhint: name another file, or remove that one", path)
}

func isBackup(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	return backup.Is(file)
}

func (h *Hub) writeBackup(ctx context.Context, file io.Writer, result *client.Backup) error {
	w, err := backup.NewWriter(file, result.Created, h.env.Home)
	if err != nil {
		return err
	}
	if err := h.backUpLibrary(ctx, w, result); err != nil {
		return err
	}
	// The tenants are listed after the tokens were taken, so that no token lacks its tenant.
	if result.Tenants, err = tenantsIn(h.dir); err != nil {
		return err
	}
	for _, name := range result.Tenants {
		t, err := h.Tenant(ctx, name)
		if err == nil {
			err = t.backUpLibrary(ctx, w, result)
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}

func (h *Hub) backUpLibrary(ctx context.Context, w *backup.Writer, result *client.Backup) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	if !h.isTenant() {
		if err := w.AddSettings(ctx, h.dir); err != nil {
			return err
		}
	}
	trajectories, _, err := h.store.Touched(0)
	if err != nil {
		return err
	}
	names, err := h.library.Names()
	if err != nil {
		return err
	}
	faults, err := h.damage(ctx)
	if err != nil {
		return err
	}
	result.Faults = append(result.Faults, faults...)
	repositories := make([]string, len(names))
	for i, name := range names {
		repositories[i] = h.library.Path(name)
	}
	result.Trajectories, result.Skills = result.Trajectories+len(trajectories), result.Skills+len(names)
	return w.AddLibrary(ctx, h.tenant, h.store, repositories)
}

// damage returns what of the store and the skills cannot be read.
func (h *Hub) damage(ctx context.Context) ([]client.Problem, error) {
	if faults, err := h.damagedRecords(); err != nil || len(faults) > 0 {
		return faults, err
	}
	shelf, err := readShelf(h.library)
	if err != nil {
		return nil, err
	}
	faults, err := h.damagedEvents(ctx)
	return append(faults, shelf.problems()...), err
}

// tenantsIn names the tenants of a home beside the default one.
func tenantsIn(home string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(home, "tenants"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := []string{}
	for _, entry := range entries {
		if name := entry.Name(); tenantName.MatchString(name) && name != client.DefaultTenant && !entry.Type().IsRegular() {
			names = append(names, name)
		}
	}
	return names, nil
}
