package deliver

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/hints"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/skillmd"
)

// WriteHints makes the file that [Hint] and [Hook] read agree with the live skills.
func (p *Pass) WriteHints() error {
	hints.Expire(p.Home.Dir, time.Now().AddDate(0, 0, -30))
	if p.Home.Database != nil {
		p.svc.hubHints.Store(nil)
		return nil
	}
	scopes, err := p.scopes()
	if err != nil {
		return err
	}
	return hints.Write(p.Home.Dir, scopes)
}

// hubHints is the hints of a hub in PostgreSQL, which keeps no file. Offered is the store's digest of the skills.
type hubHints struct {
	file    hints.File
	offered string
}

// hints returns the home's hints.
func (svc *Service) hints() (hints.File, error) {
	if svc.home.Database == nil {
		return hints.Read(svc.home.Dir)
	}
	offered, err := svc.store.Offered()
	if err != nil {
		return nil, err
	} else if known := svc.hubHints.Load(); known != nil && known.offered == offered {
		return known.file, nil
	}
	p, err := svc.passes.Begin(true)
	if err != nil {
		return nil, err
	}
	scopes, err := p.scopes()
	if err != nil {
		return nil, err
	}
	file, err := hints.Encode(scopes)
	if err == nil {
		svc.hubHints.Store(&hubHints{file, offered})
	}
	return file, err
}

// scopes returns what the live skills say for each project.
func (p *Pass) scopes() ([]hints.Scope, error) {
	projects, err := p.projects()
	if err != nil {
		return nil, err
	}
	mined, err := p.Store.Mined.All()
	if err != nil {
		return nil, err
	}
	fixes, versions := map[string][]hints.Fix{}, map[string][]named{}
	for _, name := range p.Shelf.Names() {
		if v := (named{name, p.InstalledSide(name)}); v.Commit != "" {
			id := currentID(projects, v.Project)
			fixes[id], versions[id] = append(fixes[id], v.fixes(mined[id].Foreseeable)...), append(versions[id], v)
		}
	}
	costs, err := p.Store.Recurring.All()
	if err != nil {
		return nil, err
	}
	// A personal fix for one command holds only where it was learnt.
	var anywhere []hints.Fix
	for _, f := range fixes[""] {
		if f.Subject == "" {
			anywhere = append(anywhere, f)
			continue
		}
		for id, m := range mined {
			if slices.ContainsFunc(m.Personal, func(l domain.Lesson) bool { return l.Cause == f.Cause && l.Subject == f.Subject }) {
				fixes[id] = append(fixes[id], f)
			}
		}
	}
	scopes := []hints.Scope{{Places: []string{hints.Anywhere}, Fixes: anywhere, Rules: rulesIn(versions[""])}}
	sites := p.svc.sessions.NewSites()
	checkouts, remotes := sites.Checkouts(projects, nil), map[string]bool{}
	for _, project := range projects {
		for _, remote := range project.Remotes {
			remotes[remote] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(projects)) {
		places := append([]string{id, projects[id].Name}, projects[id].Remotes...)
		for _, remote := range projects[id].Remotes {
			// A spelling that another project has as its own remote was parted from this one.
			if key := identity.RemoteKey(remote); !remotes[key] {
				places = append(places, key)
			}
		}
		for _, root := range checkouts[id] {
			places = append(places, cmp.Or(sites.Of(root).Main, root))
		}
		slices.Sort(places)
		slices.SortStableFunc(fixes[id], func(a, b hints.Fix) int { return cmp.Compare(b.Sessions, a.Sessions) })
		scopes = append(scopes, hints.Scope{
			Places: slices.Compact(places), Fixes: fixes[id],
			Rules: rulesIn(versions[id]), Pitfalls: pitfallsIn(versions[id], costs[id]), Skills: namesOf(versions[id]),
		})
	}
	return scopes, nil
}

// named is the installed version of a skill.
type named struct {
	name string
	skillset.Version
}

func (v named) origin() hints.Origin {
	return hints.Origin{Skill: v.name, Side: string(v.Branch), SHA: v.Commit}
}

// fixes returns the fixes that a version's text still has. Foreseeable holds the IDs of those that give advice too.
func (v named) fixes(foreseeable []string) []hints.Fix {
	var fixes []hints.Fix
	lines := strings.Split(string(v.Files[domain.SkillFile]), "\n")
	for _, l := range v.Lessons {
		if l.Kind != domain.Fix || l.Cause == "" {
			continue
		}
		i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, l.Text) })
		if i < 0 { // the person has reworded it
			i = slices.IndexFunc(lines, func(line string) bool {
				isAnothers := slices.ContainsFunc(v.Lessons, func(other domain.Lesson) bool { return strings.Contains(line, other.Text) })
				return strings.Contains(line, skillmd.Code(l.Cause)) && !isAnothers
			})
		}
		if i < 0 {
			continue
		}
		line := strings.TrimSpace(lines[i])
		if l.Sessions > 1 {
			line = bullet.Counted(line, l.Sessions, l.Last)
		}
		fix := hints.Fix{
			Origin: v.origin(), Lesson: skillset.LessonID(v.Project, l), Line: line, Sessions: l.Sessions,
			Cause: l.Cause, Subject: l.Subject, Commands: l.Commands, Paths: l.Paths,
		}
		if slices.Contains(foreseeable, l.ID) {
			fix.Failed, fix.Remedy = l.Failed, l.Remedy
		}
		fixes = append(fixes, fix)
	}
	return fixes
}
