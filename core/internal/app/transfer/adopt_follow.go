package transfer

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/intake"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// FollowAdopted brings each adopted skill up to date with the person's folder. One whose project is now ignored leaves the library.
func (p *Pass) FollowAdopted() error {
	names := slices.DeleteFunc(p.Shelf.Names(), func(name string) bool { return p.Shelf.Skills[name].Current().Adopted() == nil })
	if len(names) == 0 || !p.Home.Installs() {
		return nil
	}
	ignored, err := p.deliver.IgnoredFolders()
	if err != nil {
		return err
	}
	for _, name := range names {
		v := p.Shelf.Skills[name].Current()
		if ignored(v.Adopted().Folder) || ignored(v.Adopted().Checkout) {
			p.PutOff(name, p.lifecycle.Apply(name, lifecycle.Delete{}))
			continue
		}
		result, err := p.follow(name, original{*v.Adopted(), v.Project})
		if p.PutOff(name, err); result.Change == client.ImportRefused {
			p.Skipped = append(p.Skipped, client.Problem{
				Path: result.Folder, Reason: "other agents do not get this change to " + name + " until you mend it: " + strings.Join(result.Reasons, "; "),
			})
		}
	}
	return nil
}

// follow imports a folder as the skill of a name, unless it is as it was last seen.
func (p *Pass) follow(name string, o original) (client.ImportedSkill, error) {
	result := client.ImportedSkill{Name: name, Change: client.ImportUnchanged, Project: o.project, Folder: o.Folder, Reasons: []string{}, Notes: []string{}}
	// The stamp is taken first, so that an edit during the reading is seen by the next pass.
	state := domain.FolderState{Folder: o.Folder, Stamp: intake.Stamp(o.Folder)}
	switch life := p.Lives[name]; {
	case life.Retired:
		result.Notes = append(result.Notes, "it is retired here; `knack skill restore` brings it back")
		return result, nil
	case life.Original == state:
		return result, nil
	case state.Stamp == "":
		return result, p.lifecycle.Apply(name, lifecycle.Follow{State: state})
	}
	// From here on a hub's members must not see this library.
	if err := p.Store.Began.Put(store.BeganAdopting, true); err != nil {
		return result, err
	}
	s := intake.ReadFolder(o.Folder)
	if s.Project, s.Frozen = o.project, false; s.Err == nil {
		o.Name = s.Name
		s.Files = domain.MapFiles(s.Files, p.Home.Masks().Own().InSkill)
		if s.Name != name {
			s = s.Renamed(name)
		}
	}
	result, err := p.importVersion(&importSource{name: p.Home.CleanText(filepath.Base(o.Folder)), adopted: &o.Adopted}, s)
	if result.Folder = o.Folder; err != nil || len(p.Shelf.Skills[name]) == 0 {
		return result, err
	}
	return result, p.lifecycle.Apply(name, lifecycle.Follow{State: state})
}

// planFollowing is the part of a plan that is particular to an adopted skill. Its folder replaces what the library has, with no
// merge. It also returns the version that the person last approved.
func (p *Pass) planFollowing(name string, plan importPlan) (importPlan, skillset.Version) {
	local := p.Shelf.Skills[name]
	approved, isLive := local[domain.Main]
	if !isLive && p.Lives[name].WasLive {
		approved = local[domain.Retired]
	}
	if approved.Commit != "" {
		plan.change = client.ImportUpdated
	}
	latest := local.Latest()
	if was := latest.Adopted(); latest.IsOffered() && was != nil && *was == *plan.Adopted() && latest.Imported.SameVersion(plan.Imported) {
		plan.change = client.ImportUnchanged
	} else if approved.Imported.SameVersion(plan.Imported) {
		plan.holds = nil
	}
	return plan, approved
}
