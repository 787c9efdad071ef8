package deliver

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/intake"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// SkillsFolder is a folder from which an agent loads skills.
type SkillsFolder struct {
	Dir string
	// Checkout and Project are empty for a folder whose skills are for all projects.
	Checkout, Project string
}

// SkillsFolders returns the agents' skills folders: the person's own, and then those of the known checkouts and of the ones that hold dirs.
// It leaves out the agents that are not present, unless all is set.
func (p *Pass) SkillsFolders(ctx context.Context, dirs []string, all bool) (folders []SkillsFolder, _ error) {
	roots, err := p.checkoutsWith(ctx, dirs)
	if err != nil {
		return nil, err
	}
	adapters, _, err := p.svc.adapterset.WorkingAdapters()
	if err != nil {
		return nil, err
	}
	trajectories, err := p.Store.Trajectories()
	var targets []adapter.Target
	for _, a := range adapters {
		if all || p.svc.adapterset.Present(a.Manifest, trajectories) {
			targets = append(targets, a.Manifest.Targets...)
		}
	}
	profiles := p.Home.Env.Profiles()
	for _, root := range append([]string{""}, slices.Sorted(maps.Keys(roots))...) {
		for _, target := range targets {
			if target.Kind != adapter.SkillsTarget || (target.Scope == adapter.UserScope) != (root == "") {
				continue
			}
			for _, path := range target.Paths() {
				for _, dir := range place.ResolveAll(profiles, path, root) {
					if f := (SkillsFolder{dir, root, roots[root]}); !slices.Contains(folders, f) {
						folders = append(folders, f)
					}
				}
			}
		}
	}
	return folders, err
}

// checkoutsWith returns the project of each known checkout, and of each that holds one of dirs.
func (p *Pass) checkoutsWith(ctx context.Context, dirs []string) (map[string]string, error) {
	known, err := p.knownCheckouts("")
	if err != nil {
		return nil, err
	}
	roots, sites := map[string]string{}, p.svc.sessions.NewSites()
	for _, id := range slices.Sorted(maps.Keys(known)) {
		for _, root := range known[id] {
			roots[root] = id
		}
	}
	for _, dir := range dirs {
		for _, root := range sites.Of(dir).Roots {
			if project, err := p.svc.sessions.FindProject(ctx, root); err != nil {
				return nil, err
			} else if roots[root] == "" && project.ID != "" {
				roots[root] = project.ID
			}
		}
	}
	return roots, nil
}

// IgnoredFolders returns a test of whether a folder is ignored, or lies in an ignored project.
func (p *Pass) IgnoredFolders() (func(dir string) bool, error) {
	list, err := p.svc.sessions.IgnoreList(p.Store)
	return list.CoversFolder, err
}

// asAdopted returns an adopted skill as the other agents get it: under its own name, and in its own checkout too.
func asAdopted(s install.Skill, v skillset.Version) install.Skill {
	if s.Adopted = v.Adopted(); s.Adopted == nil {
		return s
	}
	if s.Adopted.Name != s.Name {
		s.Files = intake.Skill{Files: s.Files}.Renamed(s.Adopted.Name).Files
	}
	if filepath.IsAbs(s.Adopted.Checkout) {
		s.Checkouts = append(slices.Clip(s.Checkouts), s.Adopted.Checkout)
	}
	return s
}

// originalChanged reports whether an adopted skill's folder has changed since a pass last saw it.
func originalChanged(life domain.Life) bool {
	return life.Original.Folder != "" && !life.Retired && intake.Stamp(life.Original.Folder) != life.Original.Stamp
}
