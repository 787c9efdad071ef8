package core

import (
	"context"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// Status sums up the hub.
func (h *Hub) Status(ctx context.Context) (client.Status, error) {
	status := client.Status{Home: h.dir, Skills: map[client.State]int{}, Waiting: []string{}, Installed: len(h.installer.Placements())}
	trajectories, err := h.store.Catalogue()
	if err != nil {
		return status, err
	}
	status.HeldMasks = h.heldMasks()
	byAgent, projects := map[string]int{}, map[string]bool{}
	for _, t := range trajectories {
		byAgent[t.Agent]++
		projects[t.Project] = true
	}
	delete(projects, "")
	status.Trajectories, status.Projects = len(trajectories), len(projects)
	if status.Pending, err = h.pending(); err != nil {
		return status, err
	}
	if status.Model, err = h.modelStatus(); err != nil {
		return status, err
	}
	if m, err := h.Membership(ctx); err != nil {
		return status, err
	} else if m.URL != "" {
		status.Membership = &m
	}
	edits, err := h.store.MemberEdits().Keys()
	if status.Edits = len(edits); err != nil {
		return status, err
	}
	adapters, err := h.describeAdapters(trajectories)
	if err != nil {
		return status, err
	}
	for _, a := range adapters {
		status.Agents = append(status.Agents, client.AgentStatus{Adapter: a, Trajectories: byAgent[a.Name]})
	}
	shelf, err := h.viewShelf()
	if err != nil {
		return status, err
	}
	for name, s := range shelf.skills {
		if status.Skills[stateOf(s.current().branch)]++; s[domain.Review].commit != "" {
			status.Waiting = append(status.Waiting, name)
		}
	}
	slices.Sort(status.Waiting)
	return status, nil
}

func (h *Hub) modelStatus() (client.ModelStatus, error) {
	status := client.ModelStatus{Names: []string{}, DailyTokens: h.model.DailyTokens(), Writer: h.writerAnswer()}
	for _, stages := range h.model.Distinct() {
		if name := h.model.Name(stages[0]); !slices.Contains(status.Names, name) {
			status.Names = append(status.Names, name)
		}
	}
	var err error
	if status.Pending, err = awaitingModel(h.store); err != nil {
		return status, err
	}
	if embedder := h.model.Embedder(); embedder != nil {
		status.Embedding = embedder.Name()
	}
	for days, usage := range map[int]*client.ModelUsage{1: &status.Today, 30: &status.Last30Days} {
		spent, err := h.model.LastDays(days)
		if err != nil {
			return status, err
		}
		*usage = client.ModelUsage{Calls: spent.Calls, Input: spent.Input, Output: spent.Output}
	}
	return status, nil
}

func (h *Hub) pending() (int, error) {
	changed, err := h.store.Changed()
	if err != nil {
		return 0, err
	}
	unmined, err := h.store.Unmined.All()
	return len(changed) + len(unmined), err
}
