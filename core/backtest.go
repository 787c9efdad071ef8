package core

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// Backtest replays the project that has the given ID, name or folder, or all projects if it is empty.
func (h *Hub) Backtest(ctx context.Context, project string) (client.Backtest, error) {
	projects, err := h.projectsCalled(project)
	if err != nil {
		return client.Backtest{}, err
	}
	pass, err := h.begin(true)
	if err != nil {
		return client.Backtest{}, err
	}
	result := client.Backtest{Projects: []client.ProjectBacktest{}}
	var total domain.Replay
	var allHints domain.HintReplay
	for _, p := range projects {
		m, err := pass.mineNamed(ctx, p.ID)
		if errors.Is(err, ErrNotFound) { // a pass is about to drop it
			continue
		} else if err != nil {
			return client.Backtest{}, err
		}
		standing, _ := m.Lessons()
		replay, matches := m.Observed.Replay(writtenFixes(standing), pass.givable(m))
		hints, hinted := m.Observed.ReplayHints(writtenFixes(standing), pass.givable(m))
		total, allHints = total.Plus(replay), allHints.Plus(hints)
		result.Projects = append(result.Projects, client.ProjectBacktest{
			Project: p.ID, BacktestTotals: client.BacktestTotals(replay), Matches: describeMatches(matches), Hinted: describeMatches(hinted),
		})
	}
	result.BacktestTotals, result.Hints = client.BacktestTotals(total), client.HintTotals(allHints)
	return result, nil
}

func writtenFixes(lessons []domain.Lesson) []domain.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l domain.Lesson) bool { return l.Kind != domain.Fix || !l.Modelled() })
}

// givable returns a test of whether agents would have been given a fix of the project:
// the person has not rejected it, no writer has left it out, and it needs no approval that it lacks.
func (p *pass) givable(m *mining) func(domain.Lesson) bool {
	waits, known := p.lacksApproval(m.Project.Project), map[string]bool{}
	return func(l domain.Lesson) bool {
		if _, ok := known[l.Text]; !ok {
			known[l.Text] = !m.Rejects(l) && !m.LeftOut(l) && !waits(l)
		}
		return known[l.Text]
	}
}

func describeMatches(matches []distill.Match) []client.Match {
	described := make([]client.Match, len(matches))
	for i, m := range matches {
		described[i] = client.Match(m)
	}
	return described
}

func (h *Hub) projectsCalled(name string) ([]domain.Project, error) {
	all, err := h.store.Projects.All()
	if err != nil {
		return nil, err
	}
	at := h.newSites().of(name)
	var found []domain.Project
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if p := all[id]; name == "" || name == p.Name || slices.ContainsFunc([]string{name, at.remote, at.main}, p.WasKnownAs) {
			found = append(found, p)
		}
	}
	if name != "" && len(found) == 0 {
		return nil, notFound("there is no project %q\nhint: `knack traj list` shows each trajectory's project", name)
	}
	return found, nil
}
