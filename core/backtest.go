package core

import (
	"context"
	"maps"
	"slices"
	"time"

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
	trajectories, err := h.store.Trajectories()
	if err != nil {
		return client.Backtest{}, err
	}
	rejected, err := rejections(h.store)
	if err != nil {
		return client.Backtest{}, err
	}
	byProject := groupByProject(trajectories)
	result := client.Backtest{Projects: []client.ProjectBacktest{}}
	var total domain.Replay
	var allHints domain.HintReplay
	for _, p := range projects {
		runs, err := (&pass{Hub: h, store: h.store}).loadRuns(ctx, byProject[p.ID])
		if err != nil {
			return client.Backtest{}, err
		}
		observed := distill.Observe(p.Name, runs, time.Now())
		replay, matches := observed.Replay(nil, rejected.allowIn(p))
		hints, hinted := observed.ReplayHints(nil, rejected.allowIn(p))
		total, allHints = total.Plus(replay), allHints.Plus(hints)
		result.Projects = append(result.Projects, client.ProjectBacktest{
			Project: p.ID, BacktestTotals: client.BacktestTotals(replay), Matches: describeMatches(matches), Hinted: describeMatches(hinted),
		})
	}
	result.BacktestTotals, result.Hints = client.BacktestTotals(total), client.HintTotals(allHints)
	return result, nil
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
