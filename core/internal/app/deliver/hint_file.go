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

// WriteHints makes the file that [Hint] reads agree with the live skills.
func (p *Pass) WriteHints() error {
	projects, err := p.projects()
	if err != nil {
		return err
	}
	mined, err := p.Store.Mined.All()
	if err != nil {
		return err
	}
	fixes := map[string][]hints.Fix{}
	for _, name := range p.Shelf.Names() {
		v := p.InstalledSide(name)
		id := currentID(projects, v.Project)
		fixes[id] = append(fixes[id], fixesOf(name, v)...)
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
	scopes := []hints.Scope{{Places: []string{hints.Anywhere}, Fixes: anywhere}}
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
		scopes = append(scopes, hints.Scope{Places: slices.Compact(places), Fixes: fixes[id]})
	}
	hints.Expire(p.Home.Dir, time.Now().AddDate(0, 0, -30))
	return hints.Write(p.Home.Dir, scopes)
}

// fixesOf returns the fixes that a version's text still has.
func fixesOf(name string, v skillset.Version) []hints.Fix {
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
		fixes = append(fixes, hints.Fix{
			Skill: name, Side: string(v.Branch), SHA: v.Commit, Lesson: skillset.LessonID(v.Project, l), Line: line, Sessions: l.Sessions,
			Cause: l.Cause, Subject: l.Subject, Commands: l.Commands, Paths: l.Paths,
		})
	}
	return fixes
}
