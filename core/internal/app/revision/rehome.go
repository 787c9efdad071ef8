package revision

import (
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/domain"
)

// FollowSessions gives a live skill to the project that its sessions have gone to, as when two projects are parted.
// It keeps its name, its history and the person's edits. ProjectOf holds the sessions of the projects that are about to be mined.
func (p *Pass) FollowSessions(name string, projectOf map[domain.Ref]string) error {
	s := p.Shelf.Skills[name]
	live, isLive := s[domain.Main]
	if !isLive || live.Topic == domain.OwnTopic || s.FromHub() || s.ImportWaits() {
		return nil
	}
	if cited := citedProjects(live.Lessons, projectOf); len(cited) == 1 && cited[live.Project] > 0 {
		return nil
	}
	to, err := p.homeOf(name, projectOf)
	if err != nil || to == live.Project {
		return err
	}
	for _, branch := range []domain.Branch{domain.Review, domain.Staging, domain.Main} {
		v, ok := p.Shelf.Skills[name][branch]
		if !ok {
			continue
		}
		v.Project = to
		d, err := p.lifecycle.DraftOf(name, v)
		if err == nil {
			err = p.lifecycle.Apply(name, lifecycle.Prune{Branch: branch, Draft: d})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// homeOf chooses among the projects that a skill's latest lessons cite: the one that it was made
// for, or else the one that it has, or else the one most cited.
func (p *Pass) homeOf(name string, projectOf map[domain.Ref]string) (string, error) {
	history, err := p.lifecycle.MainHistory(name)
	if err != nil {
		return "", err
	}
	first, err := p.ProjectKnownAs(history[len(history)-1].Project)
	current := history[0].Project
	latest := max(0, slices.IndexFunc(history, func(rev domain.Revision) bool { return len(rev.Lessons) > 0 }))
	switch cited := citedProjects(history[latest].Lessons, projectOf); {
	case cited[first.ID] > 0:
		return first.ID, err
	case cited[current] > 0, len(cited) == 0:
		return current, err
	default:
		return slices.MaxFunc(slices.Sorted(maps.Keys(cited)), func(a, b string) int { return cited[a] - cited[b] }), err
	}
}

// citedProjects counts the lessons' evidence by project.
func citedProjects(lessons []domain.Lesson, projectOf map[domain.Ref]string) map[string]int {
	cited := map[string]int{}
	for _, l := range lessons {
		for _, e := range l.Evidence {
			if project := projectOf[domain.Ref{Agent: e.Agent, ID: e.Trajectory}]; project != "" {
				cited[project]++
			}
		}
	}
	return cited
}
