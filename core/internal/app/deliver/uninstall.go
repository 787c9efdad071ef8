package deliver

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/sdk/client"
)

// Uninstall takes back all that was written to agents' folders, and pauses installing until it is asked for again.
// The library stays, and the person gets back the skills that they imported from folders of their own.
func (svc *Service) Uninstall(_ context.Context, req client.InstallRequest) (client.Installation, error) {
	defer svc.home.LockHere()()
	if !svc.home.Installs() {
		return svc.takeBack(install.Plan{}, req.DryRun)
	}
	p, err := svc.passes.Begin(true)
	if err != nil {
		return client.Installation{}, err
	}
	dirs := []string{req.Dir}
	if len(svc.installer.Checkouts()) == 0 { // the ledger may be lost
		checkouts, _ := p.knownCheckouts("") // a damaged record only narrows the search
		for _, roots := range checkouts {
			dirs = append(dirs, slices.DeleteFunc(roots, func(root string) bool { return domain.Within(svc.home.Env.Home, root) })...)
		}
	}
	return p.uninstall(dirs, req.DryRun)
}

// UninstallWithoutStore takes back what the ledger and the library show.
func UninstallWithoutStore(h *home.Home, lib *library.Library, installer *install.Installer, req client.InstallRequest) (_ client.Installation, err error) {
	p := &Pass{State: &pass.State{Home: h}, svc: &Service{home: h, library: lib, installer: installer}}
	if p.Shelf, err = skillset.ReadShelf(lib); err != nil {
		return client.Installation{}, err
	}
	return p.uninstall([]string{req.Dir}, req.DryRun)
}

// uninstall needs no store. It looks for checkouts in dirs too.
func (p *Pass) uninstall(dirs []string, dryRun bool) (client.Installation, error) {
	agents, err := adapterset.TrustedManifests(p.Home.Dir)
	if err != nil {
		return client.Installation{}, err
	}
	return p.svc.takeBack(p.svc.installer.PlanUninstall(install.Leaving{Dirs: dirs, Agents: agents, Skills: p.Shelf.Names(), Own: p.ownSkills()}), dryRun)
}

func (svc *Service) takeBack(plan install.Plan, dryRun bool) (client.Installation, error) {
	if !dryRun {
		if err := svc.installer.Pause(); err != nil {
			return client.Installation{}, err
		}
	}
	installation, err := svc.carryOut(plan, !dryRun)
	installation.Paused = svc.installer.Paused()
	return installation, err
}

// ownSkills returns the skills that were imported from a folder.
func (p *Pass) ownSkills() (own []install.OwnSkill) {
	for _, name := range slices.Concat(p.Shelf.Names(), slices.Sorted(maps.Keys(p.Shelf.Damaged))) {
		v, folder := p.Shelf.Skills[name].Current(), p.Lives[name].Folder
		if v.Adopted() != nil || folder == "" && (!v.IsImported() || !namesFolder(v.Imported.Source)) {
			continue
		}
		if folder != "" && !filepath.IsAbs(folder) {
			folder = filepath.Join(p.Home.Env.Home, folder)
		}
		own = append(own, install.OwnSkill{Name: name, Files: v.Files, Executable: v.Executable, Folder: folder})
	}
	return own
}

// namesFolder reports whether the source of an import whose folder is not on record looks like neither a URL nor an archive.
func namesFolder(source string) bool {
	return !strings.ContainsAny(strings.TrimPrefix(source, "."), "./")
}
