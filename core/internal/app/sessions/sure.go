package sessions

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/sdk/client"
)

// SureProjects groups the stored sessions without any guess. A project may fall into several such parts, and
// a deletion takes only the part that the person named.
type SureProjects struct {
	sites *Sites
	parts []domain.Project
	// sessions are the oldest first, and partOf holds the ID of each one's part.
	sessions []identity.Subject
	partOf   map[domain.Ref]string
}

// SureProjects groups the sessions that are stored now.
func (p *Pass) SureProjects() (SureProjects, error) {
	subjects, err := p.subjects()
	if err != nil {
		return SureProjects{}, err
	}
	groupings, _, err := p.Store.Groupings().Get("")
	standings, parts := identity.ResolveStrictly(subjects, groupings...)
	sure := SureProjects{sites: p.svc.NewSites(), parts: parts, sessions: subjects, partOf: map[domain.Ref]string{}}
	for i, s := range subjects {
		sure.partOf[s.Ref] = standings[i].Project
	}
	slices.SortFunc(subjects, func(a, b identity.Subject) int { return domain.CompareStart(a.Trajectory, b.Trajectory) })
	return sure, err
}

// Of returns the ID of a session's part. For a session that is not stored, it returns that of its project.
func (s SureProjects) Of(t domain.Trajectory) string { return cmp.Or(s.partOf[t.Ref], t.Project) }

// Named returns the part that has a remote, or whose top folder is given. A folder stands for
// the remote that it has now, or else for the part that last ran in it.
func (s SureProjects) Named(name string) (domain.Project, bool) {
	if at := s.sites.Of(name); at.Remote != "" && slices.Contains(at.Roots, name) {
		name = at.Remote
	}
	name = filepath.ToSlash(name)
	candidates := slices.DeleteFunc(slices.Clone(s.parts), func(part domain.Project) bool { return !answersTo(part, name) })
	if len(candidates) == 0 {
		return domain.Project{}, false
	}
	for _, t := range slices.Backward(s.sessions) {
		i := slices.IndexFunc(candidates, func(part domain.Project) bool { return part.ID == s.partOf[t.Ref] })
		if i >= 0 && domain.Within(name, cmp.Or(t.Now.Root, t.Checkout, t.Cwd)) {
			return candidates[i], true
		}
	}
	return candidates[0], true
}

// WarnOfGuessed tells the person of the sessions that were grouped with a part only by a guess, and that are still stored.
func (p *Pass) WarnOfGuessed(sure SureProjects, part string) error {
	projects := map[string]bool{}
	for _, t := range sure.sessions {
		if part != "" && t.Project != "" && sure.partOf[t.Ref] == part {
			projects[t.Project] = true
		}
	}
	stored, err := p.Store.Catalogue()
	counts := map[string]int{}
	for _, t := range stored {
		if projects[t.Project] && sure.Of(t) != part {
			counts[sure.Of(t)]++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		p.Skipped = append(p.Skipped, client.Problem{Path: id, Reason: fmt.Sprintf(
			"its sessions (%d) are kept, since knack only guessed that it is the same project; `knack forget --project %s` erases them", counts[id], id)})
	}
	return err
}

// withSureProjects returns the list, ready to judge stored sessions. It groups them only if a project has an ignored remote.
func (p *Pass) withSureProjects(list IgnoreList) (IgnoreList, error) {
	projects, err := p.Store.Projects.All()
	if err != nil {
		return list, err
	}
	for _, project := range projects {
		if slices.ContainsFunc(project.Remotes, list.HasRemote) {
			list.sure, err = p.SureProjects()
			break
		}
	}
	return list, err
}
