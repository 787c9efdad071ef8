package core

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/propose"
	"github.com/knack/knack/core/internal/verify"
)

// finding is a proposal, and the ID of its skill's project.
type finding struct {
	propose.Proposal
	project string
	// wanted is its skill's name, less any number that was added to make that free.
	wanted string
}

// survey reads the latest window roots of each project that began before a time. Zero values set no limits.
func (p *pass) survey(ctx context.Context, window int, before time.Time) ([]finding, error) {
	if window < 0 {
		return nil, invalid("the window is %d: it must be a number of sessions, or 0 for all", window)
	}
	projects, err := p.store.Projects.All()
	if err != nil {
		return nil, err
	}
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return nil, err
	}
	byProject, checkouts := groupByProject(trajectories), p.newSites().checkouts(projects, nil)
	var activations []propose.Activation
	var gaps []finding
	covers := p.covers()
	for _, id := range slices.Sorted(maps.Keys(byProject)) {
		j := job{Project: projects[id], checkouts: checkouts[id]}
		if j.documented, err = p.documented(checkouts[id]); err != nil {
			return nil, err
		}
		runs, err := p.loadRuns(ctx, latestRoots(byProject[id], window, before))
		if err != nil {
			return nil, err
		}
		m, err := p.mine(j, runs)
		if err != nil {
			return nil, err
		}
		activations = append(activations, p.activations(m.Observed.Project())...)
		if j.ID == "" {
			continue // a skill for sessions that have no project would be installed nowhere
		}
		gaps = p.addGaps(gaps, id, propose.Gaps(m.Observed.Project(), p.proposable(m), asProposeSkills(covers.of(j.Project))))
	}
	return append(p.retirements(activations), gaps...), nil
}

// addGaps adds a project's gaps to those found so far, each under a free name.
func (p *pass) addGaps(found []finding, project string, gaps []propose.Proposal) []finding {
	for _, gap := range gaps {
		f := finding{gap, project, gap.Skill}
		if f.Skill = p.nameGap(f.wanted, project, found); f.Skill != "" {
			found = append(found, f)
		}
	}
	return found
}

func (p *pass) retirements(activations []propose.Activation) (found []finding) {
	for _, r := range propose.Retirements(activations) {
		if live, ok := p.shelf.skills[r.Skill][domain.Main]; ok && !p.lives[r.Skill].Frozen {
			found = append(found, finding{r, live.Project, r.Skill})
		}
	}
	for _, name := range p.shelf.names() {
		if live, ok := p.shelf.skills[name][domain.Main]; ok && p.lives[name].Unwanted && !p.lives[name].Frozen {
			found = append(found, finding{propose.Unwanted(name, len(live.Lessons)), live.Project, name})
		}
	}
	return found
}

// activations reads each version that was loaded once.
func (p *pass) activations(observed *observe.Project) []propose.Activation {
	read := map[[3]string]propose.Skill{}
	return propose.Activations(observed, func(load domain.Event) propose.Skill {
		key := [3]string{load.Name, load.SHA, load.Text}
		if _, ok := read[key]; !ok {
			read[key] = p.loadedSkill(load)
		}
		return read[key]
	})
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

// loadedSkill returns the version that a load's marker names, or else as much of it as the log shows.
// Of a skill that the library lacks, it returns nothing.
func (p *pass) loadedSkill(load domain.Event) propose.Skill {
	if _, ours := p.shelf.skills[load.Name]; !ours {
		return propose.Skill{}
	}
	rev, err := p.library.Read(load.Name, p.presentCommit(load.Name, load.SHA))
	if err != nil {
		return propose.Skill{Text: load.Text}
	}
	return propose.Skill{Text: string(rev.Files[domain.SkillFile]), Lessons: rev.Lessons}
}

// proposable returns the mined lessons that are not risky, and that neither the person nor a trial turned down.
func (p *pass) proposable(m *mining) []domain.Lesson {
	var discarded []string
	for _, name := range p.shelf.namesIn(m.ID) {
		for _, d := range p.lives[name].Discards {
			discarded = append(discarded, d.Changed...)
		}
	}
	return slices.DeleteFunc(domain.LessonsOf(m.Findings), func(l domain.Lesson) bool {
		return m.Rejects(l) || m.LeftOut(l) || len(verify.Screen(l)) > 0 || slices.Contains(discarded, l.Line())
	})
}

// covers holds, by project ID, the versions that are live, on trial or in
// review. What the person retired is in it too, so that it does not return.
type covers map[string][]version

func (p *pass) covers() covers {
	all := covers{}
	for name, s := range p.shelf.skills {
		for branch, v := range s {
			if hidden := branch == domain.Baby || (branch == domain.Retired && !p.lives[name].Retired); !hidden {
				all[v.Project] = append(all[v.Project], v)
			}
		}
	}
	return all
}

// of returns the versions of a project's skills and of the person's own, in the order of their commits.
func (c covers) of(project domain.Project) (versions []version) {
	for id := range c {
		if id == "" || project.WasKnownAs(id) {
			versions = append(versions, c[id]...)
		}
	}
	slices.SortFunc(versions, func(a, b version) int { return strings.Compare(a.commit, b.commit) })
	return versions
}

func asProposeSkills(versions []version) []propose.Skill {
	skills := make([]propose.Skill, len(versions))
	for i, v := range versions {
		skills[i] = propose.Skill{Text: string(v.Files[domain.SkillFile]), Lessons: v.Lessons}
	}
	return skills
}

// nameGap returns a free name for a new skill, or "" if the project has one of that name: it was proposed before.
func (p *pass) nameGap(wanted, project string, others []finding) string {
	name := wanted
	for n := 2; ; n++ {
		if s, ok := p.shelf.skills[name]; ok && s.current().Project == project && s.current().Topic == domain.OwnTopic {
			return ""
		}
		if !p.shelf.taken(name) && !slices.ContainsFunc(others, func(f finding) bool { return f.Skill == name }) {
			return name
		}
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
}
