package client

import (
	"context"
	"net/http"
)

// ForgetRequest names one thing to erase.
type ForgetRequest struct {
	// Trajectory is an ID or its start. Its forks and sub-agents go with it.
	Trajectory string `json:"trajectory,omitempty"`
	// Project is an ID, a name or a folder.
	Project string `json:"project,omitempty"`
	// Person is a member of this hub.
	Person string `json:"person,omitempty"`
	DryRun bool   `json:"dry_run,omitempty"`
}

// Forgotten is what was erased, and what followed from that.
type Forgotten struct {
	Trajectories []TrajectoryRef `json:"trajectories"`
	// Ignored is the entry that keeps a project's later work out of the store too, if one was made.
	Ignored string `json:"ignored,omitempty"`
	// Retracted counts those that the team's hub was told to forget.
	Retracted int `json:"retracted"`
	Outcome
	// Rules are the live and waiting ones that only the forgotten person had dictated.
	Rules []string `json:"rules,omitempty"`
}

// Forget erases trajectories here and on the team's hub, and keeps them from being read again.
func (c *Client) Forget(ctx context.Context, req ForgetRequest) (Forgotten, error) {
	return call[Forgotten](ctx, c, http.MethodPost, "/forget", req)
}
