package query

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"

	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/sdk/client"
)

// Status sums up the home. It counts what waits as [Service.ReviewQueue] lists it for the role.
func (svc *Service) Status(ctx context.Context, role client.TokenRole) (client.Status, error) {
	status := client.Status{Home: svc.home.Place(), InDatabase: svc.home.Database != nil, Skills: map[client.State]int{}, Waiting: []string{}, Installed: len(svc.installer.Placements())}
	trajectories, err := svc.store.Catalogue()
	if err != nil {
		return status, err
	}
	status.HeldMasks = svc.home.HeldMasks()
	byAgent, projects := map[string]int{}, map[string]int{}
	for _, t := range trajectories {
		byAgent[t.Agent]++
		projects[t.Project]++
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
	for name, s := range shelf.Skills {
		status.WaitingLines += len(s.WaitingLines(name))
		status.Skills[skillset.StateOf(s.Current().Branch)]++
	}
	// `knack learn` asks for the status, so a damaged record must not fail it. The review queue reports the damage.
	queue, err := svc.allWaiting(shelf, role)
	if errors.Is(err, fault.ErrAway) {
		return status, err
	}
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
	status.ByProject, err = svc.projectStatuses(projects, shelf, status.Waiting)
	return status, err
}

// projectStatuses describes the projects whose sessions are counted. Waiting names the skills that wait for approval.
func (svc *Service) projectStatuses(sessions map[string]int, shelf *skillset.Shelf, waiting []string) ([]client.ProjectStatus, error) {
	projects, err := svc.store.Projects.All()
	byID := map[string]client.ProjectStatus{}
	for id, n := range sessions {
		byID[id] = client.ProjectStatus{ID: id, Name: cmp.Or(projects[id].Name, id), Sessions: n}
	}
	for name, s := range shelf.Skills {
		v := s.Current()
		p, counted := byID[v.Project]
		if !counted {
			continue
		}
		if v.Branch == domain.Main {
			p.Live++
		}
		if slices.Contains(waiting, name) {
			p.Waiting++
		}
		byID[p.ID] = p
	}
	return lists.OrEmpty(slices.SortedFunc(maps.Values(byID), func(a, b client.ProjectStatus) int {
		return cmp.Or(cmp.Compare(b.Sessions, a.Sessions), cmp.Compare(a.ID, b.ID))
	})), err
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
