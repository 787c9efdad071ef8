package core

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/backup"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Restore makes the home that [Open] would use what a backup holds, once all of the backup has been checked.
// The home need not be one that opens. If another process has it open, Restore waits until ctx ends.
// The next [Open] brings the hints and the links into line, and finishes a restore that was killed.
func Restore(ctx context.Context, opts Options, req client.RestoreRequest) (result client.Restoration, err error) {
	opts = opts.withDefaults()
	h, _, err := lockHome(ctx, opts)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, h.lock.Close()) }()
	if result, err = h.restore(ctx, req); err == nil {
		_, err = h.finishRestore(opts.Warn)
	}
	return result, err
}

// Restore is the function [Restore] for a hub that is open. It calls [Options.Reopen], and takes effect when the hub is next opened.
func (h *Hub) Restore(ctx context.Context, req client.RestoreRequest) (client.Restoration, error) {
	if err := h.onThisMachine("restore a backup"); err != nil {
		return client.Restoration{}, err
	}
	if h.reopen == nil {
		return client.Restoration{}, invalid("the program that holds %s cannot open it afresh\nhint: stop that, and restore again", h.dir)
	}
	h.writing.Lock()
	defer h.writing.Unlock()
	result, err := h.restore(ctx, req)
	if result.Restored {
		h.reopen()
	}
	return result, err
}

// restore stages a backup, and commits it if the request allows. The hub may have nothing but its lock.
func (h *Hub) restore(ctx context.Context, req client.RestoreRequest) (client.Restoration, error) {
	if err := checkPath(req.Path); err != nil {
		return client.Restoration{}, err
	}
	swap := backup.Swap(h.dir)
	dir, err := swap.Stage()
	if err != nil {
		return client.Restoration{}, fmt.Errorf("restore %s: %w", req.Path, err)
	}
	empty, installs := h.glance()
	result, err := h.stage(ctx, req.Path, dir, installs || install.HasLedger(h.dir))
	if refusal, ok := errors.AsType[backup.Refusal](err); ok {
		err = invalid("%s cannot be restored, so nothing was changed: %s", req.Path, refusal)
	} else if err != nil {
		err = fmt.Errorf("%s could not be restored, so nothing was changed: %w", req.Path, err)
	}
	if err != nil {
		return client.Restoration{}, errors.Join(err, swap.Clear())
	}
	hasData := swap.HasFiles() || !empty
	if hasData && !req.Replace {
		return result, swap.Clear()
	}
	if hasData {
		result.Notes = append(result.Notes, client.Problem{
			Reason: "what was decided after the backup is undone, but what you revoked, forgot, ignored, unshared or rejected stays so",
		})
	}
	// An open hub may yet be given data before it is closed.
	result.Kept, err = swap.Commit(hasData || h.store != nil, time.Now())
	result.Restored = err == nil
	return result, err
}

// glance reports whether the store is known to be empty, and whether it is known that this home installs skills.
func (h *Hub) glance() (empty, installs bool) {
	s := h.store
	if s == nil {
		var err error
		if s, err = store.Open(filepath.Join(h.dir, "store")); err != nil {
			return false, false
		}
		defer func() { empty = s.Close() == nil && empty }()
	}
	installs, _, _ = s.Began.Get(beganInstalling)
	return s.Empty(), installs
}

