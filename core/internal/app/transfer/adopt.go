package transfer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/intake"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/client"
)

// Adopt has the library follow skills that the person keeps in folders of their own, which it never writes to.
// Each is checked as an import is. Refusing one does not stop the others.
func (svc *Service) Adopt(ctx context.Context, req client.AdoptRequest) (result client.AdoptResult, err error) {
	if svc.home.Database != nil {
		return result, fault.Invalid("a hub in PostgreSQL cannot adopt skills, since their files stay on this machine\nhint: `knack import` copies them to the hub")
	}
	if err := svc.home.OnThisMachine("adopt skills"); err != nil {
		return result, err
	}
	outcome, err := svc.passes.Decide(ctx, req.DryRun, func(p *Pass) error {
		originals, err := p.findOriginals(ctx, req)
		if err != nil {
			return err
		}
		p.InstallsIn = &req.Dir
		for _, o := range originals {
			adopted, err := p.adopt(o)
			if err != nil {
				return fmt.Errorf("adopt %s: %w", o.Folder, err)
			}
			if adopted.Change != "" && !slices.ContainsFunc(result.Skills, func(s client.ImportedSkill) bool { return s.Folder == adopted.Folder }) {
				result.Skills = append(result.Skills, adopted)
			}
		}
		return nil
	})
	result.Skills, result.Skipped, result.Install = lists.OrEmpty(result.Skills), outcome.Skipped, outcome.Install
	return result, err
}

// original is a skill's folder, with the project that it is for.
type original struct {
	domain.Adopted
	project string
}

// findOriginals returns the skills at or below the request's paths, or else those in the present agents' folders.
func (p *Pass) findOriginals(ctx context.Context, req client.AdoptRequest) (found []original, _ error) {
	named, around := len(req.Paths) > 0, []string{req.Dir}
	var dirs []string
	for _, path := range req.Paths {
		if err := fault.CheckPath(path); err != nil {
			return nil, err
		}
		if strings.EqualFold(filepath.Base(path), domain.SkillFile) {
			path = filepath.Dir(path)
		}
		// The folders above it are tried as its project's, since a project need not be in git.
		for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			around = append(around, dir)
		}
		dirs = append(dirs, path)
	}
	folders, err := p.deliver.SkillsFolders(ctx, around, named)
	ignored, unread := p.deliver.IgnoredFolders()
	if err = errors.Join(err, unread); err != nil {
		return nil, err
	}
	if !named {
		for _, f := range folders {
			if !ignored(f.Dir) && !ignored(f.Checkout) {
				dirs = append(dirs, f.Dir)
			}
		}
	}
	for _, dir := range dirs {
		skills := skillsAt(dir, folders)
		if named && len(skills) == 0 {
			return nil, fault.Invalid("%s holds no skill, so nothing was adopted\nhint: a skill is a folder with a %s in it", dir, domain.SkillFile)
		} else if named && slices.ContainsFunc(skills, ignored) {
			return nil, fault.Invalid("%s is ignored, so nothing was adopted\nhint: `knack ignore` lists the ignored folders, and `knack ignore --undo DIR` lets one in", dir)
		}
		for _, folder := range slices.DeleteFunc(skills, ignored) {
			found = append(found, originalAt(folder, folders))
		}
	}
	return found, nil
}

// skillsAt returns the skills at or below dir, and those in the agents' folders there, which are hidden.
func skillsAt(dir string, folders []deliver.SkillsFolder) []string {
	skills := intake.SkillFolders(dir)
	for _, f := range folders {
		if domain.Within(dir, f.Dir) || domain.Within(place.Resolved(dir), f.Dir) {
			skills = append(skills, intake.SkillFolders(f.Dir)...)
		}
	}
	return lists.Union(skills, nil)
}

// originalAt tells a skill's project from the agent's folder that it lies in. A skill that lies in none is for all projects.
func originalAt(folder string, folders []deliver.SkillsFolder) original {
	resolved := filepath.Join(place.Resolved(filepath.Dir(folder)), filepath.Base(folder))
	for _, f := range folders {
		if domain.Within(f.Dir, folder) || domain.Within(place.Resolved(f.Dir), resolved) {
			return original{domain.Adopted{Folder: folder, Checkout: f.Checkout}, f.Project}
		}
	}
	return original{Adopted: domain.Adopted{Folder: folder}}
}

