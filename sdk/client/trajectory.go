package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/knack/knack/sdk/adapter"
)

// Trajectory describes one agent run. Its counts leave out copied history.
type Trajectory struct {
	ID      string `json:"id"`
	Agent   string `json:"agent"`
	Project string `json:"project"`
	// Parent is the trajectory that it was forked or spawned from.
	Parent   string    `json:"parent"`
	Prompts  int       `json:"prompts"`
	Commands int       `json:"commands"`
	Failed   int       `json:"failed"`
	Started  time.Time `json:"started,omitzero"`
	Cwd      string    `json:"cwd"`
	// Source is the log that it was read from.
	Source string `json:"source"`
	// Member is who uploaded it, if it ran on another machine.
	Member string `json:"member,omitempty"`
}

// TrajectoryContent is a trajectory with its own events.
type TrajectoryContent struct {
	Trajectory
	Atoms  []Atom          `json:"atoms"`
	Events []adapter.Event `json:"events"`
	// Failures are the indexes of the commands that failed.
	Failures []int `json:"failures"`
}

// Atom is the stretch of events, From up to To, that serves one intent.
type Atom struct {
	ID     string `json:"id"`
	From   int    `json:"from"`
	To     int    `json:"to"`
	Intent string `json:"intent"`
}

// Trajectories lists all trajectories, oldest first.
func (c *Client) Trajectories(ctx context.Context) ([]Trajectory, error) {
	return call[[]Trajectory](ctx, c, http.MethodGet, "/trajectories/list", nil)
}

// Trajectory returns the one whose ID, or "agent/ID", is id or alone starts with it.
func (c *Client) Trajectory(ctx context.Context, id string) (TrajectoryContent, error) {
	return call[TrajectoryContent](ctx, c, http.MethodGet, "/trajectories/content?id="+url.QueryEscape(id), nil)
}
