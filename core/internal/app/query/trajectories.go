package query

import (
	"context"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/client"
)

// Trajectories lists all trajectories, oldest first.
func (svc *Service) Trajectories(context.Context) ([]client.Trajectory, error) {
	all, err := svc.store.Catalogue()
	list := make([]client.Trajectory, len(all))
	for i, t := range all {
		list[i] = DescribeTrajectory(t)
	}
	return list, err
}

// TrajectoryPage returns a page of the trajectories, newest first.
func (svc *Service) TrajectoryPage(_ context.Context, filter client.TrajectoryFilter) (none client.TrajectoryPage, _ error) {
	all, err := svc.store.Catalogue()
	if err != nil {
		return none, err
	}
	agents, projects := map[string]bool{}, map[string]bool{}
	var passing []int
	for i, t := range slices.Backward(all) {
		agents[t.Agent], projects[t.Project] = true, true
		if (filter.Agent == "" || filter.Agent == t.Agent) && (filter.Project == "" || filter.Project == t.Project) {
			passing = append(passing, i)
		}
	}
	delete(projects, "")
	shown, err := lists.Page(passing, filter.Page)
	if err != nil {
		return none, err
	}
	page := client.TrajectoryPage{
		Total: len(passing), Items: make([]client.TrajectorySummary, len(shown)),
		Agents: lists.OrEmpty(slices.Sorted(maps.Keys(agents))), Projects: lists.OrEmpty(slices.Sorted(maps.Keys(projects))),
	}
	for i, at := range shown {
		atoms, _, err := svc.store.Atoms(all[at].Ref)
		if err != nil {
			return none, err
		}
		if page.Items[i].Trajectory = DescribeTrajectory(all[at]); len(atoms) > 0 {
			page.Items[i].Intent = atoms[0].Intent
		}
	}
	return page, nil
}

// DescribeTrajectory returns a stored session as the API shows it.
func DescribeTrajectory(t domain.Trajectory) client.Trajectory {
	return client.Trajectory{
		ID: t.ID, Agent: t.Agent, Project: t.Project, Parent: t.Origin,
		Prompts: t.Prompts, Commands: t.Commands, Failed: t.Failed,
		Started: t.Started, Cwd: t.Cwd, Source: t.Source, Member: t.Member,
	}
}

// Trajectory returns a session with its events. The id is its ID or "agent/ID", or a start of either that only it has.
func (svc *Service) Trajectory(ctx context.Context, id string) (client.TrajectoryContent, error) {
	t, err := svc.sessions.FindTrajectory(id)
	if err != nil {
		return client.TrajectoryContent{}, err
	}
	run, err := sessions.LoadRun(svc.store, t)
	if err != nil {
		return client.TrajectoryContent{}, err
	}
	failures, err := failuresIn(ctx, run.Events)
	if err != nil {
		return client.TrajectoryContent{}, err
	}
	atoms, err := svc.describeAtoms(t.Ref)
	return client.TrajectoryContent{Trajectory: DescribeTrajectory(t), Atoms: atoms, Events: sessions.WireEvents(run), Failures: failures}, err
}

func (svc *Service) describeAtoms(ref domain.Ref) ([]client.Atom, error) {
	atoms, _, err := svc.store.Atoms(ref)
	described := make([]client.Atom, len(atoms))
	for i, atom := range atoms {
		described[i] = client.Atom(atom)
	}
	return described, err
}