// stage unpacks a backup in dir, sees that its stores open, and fits it to this machine.
func (h *Hub) stage(ctx context.Context, path, dir string, installs bool) (result client.Restoration, _ error) {
	info, err := os.Stat(path)
	if err != nil {
		return result, err
	} else if !info.Mode().IsRegular() {
		return result, backup.Refusal("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer func() { _ = file.Close() }() // it was only read
	manifest, err := backup.Unpack(ctx, file, dir)
	if err != nil {
		return result, err
	}
	result = client.Restoration{Backup: client.Backup{Path: path, Bytes: info.Size(), Created: manifest.Created}, Notes: []client.Problem{}}
	if result.Backup.Tenants, err = tenantsIn(dir); err != nil {
		return result, err
	}
	err = examineStaged(dir, &result.Backup, func(s *store.Store) error {
		// Consent to write to agents' folders belongs to the home, and does not travel.
		return errors.Join(s.Began.Put(beganInstalling, installs), moveFolders(s, manifest.UserHome, h.env.Home))
	})
	if !installs && result.Backup.Skills > 0 {
		result.Notes = append(result.Notes, client.Problem{Reason: "no skill is installed from this home yet; `knack skill install` does that, and `knack setup` registers the hooks"})
	}
	for _, name := range result.Backup.Tenants {
		err = errors.Join(err, examineStaged(filepath.Join(dir, "tenants", name), &result.Backup, func(*store.Store) error { return nil }))
	}
	if err != nil {
		return result, err
	}
	return result, h.stageConfig(filepath.Join(dir, "config.yaml"), &result)
}

// examineStaged counts one tenant's library in, and has adjust change its store.
func examineStaged(dir string, counts *client.Backup, adjust func(*store.Store) error) error {
	s, err := store.Open(filepath.Join(dir, "store"))
	if err != nil {
		return err
	}
	trajectories, _, err := s.Touched(0)
	skills, _ := os.ReadDir(filepath.Join(dir, "skill")) // there is none if it has no skill
	counts.Trajectories, counts.Skills = counts.Trajectories+len(trajectories), counts.Skills+len(skills)
	restored := store.AuditEntry{Time: time.Now().UTC().Truncate(time.Second), Actor: "(knack)", Action: "restore", Target: "created=" + counts.Created.Format(time.RFC3339)}
	return errors.Join(err, adjust(s), s.AppendAudit(restored), s.Sync(), s.Close())
}

// moveFolders carries the registered and the ignored folders from one home folder to another.
// An ignored one also stays, since the logs that came along name it.
func moveFolders(s *store.Store, from, to string) error {
	if from == to || !filepath.IsAbs(from) {
		return nil
	}
	moved := func(path string) (string, bool) {
		rest, err := filepath.Rel(from, path)
		return filepath.Join(to, rest), err == nil && domain.Within(from, path)
	}
	registry, err := s.Registry.All()
	for path, folder := range registry {
		if at, ok := moved(path); ok {
			folder.Path = at
			err = errors.Join(err, s.Registry.Delete(path), s.Registry.Put(at, folder))
		}
	}
	ignored, unread := s.Ignored.All()
	for path, folder := range ignored {
		if at, ok := moved(path); ok {
			folder.Path = at
			err = errors.Join(err, s.Ignored.Put(at, folder))
		}
	}
	return errors.Join(err, unread)
}

// stageConfig keeps the skills in the home, since a backup must not choose where else files are written.
func (h *Hub) stageConfig(path string, result *client.Restoration) error {
	was, err := config.DropSkillDir(path)
	if err != nil {
		return err
	}
	if was != "" {
		result.Notes = append(result.Notes, client.Problem{
			Path:   filepath.Join(h.dir, "skill"),
			Reason: "the skills are here, and config.yaml no longer sets skill_dir to " + was + "; to use that folder, move them there and set it again",
		})
	}
	if added, err := config.CarryMasks(filepath.Join(h.dir, "config.yaml"), path); err != nil {
		return err
	} else if added > 0 {
		result.Notes = append(result.Notes, client.Problem{Reason: "config.yaml keeps the patterns that ingest.mask_patterns gained after the backup, and they apply to what is restored"})
	}
	if _, _, err := config.Load(path, h.env.Getenv); err != nil && h.store != nil {
		return backup.Refusal(fmt.Sprintf("the daemon could not start with its settings: %s\nhint: stop the daemon, restore again and mend config.yaml",
			strings.ReplaceAll(err.Error(), path, "config.yaml")))
	}
	return nil
}

// finishRestore carries out a restore that was committed, and reports whether [Hub.followRestore] is due.
func (h *Hub) finishRestore(warn func(string)) (restored bool, err error) {
	swap := backup.Swap(h.dir)
	if err = swap.KeepRemovals(warn); err == nil {
		restored, err = swap.Finish()
	}
	if err != nil {
		return false, fmt.Errorf("finish the restore in %s: %w\nhint: mend that, and any command goes on with it", h.dir, err)
	}
	return restored, nil
}

// followRestore deletes the restored sessions that were forgotten or ignored, and makes the hints and the links those of the restored skills.
func (h *Hub) followRestore(ctx context.Context, warn func(string)) error {
	outcome, err := h.decide(ctx, false, (*pass).purgeInbox)
	for _, line := range outcome.Withdrawn {
		warn(describeWithdrawal(line))
	}
	if err := h.purgeTenants(ctx); err != nil && ctx.Err() == nil {
		warn(fmt.Sprintf("a tenant still has sessions that were forgotten or ignored, until its next pass: %v", err))
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		warn(fmt.Sprintf("the restored skills could not be installed, which `knack check --repair` tries again: %v", err))
	}
	return backup.Swap(h.dir).Clear()
}

// purgeInbox empties the inbox if the store is to be purged, since an upload that waits there may be of a forgotten session.
func (p *pass) purgeInbox() error {
	if due, err := p.store.WantsPurge(); err != nil || !due {
		return err
	}
	return p.takeUploads()
}

// purgeTenants runs a pass in each tenant that has sessions to delete.
func (h *Hub) purgeTenants(ctx context.Context) error {
	names, err := tenantsIn(h.dir)
	for _, name := range names {
		err = errors.Join(err, h.purgeTenant(ctx, name))
	}
	return err
}

func (h *Hub) purgeTenant(ctx context.Context, name string) error {
	t, err := h.Tenant(ctx, name)
	if err != nil {
		return err
	}
	if due, err := t.store.WantsPurge(); err != nil || !due {
		return err
	}
	_, err = t.decide(ctx, false, (*pass).purgeInbox)
	return err
}
