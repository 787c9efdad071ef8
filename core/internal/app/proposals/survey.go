package proposals

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/propose"
)

// Finding is a proposal, and the ID of its skill's project.
type Finding struct {
	propose.Proposal
	Project string
	// wanted is the skill's name before any number was added to make it unique.
	wanted string
}

// survey mines each project's latest sessions for proposals. It takes at most window sessions that began before the given time.
// A zero value sets no limit.
func (p *Pass) survey(ctx context.Context, window int, before time.Time) ([]Finding, error) {
	if window < 0 {
		return nil, fault.Invalid("the window is %d: it must be a number of sessions, or 0 for all", window)
	}
	projects, err := p.Store.Projects.All()
	if err != nil {
		return nil, err
	}
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return nil, err
	}
	byProject, checkouts := sessions.GroupByProject(trajectories), p.svc.sessions.NewSites().Checkouts(projects, nil)
	var activations []propose.Activation
	var gaps []Finding
	covers := p.coveringSkills()
	for _, id := range slices.Sorted(maps.Keys(byProject)) {
		j := mining.Job{Project: projects[id], Checkouts: checkouts[id]}
		if j.Documented, err = p.svc.mining.Instructions(checkouts[id]); err != nil {
			return nil, err
		}
		m, err := p.mining.Mine(ctx, j, latestRoots(byProject[id], window, before))
		if err != nil {
			return nil, err
		}
		activations = append(activations, p.mining.Activations(m.Observed.Project())...)
		if j.ID == "" {
			continue // a skill for sessions that have no project would be installed nowhere
		}
		gaps = p.addGaps(gaps, id, propose.Gaps(m.Observed.Project(), p.mining.Proposable(m), asProposeSkills(covers.of(j.Project))))
	}
	return append(p.retirements(activations), gaps...), p.Away
}

// addGaps adds a project's gaps to those found so far, each under a free name.
func (p *Pass) addGaps(found []Finding, project string, gaps []propose.Proposal) []Finding {
	for _, gap := range gaps {
		f := Finding{gap, project, gap.Skill}
		if f.Skill = p.nameGap(f.wanted, project, found); f.Skill != "" {
			found = append(found, f)
		}
	}
	return found
}

func (p *Pass) retirements(activations []propose.Activation) (found []Finding) {
	for _, r := range propose.Retirements(activations) {
		if live, ok := p.Shelf.Skills[r.Skill][domain.Main]; ok && !p.Lives[r.Skill].Frozen && live.Adopted() == nil {
			found = append(found, Finding{r, live.Project, r.Skill})
		}
	}
	for _, name := range p.Shelf.Names() {
		if live, ok := p.Shelf.Skills[name][domain.Main]; ok && p.Lives[name].Unwanted && !p.Lives[name].Frozen {
			found = append(found, Finding{propose.Unwanted(name, len(live.Lessons)), live.Project, name})
		}
	}
	return found
}

// latestRoots returns the latest n roots that began before a time, with their forks and sub-agents.
func latestRoots(trajectories []domain.Trajectory, n int, before time.Time) []domain.Trajectory {
	rootOf := func(t domain.Trajectory) domain.Ref { return domain.Ref{Agent: t.Agent, ID: t.Root} }
	trajectories = slices.SortedFunc(slices.Values(trajectories), domain.CompareStart)
	trajectories = slices.DeleteFunc(trajectories, func(t domain.Trajectory) bool { return !before.IsZero() && !t.Started.Before(before) })
	place := map[domain.Ref]int{}
	for _, t := range trajectories {
		if _, seen := place[rootOf(t)]; !seen {
			place[rootOf(t)] = len(place)
		}
	}
	return slices.DeleteFunc(trajectories, func(t domain.Trajectory) bool { return n > 0 && place[rootOf(t)] < len(place)-n })
}

// coveringSkills holds, by project ID, the versions that are live, on trial or in review. It includes skills that the person
// retired, so that they are not proposed again.
type coveringSkills map[string][]skillset.Version

func (p *Pass) coveringSkills() coveringSkills {
	all := coveringSkills{}
	for name, s := range p.Shelf.Skills {
		for branch, v := range s {
			if hidden := branch == domain.Baby || (branch == domain.Retired && !p.Lives[name].Retired); !hidden {
				all[v.Project] = append(all[v.Project], v)
			}
		}
	}
	return all
}

// of returns the versions of a project's skills and of the person's own, in the order of their commits.
func (c coveringSkills) of(project domain.Project) (versions []skillset.Version) {
	for id := range c {
		if id == "" || project.WasKnownAs(id) {
			versions = append(versions, c[id]...)
		}
	}
	slices.SortFunc(versions, func(a, b skillset.Version) int { return strings.Compare(a.Commit, b.Commit) })
	return versions
}

func asProposeSkills(versions []skillset.Version) []propose.Skill {
	skills := make([]propose.Skill, len(versions))
	for i, v := range versions {
		skills[i] = propose.Skill{Text: string(v.Files[domain.SkillFile]), Lessons: v.Lessons}
	}
	return skills
}

// nameGap returns a free name for a new skill, or "" if the project has one of that name: it was proposed before.
func (p *Pass) nameGap(wanted, project string, others []Finding) string {
	name := wanted
	for n := 2; ; n++ {
		if s, ok := p.Shelf.Skills[name]; ok && s.Current().Project == project && s.Current().Topic == domain.OwnTopic {
			return ""
		}
		if !p.Shelf.Taken(name) && !slices.ContainsFunc(others, func(f Finding) bool { return f.Skill == name }) {
			return name
		}
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
}
