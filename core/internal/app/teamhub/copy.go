package teamhub

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/postgres/load"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// CopyTeam copies into a tenant's folder the members, their sessions, and the skills that were learnt from those sessions
// alone.
func (svc *Service) CopyTeam(ctx context.Context, dir string) error {
	if had, err := svc.hadTeam(); err != nil || !had {
		return err
	}
	return svc.withTeamPart(ctx, func(part store.TeamPart) error {
		for _, name := range part.Skills {
			if err := copyDurably(filepath.Join(dir, "skill", name), svc.library.Path(name)); err != nil {
				return err
			}
		}
		to, err := store.Open(filepath.Join(dir, "store"))
		if err != nil {
			return err
		}
		if err = svc.store.CopyTeam(to, part); err == nil {
			err = to.Sync()
		}
		return errors.Join(err, to.Close())
	})
}

// CopyTeamInDatabase makes [client.TeamTenant] with what [Service.CopyTeam] copies, unless another process has made it.
func (svc *Service) CopyTeamInDatabase(ctx context.Context) error {
	if had, err := svc.hadTeam(); err != nil {
		return err
	} else if !had {
		return svc.home.Database.MakeTenant(ctx, client.TeamTenant)
	}
	return svc.withTeamPart(ctx, func(part store.TeamPart) error {
		if made, err := svc.home.HasTeamTenant(); err != nil || made {
			return err
		}
		copied := store.InMemory()
		if err := svc.store.CopyTeam(copied, part); err != nil {
			return err
		}
		return load.NewTenant(ctx, svc.home.Database, client.TeamTenant, load.Content{Store: copied, Library: svc.library, Skills: part.Skills})
	})
}

// hadTeam reports whether there is anything to copy. If not, there is no need to wait for a pass.
func (svc *Service) hadTeam() (bool, error) {
	if _, had, err := svc.store.Team().Get(""); err != nil || had {
		return had, err
	}
	members, err := svc.store.Members().Keys()
	return len(members) > 0, err
}

// withTeamPart takes in the waiting uploads, and calls use under the home's lock.
func (svc *Service) withTeamPart(ctx context.Context, use func(store.TeamPart) error) error {
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	p, err := svc.passes.Begin(false)
	if err != nil {
		return err
	}
	if err := p.TakeUploads(); err != nil {
		return err
	}
	part, err := p.teamPart()
	if err != nil {
		return err
	}
	return use(part)
}

// copyDurably copies a folder, and returns when its files are on disk.
func copyDurably(to, from string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() && !entry.IsDir() {
			return err
		} else if entry.IsDir() {
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		}
		data, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		file, err := os.OpenFile(filepath.Join(to, name), os.O_WRONLY|os.O_CREATE, info.Mode().Perm())
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Sync(), file.Close())
	})
}

// teamPart picks the projects in which only members worked, and those of their skills that never cited anyone else.
func (p *Pass) teamPart() (part store.TeamPart, _ error) {
	all, err := p.Store.Catalogue()
	if err != nil {
		return part, err
	}
	uploaded, shared, own := map[domain.Ref]bool{}, map[string]bool{}, map[string]bool{}
	for _, t := range all {
		if uploaded[t.Ref] = t.Member != ""; t.Member != "" {
			shared[t.Project] = true
		} else {
			own[t.Project] = true
		}
	}
	for project := range shared {
		if project != "" && !own[project] {
			part.Projects = append(part.Projects, project)
		}
	}
	part.Uploaded = func(l domain.Lesson) bool {
		return !slices.ContainsFunc(l.Evidence, func(e domain.Evidence) bool { return !uploaded[domain.Ref{Agent: e.Agent, ID: e.Trajectory}] })
	}
	for _, name := range p.Shelf.Names() {
		if !slices.Contains(part.Projects, p.Shelf.Skills[name].Current().Project) {
			continue
		}
		if teams, err := p.svc.everyRevision(name, func(rev domain.Revision) bool {
			return rev.Upstream == nil && rev.Adopted() == nil && !slices.ContainsFunc(rev.Lessons, func(l domain.Lesson) bool { return !part.Uploaded(l) })
		}); err != nil {
			return part, err
		} else if teams {
			part.Skills = append(part.Skills, name)
		}
	}
	return part, nil
}

// everyRevision reports whether holds is true for all revisions of a skill, on all of its branches.
func (svc *Service) everyRevision(name string, holds func(domain.Revision) bool) (bool, error) {
	heads, err := svc.library.Heads(name)
	if err != nil {
		return false, err
	}
	for branch := range heads {
		entries, err := svc.library.Log(name, branch)
		if err != nil {
			return false, err
		}
		for _, entry := range entries {
			if rev, err := svc.library.Read(name, entry.Commit); err != nil || !holds(rev) {
				return false, err
			}
		}
	}
	return true, nil
}
