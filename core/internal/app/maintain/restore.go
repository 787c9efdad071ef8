package maintain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/revision"
	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/backup"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Restore is [core.Restore] for a home that is open. In a database it takes effect at once. Otherwise it calls
// [core.Options.Reopen], and takes effect when the home is next opened.
func (svc *Service) Restore(ctx context.Context, req client.RestoreRequest) (client.Restoration, error) {
	if err := svc.home.OnThisMachine("restore a backup"); err != nil {
		return client.Restoration{}, err
	}
	if svc.home.Database != nil {
		return svc.restoreDatabase(ctx, req)
	}
	if svc.reopen == nil {
		return client.Restoration{}, fault.Invalid("the program that holds %s cannot reopen it\nhint: stop that, and restore again", svc.home.Dir)
	}
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.Restoration{}, err
	}
	defer unlock()
	result, err := Restorer{Home: svc.home, Store: svc.store}.StageRestore(ctx, req)
	if result.Restored {
		svc.reopen()
	}
	return result, err
}

func (svc *Service) restoreDatabase(ctx context.Context, req client.RestoreRequest) (client.Restoration, error) {
	var warnings []client.Problem
	warn := func(text string) { warnings = append(warnings, client.Problem{Reason: text}) }
	result, err := Restorer{Home: svc.home, Store: svc.store}.IntoDatabase(ctx, req, warn)
	if err == nil && result.Restored {
		err = svc.FollowRestore(ctx, warn)
	}
	result.Notes = append(result.Notes, warnings...)
	return result, err
}

// Restorer replaces a home with a backup. The home need not be open. One on disk must be locked.
type Restorer struct {
	Home *home.Home
	// Store is nil unless the home is open.
	Store *store.Store
}

// StageRestore stages a backup, and commits it if the request allows.
func (r Restorer) StageRestore(ctx context.Context, req client.RestoreRequest) (client.Restoration, error) {
	if err := fault.CheckPath(req.Path); err != nil {
		return client.Restoration{}, err
	}
	swap := backup.Swap(r.Home.Dir)
	dir, err := swap.Stage()
	if err != nil {
		return client.Restoration{}, fmt.Errorf("restore %s: %w", req.Path, err)
	}
	empty, installs := r.inspectStore()
	installs = installs || install.HasLedger(r.Home.Dir)
	result, err := r.stage(ctx, req.Path, dir, installs)
	if !installs && result.Backup.Skills > 0 {
		result.Notes = append(result.Notes, client.Problem{Reason: "no skill is installed from this home yet; `knack skill install` does that, and `knack setup` registers the hooks"})
	}
	if err == nil {
		err = r.stageConfig(filepath.Join(dir, "config.yaml"), &result)
	}
	if err != nil {
		return client.Restoration{}, errors.Join(notRestored(req.Path, err), swap.Clear())
	}
	hasData := swap.HasFiles() || !empty
	if hasData && !req.Replace {
		return result, swap.Clear()
	}
	if hasData {
		result.Notes = append(result.Notes, client.Problem{Reason: undoneNote})
	}
	// An open home may still receive data before it is closed.
	result.Kept, err = swap.Commit(hasData || r.Store != nil, time.Now())
	result.Restored = err == nil
	return result, err
}

const undoneNote = "what was decided after the backup is undone, but what you revoked, forgot, ignored, unshared or rejected stays so"

// notRestored explains the error that stopped a restore before it changed anything.
func notRestored(path string, cause error) error {
	if refusal, ok := errors.AsType[backup.Refusal](cause); ok {
		return fault.Invalid("%s cannot be restored, so nothing was changed: %s", path, refusal)
	}
	return fmt.Errorf("%s could not be restored, so nothing was changed: %w", path, cause)
}

// inspectStore reports whether the store is empty, and whether this home installs skills. Each is false if it cannot be told.
func (r Restorer) inspectStore() (empty, installs bool) {
	s := r.Store
	if s == nil {
		var err error
		if s, err = store.Open(filepath.Join(r.Home.Dir, "store")); err != nil {
			return false, false
		}
		defer func() { empty = s.Close() == nil && empty }()
	}
	installs, _, _ = s.Began.Get(deliver.BeganInstalling)
	return s.Empty(), installs
}

// stage unpacks a backup in dir, checks that its stores open, and adapts them to this machine.
func (r Restorer) stage(ctx context.Context, path, dir string, installs bool) (result client.Restoration, _ error) {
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
	if result.Backup.Tenants, err = home.TenantsIn(dir); err != nil {
		return result, err
	}
	err = examineStaged(dir, &result.Backup, func(s *store.Store) error {
		// Consent to write to agents' folders comes from this home, never from the backup.
		if err := s.Began.Put(deliver.BeganInstalling, installs); err != nil {
			return err
		}
		return moveFolders(s, manifest.UserHome, r.Home.Env.Home)
	})
	for _, name := range result.Backup.Tenants {
		err = errors.Join(err, examineStaged(filepath.Join(dir, "tenants", name), &result.Backup, func(*store.Store) error { return nil }))
	}
	return result, err
}

