package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/knack/knack/sdk/adapter"
)

// TrajectoryFilter asks for a page of the trajectories. An empty field filters nothing.
type TrajectoryFilter struct {
	Agent string
	// Project is the ID of one.
	Project string
	Page
}

// TrajectoryPage is a part of the trajectories, newest first.
type TrajectoryPage struct {
	// Total counts those that pass the filter.
	Total int                 `json:"total"`
	Items []TrajectorySummary `json:"items"`
	// Agents and Projects are those of all trajectories, sorted.
	Agents   []string `json:"agents"`
	Projects []string `json:"projects"`
}

// TrajectorySummary is a trajectory with the intent of its first atom.
type TrajectorySummary struct {
	Trajectory
	Intent string `json:"intent"`
}

// TimelineRequest asks for a page of a trajectory's events.
type TimelineRequest struct {
	// ID is as for [Client.Trajectory].
	ID string
	// Event, if it is set, is the ID of an event that the page must hold. The offset is then a multiple of the limit.
	Event string
	Page
}

// Timeline is a page of a trajectory's own events, with an outline of them all. Each index counts from its first event.
type Timeline struct {
	Trajectory
	Model  string `json:"model"`
	Branch string `json:"branch"`
	// ParentStored is false if it has no parent, or if the parent's log was never read or has been forgotten.
	ParentStored bool `json:"parent_stored"`
	// Total counts its events, and Offset is the index of the first of Events.
	Total  int `json:"total"`
	Offset int `json:"offset"`
	// Found is the index of the event that was asked for, or -1 if none was. If a fork only
	// copied that event, the timeline is of the trajectory that it came from.
	Found  int             `json:"found"`
	Events []adapter.Event `json:"events"`
	Atoms  []Atom          `json:"atoms"`
	// Failures are the indexes of the commands that failed, by their status or by their output.
	Failures []int       `json:"failures"`
	Loads    []SkillLoad `json:"loads"`
	Fed      []FedLesson `json:"fed"`
	// Children are its forks and sub-agents.
	Children []Trajectory `json:"children"`
}

// SkillLoad is an event that loaded a skill.
type SkillLoad struct {
	Index int `json:"index"`
	LoadedSkill
}

// FedLesson is an event that a lesson rests on.
type FedLesson struct {
	Index int          `json:"index"`
	Role  EvidenceRole `json:"role"`
	Skill string       `json:"skill"`
	// Lesson is its ID, and Text its line.
	Lesson string `json:"lesson"`
	Text   string `json:"text"`
}

// TrajectoryPage returns a page of the trajectories.
func (c *Client) TrajectoryPage(ctx context.Context, filter TrajectoryFilter) (TrajectoryPage, error) {
	query := filter.query()
	query.Set("agent", filter.Agent)
	query.Set("project", filter.Project)
	return call[TrajectoryPage](ctx, c, http.MethodGet, "/trajectories/page?"+query.Encode(), nil)
}

// Timeline returns a page of a trajectory's events.
func (c *Client) Timeline(ctx context.Context, req TimelineRequest) (Timeline, error) {
	which := url.Values{"id": {req.ID}, "event": {req.Event}}
	return call[Timeline](ctx, c, http.MethodGet, "/trajectories/timeline?"+which.Encode()+"&"+req.query().Encode(), nil)
}
