package client

import (
	"context"
	"net/http"

	"github.com/knack/knack/sdk/adapter"
)

// HintRequest is a command that may have failed.
type HintRequest struct {
	// Cwd is the folder that it ran in. A caller on another machine gives Project, an ID or a name, instead.
	Cwd     string `json:"cwd,omitempty"`
	Project string `json:"project,omitempty"`
	Command string `json:"command"`
	Output  string `json:"output"`
	// Status is how it ended. If it is empty, the output decides.
	Status adapter.Status `json:"status,omitempty"`
	// Session names the trajectory, if a failure is to be hinted only once in it.
	Session string `json:"session,omitempty"`
}

// Hint is the known fix for a failure. It is zero if there is none.
type Hint struct {
	// Text is what to show an agent: the skill's marker, a lead, and the lesson's line.
	Text   string `json:"text"`
	Skill  string `json:"skill,omitempty"`
	Lesson string `json:"lesson,omitempty"`
	Cause  string `json:"cause,omitempty"`
	// Sessions is the number of distinct root trajectories behind the lesson.
	Sessions int `json:"sessions,omitempty"`
}

// Hint returns the known fix for a command's failure.
func (c *Client) Hint(ctx context.Context, req HintRequest) (Hint, error) {
	return call[Hint](ctx, c, http.MethodPost, "/hint", req)
}