// adopt takes in one folder. It returns the zero value for a skill of knack's own, and for a further copy of an adopted one.
func (p *Pass) adopt(o original) (client.ImportedSkill, error) {
	for _, name := range p.Shelf.Names() {
		v := p.Shelf.Skills[name].Current()
		// A skill for all projects may be found again by another path, as through a link.
		if was := v.Adopted(); was != nil && (was.Folder == o.Folder || was.Checkout == "" && place.Resolved(was.Folder) == place.Resolved(o.Folder)) {
			return p.follow(name, original{*was, v.Project})
		}
	}
	if p.isKnacks(o.Folder) {
		return client.ImportedSkill{}, nil
	}
	s := intake.ReadFolder(o.Folder)
	o.Name = s.Name
	name, other, err := p.nameToAdopt(o)
	switch {
	case err != nil:
		return client.ImportedSkill{}, err
	case other.Commit == "":
	case other.Adopted() == nil:
		return refusedAdoption(o, "the library has a skill of this name already; rename one of the two"), nil
	case intake.Stamp(other.Adopted().Folder) == "": // it has moved here
	case other.Adopted().Checkout != o.Checkout || skillset.SameFiles(s.Files, intake.ReadFolder(other.Adopted().Folder).Files):
		return client.ImportedSkill{}, nil
	default:
		return refusedAdoption(o, "a different skill of this name is adopted from "+other.Adopted().Folder+"; rename one of the two"), nil
	}
	// The sessions that loaded it earlier count too.
	projects, err := p.Store.Projects.Keys()
	for _, id := range append(projects, "") {
		if o.project == "" || o.project == id {
			err = cmp.Or(err, p.Store.Unmined.Put(id, struct{}{}))
		}
	}
	if err != nil {
		return client.ImportedSkill{}, err
	}
	return p.follow(name, o)
}

func refusedAdoption(o original, reason string) client.ImportedSkill {
	return client.ImportedSkill{Name: o.Name, Change: client.ImportRefused, Project: o.project, Folder: o.Folder, Reasons: []string{reason}, Notes: []string{}}
}

// isKnacks reports whether knack wrote the skill in a folder: by installing or exporting it, or in `knack setup`.
func (p *Pass) isKnacks(folder string) bool {
	return strings.HasPrefix(filepath.Base(folder), "knack-") || domain.Within(place.Resolved(p.Home.Dir), place.Resolved(folder)) ||
		bytes.Contains(intake.Start(folder), []byte("\n<!-- knack:"))
}

// nameToAdopt returns the library's name for a skill: that of the other skill which has its name in its project, or else the first free one.
func (p *Pass) nameToAdopt(o original) (name string, other skillset.Version, _ error) {
	project, err := p.ProjectKnownAs(o.project)
	for _, name := range p.Shelf.Names() {
		v := p.Shelf.Skills[name].Current()
		if was := v.Adopted(); (was == nil && name == o.Name || was != nil && was.Name == o.Name) && project.WasKnownAs(v.Project) {
			return name, v, err
		}
	}
	for n := 1; ; n++ {
		if name = intake.Numbered(o.Name, n); o.Name == "" || !p.Shelf.Taken(name) && p.Shelf.Damaged[name] == nil {
			return name, other, err
		}
	}
}

// Unadopt takes adopted skills out of the library, and their copies from the other agents. The person's own files stay.
func (svc *Service) Unadopt(ctx context.Context, req client.UnadoptRequest) (result client.Unadopted, err error) {
	outcome, err := svc.passes.Decide(ctx, req.DryRun, func(p *Pass) error {
		adopted := slices.DeleteFunc(p.Shelf.Names(), func(name string) bool { return p.Shelf.Skills[name].Current().Adopted() == nil })
		if len(req.Skills) == 0 {
			result.Skills = adopted
		}
		for _, wanted := range req.Skills {
			matches := slices.DeleteFunc(slices.Clone(adopted), func(name string) bool {
				return name != wanted && (!filepath.IsAbs(wanted) || !domain.Within(wanted, p.Shelf.Skills[name].Current().Adopted().Folder))
			})
			if len(matches) == 0 {
				return fault.NotFound("%s is not an adopted skill, so nothing was changed\nhint: `knack adopt --undo --dry-run` lists those that are", wanted)
			}
			result.Skills = lists.Union(result.Skills, matches)
		}
		for _, name := range result.Skills {
			if err := p.lifecycle.Apply(name, lifecycle.Delete{}); err != nil {
				return err
			}
		}
		return nil
	})
	result.Skills, result.Skipped, result.Install = lists.OrEmpty(result.Skills), outcome.Skipped, outcome.Install
	return result, err
}
