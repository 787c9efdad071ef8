package core

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/sdk/client"
)

// Uninstall takes back all that was written to agents' folders, and pauses installing until it is asked for again.
// The library stays, and the person gets back the skills that they imported from folders of their own.
func (h *Hub) Uninstall(_ context.Context, req client.InstallRequest) (client.Installation, error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	var plan install.Plan
	if !h.isTenant() { // a tenant installs nothing
		p, err := h.begin(true)
		if err != nil {
			return client.Installation{}, err
		}
		leaving := install.Leaving{Dirs: []string{req.Dir}, Skills: p.shelf.names(), Own: p.ownSkills()}
		if leaving.Agents, err = trustedManifests(h.dir); err != nil {
			return client.Installation{}, err
		}
		if len(h.installer.Checkouts()) == 0 { // the ledger may be lost
			checkouts, _ := p.knownCheckouts("") // a damaged record only narrows the search
			for _, roots := range checkouts {
				leaving.Dirs = append(leaving.Dirs, slices.DeleteFunc(roots, func(root string) bool { return domain.Within(h.env.Home, root) })...)
			}
		}
		plan = h.installer.PlanUninstall(leaving)
	}
	if !req.DryRun {
		if err := h.installer.Pause(); err != nil {
			return client.Installation{}, err
		}
	}
	installation, err := h.carryOut(plan, !req.DryRun)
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
		if err := p.changeLife(s.Name, func(l *domain.Life) { l.Folder = folder }); err != nil {
			return err
		}
	}
	return nil
}
