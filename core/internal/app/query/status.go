package query

import (
	"context"
	"slices"

	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/sdk/client"
)

// Status sums up the home. It counts what waits as [Service.ReviewQueue] lists it for the role.
func (svc *Service) Status(ctx context.Context, role client.TokenRole) (client.Status, error) {
	status := client.Status{Home: svc.home.Dir, Skills: map[client.State]int{}, Waiting: []string{}, Installed: len(svc.installer.Placements())}
	trajectories, err := svc.store.Catalogue()
	if err != nil {
		return status, err
	}
	status.HeldMasks = svc.home.HeldMasks()
	byAgent, projects := map[string]int{}, map[string]bool{}
	for _, t := range trajectories {
		byAgent[t.Agent]++
		projects[t.Project] = true
	}
	delete(projects, "")
	status.Trajectories, status.Projects = len(trajectories), len(projects)
	if status.Pending, err = svc.Pending(); err != nil {
		return status, err
	}
	if status.Model, err = svc.modelStatus(); err != nil {
		return status, err
	}
	if m, err := svc.member.Membership(ctx); err != nil {
		return status, err
	} else if m.URL != "" {
		status.Membership = &m
	}
	adapters, err := svc.adapterset.DescribeAdapters(trajectories)
	if err != nil {
		return status, err
	}
	for _, a := range adapters {
		status.Agents = append(status.Agents, client.AgentStatus{Adapter: a, Trajectories: byAgent[a.Name]})
	}
	shelf, err := svc.skillset.ViewShelf()
	if err != nil {
		return status, err
	}
	for _, s := range shelf.Skills {
		status.Skills[skillset.StateOf(s.Current().Branch)]++
	}
	// `knack learn` asks for the status, so a damaged record must not fail it. The review queue reports the damage.
	queue, _ := svc.allWaiting(shelf, role)
	status.ToReview = len(queue)
	for _, item := range queue {
		switch item.Kind {
		case client.ReviewEdit:
			status.Edits++
		case client.ReviewProposal:
			status.Proposals++
		default:
			status.Waiting = append(status.Waiting, item.Skill)
		}
	}
	slices.Sort(status.Waiting)
	return status, nil
}

func (svc *Service) modelStatus() (client.ModelStatus, error) {
	status := client.ModelStatus{Names: []string{}, DailyTokens: svc.model.DailyTokens(), Writer: svc.mining.WriterAnswer()}
	for _, stages := range svc.model.Distinct() {
		if name := svc.model.Name(stages[0]); !slices.Contains(status.Names, name) {
			status.Names = append(status.Names, name)
		}
	}
	var err error
	if status.Pending, err = mining.AwaitingModel(svc.store); err != nil {
		return status, err
	}
	if embedder := svc.model.Embedder(); embedder != nil {
		status.Embedding = embedder.Name()
	}
	for days, usage := range map[int]*client.ModelUsage{1: &status.Today, 30: &status.Last30Days} {
		spent, err := svc.model.LastDays(days)
		if err != nil {
			return status, err
		}
		*usage = client.ModelUsage{Calls: spent.Calls, Input: spent.Input, Output: spent.Output}
	}
	return status, nil
}

// Pending counts the sessions and projects that an interrupted pass left for the next one.
func (svc *Service) Pending() (int, error) {
	changed, err := svc.store.Changed()
	if err != nil {
		return 0, err
	}
	unmined, err := svc.store.Unmined.All()
	return len(changed) + len(unmined), err
}