// examineStaged adds one tenant's sessions and skills to counts, lets adjust change its store, and records the restore in its
// audit log.
func examineStaged(dir string, counts *client.Backup, adjust func(*store.Store) error) (err error) {
	s, err := store.Open(filepath.Join(dir, "store"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	trajectories, _, err := s.Touched(0)
	if err != nil {
		return err
	}
	skills, _ := os.ReadDir(filepath.Join(dir, "skill")) // there is none if it has no skill
	counts.Trajectories, counts.Skills = counts.Trajectories+len(trajectories), counts.Skills+len(skills)
	restored := store.AuditEntry{Time: time.Now().UTC().Truncate(time.Second), Actor: "(knack)", Action: "restore", Target: "created=" + counts.Created.Format(time.RFC3339)}
	if err := adjust(s); err != nil {
		return err
	}
	if err := s.AppendAudit(restored); err != nil {
		return err
	}
	return s.Sync()
}

// moveFolders rewrites the paths of the registered and ignored folders from one user's home folder to another. An ignored
// folder also keeps its old path, since the restored sessions use it.
func moveFolders(s *store.Store, from, to string) error {
	if from == to || !filepath.IsAbs(from) {
		return nil
	}
	moved := func(path string) (string, bool) {
		rest, err := filepath.Rel(from, path)
		return filepath.Join(to, rest), err == nil && domain.Within(from, path)
	}
	registry, err := s.Registry.All()
	if err != nil {
		return err
	}
	for path, folder := range registry {
		if at, ok := moved(path); ok {
			folder.Path = at
			if err := s.Registry.Delete(path); err != nil {
				return err
			}
			if err := s.Registry.Put(at, folder); err != nil {
				return err
			}
		}
	}
	ignored, err := s.Ignored.All()
	if err != nil {
		return err
	}
	for path, folder := range ignored {
		if at, ok := moved(path); ok {
			folder.Path = at
			if err := s.Ignored.Put(at, folder); err != nil {
				return err
			}
		}
	}
	return nil
}

// stageConfig adapts the restored config.yaml. It drops skill_dir, since a backup must not choose where files are written, and
// keeps the mask patterns added since the backup.
func (r Restorer) stageConfig(path string, result *client.Restoration) error {
	was, err := config.DropSkillDir(path)
	if err != nil {
		return err
	}
	if was != "" {
		result.Notes = append(result.Notes, client.Problem{
			Path:   filepath.Join(r.Home.Dir, "skill"),
			Reason: "the skills are here, and config.yaml no longer sets skill_dir to " + was + "; to use that folder, move them there and set it again",
		})
	}
	if added, err := config.CarryMasks(filepath.Join(r.Home.Dir, "config.yaml"), path); err != nil {
		return err
	} else if added > 0 {
		result.Notes = append(result.Notes, client.Problem{Reason: "config.yaml keeps the patterns that ingest.mask_patterns gained after the backup, and they apply to what is restored"})
	}
	if _, _, err := config.Load(path, r.Home.Env.Getenv); err != nil && r.Store != nil {
		return backup.Refusal(fmt.Sprintf("the daemon could not start with its settings: %s\nhint: stop the daemon, restore again and fix config.yaml",
			strings.ReplaceAll(err.Error(), path, "config.yaml")))
	}
	return nil
}

// FinishRestore carries out a restore that was committed, and reports whether [Service.FollowRestore] is due.
func (r Restorer) FinishRestore(warn func(string)) (restored bool, err error) {
	swap := backup.Swap(r.Home.Dir)
	if err = swap.KeepRemovals(warn); err == nil {
		restored, err = swap.Finish()
	}
	if err != nil {
		return false, fmt.Errorf("finish the restore in %s: %w\nhint: fix that; the next knack command then finishes the restore", r.Home.Dir, err)
	}
	return restored, nil
}

// FollowRestore deletes the restored sessions that were forgotten or ignored, and updates the hints and the links to match the
// restored skills.
func (svc *Service) FollowRestore(ctx context.Context, warn func(string)) error {
	if err := svc.search.EraseIndex(); err != nil { // it is that of the store which was replaced
		return err
	}
	outcome, err := svc.passes.Decide(ctx, false, (*Pass).purgeInbox)
	for _, line := range outcome.Withdrawn {
		warn(revision.DescribeWithdrawal(line))
	}
	if err := svc.followInTenants(ctx); err != nil && ctx.Err() == nil {
		warn(fmt.Sprintf("a tenant may still have sessions that were forgotten or ignored, until its next pass: %v", err))
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case svc.home.Database != nil:
		if err != nil {
			warn(fmt.Sprintf("the pass after the restore failed, so members are not served until one finishes: %v", err))
		}
		return nil
	case err != nil:
		warn(fmt.Sprintf("the restored skills could not be installed; `knack check --repair` tries again: %v", err))
	}
	return backup.Swap(svc.home.Dir).Clear()
}

// purgeInbox takes in the waiting uploads if the store is to be purged, since one of them may belong to a forgotten session.
func (p *Pass) purgeInbox() error {
	if due, err := p.Store.WantsPurge(); err != nil || !due {
		return err
	}
	return p.teamhub.TakeUploads()
}

// followInTenants runs a pass in each other tenant. That deletes what was forgotten, and writes the hints, which no backup has.
func (svc *Service) followInTenants(ctx context.Context) error {
	names, err := svc.home.Tenants(ctx)
	for _, name := range names {
		t, failure := svc.openOther(ctx, name)
		if failure == nil {
			_, failure = t.passes.Decide(ctx, false, (*Pass).purgeInbox)
		}
		err = errors.Join(err, failure)
	}
	return err
}
