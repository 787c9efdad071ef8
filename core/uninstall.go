package core

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/sdk/client"
)

// Uninstall takes back all that was written to agents' folders, and pauses installing until it is asked for again.
// The library stays, and the person gets back the skills that they imported from folders of their own.
func (h *Hub) Uninstall(_ context.Context, req client.InstallRequest) (client.Installation, error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	if h.isTenant() { // a tenant installs nothing
		return h.takeBack(install.Plan{}, req.DryRun)
	}
	p, err := h.begin(true)
	if err != nil {
		return client.Installation{}, err
	}
	dirs := []string{req.Dir}
	if len(h.installer.Checkouts()) == 0 { // the ledger may be lost
		checkouts, _ := p.knownCheckouts("") // a damaged record only narrows the search
		for _, roots := range checkouts {
			dirs = append(dirs, slices.DeleteFunc(roots, func(root string) bool { return domain.Within(h.env.Home, root) })...)
		}
	}
	return p.uninstall(dirs, req.DryRun)
}

// Uninstall is [Hub.Uninstall] for a home that [Open] refuses with [ErrNoStore].
func Uninstall(ctx context.Context, opts Options, req client.InstallRequest) (_ client.Installation, err error) {
	opts = opts.withDefaults()
	h, restored, err := lockHome(ctx, opts)
	if err != nil {
		return client.Installation{}, err
	}
	defer func() { err = errors.Join(err, h.lock.Close()) }()
	cfg, err := h.loadConfig(opts, restored)
	if err != nil {
		return client.Installation{}, err
	}
	if h.library, err = library.Open(cmp.Or(cfg.SkillDir, filepath.Join(h.dir, "skill"))); err != nil {
		return client.Installation{}, err
	}
	if err := h.openInstaller(cfg); err != nil {
		return client.Installation{}, err
	}
	p := &pass{Hub: h}
	if p.shelf, err = readShelf(h.library); err != nil {
		return client.Installation{}, err
	}
	return p.uninstall([]string{req.Dir}, req.DryRun)
}

// uninstall needs no store. It looks for checkouts in dirs too.
func (p *pass) uninstall(dirs []string, dryRun bool) (client.Installation, error) {
	agents, err := trustedManifests(p.dir)
	if err != nil {
		return client.Installation{}, err
	}
	return p.takeBack(p.installer.PlanUninstall(install.Leaving{Dirs: dirs, Agents: agents, Skills: p.shelf.names(), Own: p.ownSkills()}), dryRun)
}

func (h *Hub) takeBack(plan install.Plan, dryRun bool) (client.Installation, error) {
	if !dryRun {
		if err := h.installer.Pause(); err != nil {
			return client.Installation{}, err
		}
	}
	installation, err := h.carryOut(plan, !dryRun)
	installation.Paused = h.installer.Paused()
	return installation, err
}

// ownSkills returns the skills that were imported from a folder.
func (p *pass) ownSkills() (own []install.OwnSkill) {
	for _, name := range slices.Concat(p.shelf.names(), slices.Sorted(maps.Keys(p.shelf.damaged))) {
		v, folder := p.shelf.skills[name].current(), p.lives[name].Folder
		if folder == "" && (!v.isImported() || !namesFolder(v.Imported.Source)) {
			continue
		}
		if folder != "" && !filepath.IsAbs(folder) {
			folder = filepath.Join(p.env.Home, folder)
		}
		own = append(own, install.OwnSkill{Name: name, Files: v.Files, Folder: folder})
	}
	return own
}

// namesFolder reports whether the source of an import whose folder is not on record looks like neither a URL nor an archive.
func namesFolder(source string) bool {
	return !strings.ContainsAny(strings.TrimPrefix(source, "."), "./")
}

// rememberFolders records where the person kept each skill that they imported from a folder.
func (p *pass) rememberFolders(source string, src *importSource, problems []client.Problem) error {
	if !filepath.IsAbs(source) {
		return nil
	}
	for _, s := range src.skills {
		folder := filepath.Join(source, s.Path)
		if _, err := os.Stat(filepath.Join(folder, domain.SkillFile)); err != nil || !p.shelf.skills[s.Name].current().isImported() {
			continue
		}
		inTheWay := false
		for _, problem := range problems {
			// An agent has the skill already, as through a link to the folder that was imported.
			if filepath.Base(problem.Path) == s.Name && (!inTheWay || problem.Path == filepath.Join(resolved(source), s.Path)) {
				folder, inTheWay = problem.Path, true
			}
		}
		if !inTheWay && p.lives[s.Name].Folder != "" {
			continue // an update from elsewhere does not change where the skill belongs
		}
		if rel, err := filepath.Rel(p.env.Home, folder); err == nil && filepath.IsLocal(rel) {
			folder = rel
		}
		if err := p.apply(s.Name, folderEvent{folder: folder}); err != nil {
			return err
		}
	}
	return nil
}
