package client

import (
	"context"
	"net/http"
)

// Diagnosis is the outcome of examining a hub's set-up.
type Diagnosis struct {
	Findings []Finding `json:"findings"`
}

// Finding is what was found of one part of the set-up.
type Finding struct {
	// Part is "config", "home", "model", "embedding", "adapters", "agents", "skills" or "setup".
	Part   string `json:"part"`
	Health Health `json:"health"`
	Detail string `json:"detail"`
	// Hint says how to mend it, unless Detail does.
	Hint string `json:"hint,omitempty"`
}

// Health grades a finding.
type Health string

// The grades.
const (
	HealthOK    Health = "ok"
	HealthNote  Health = "note"
	HealthFault Health = "fault"
)

// Doctor examines the settings, the models, the adapters and the installed skills. It makes a small call to each model.
func (c *Client) Doctor(ctx context.Context) (Diagnosis, error) {
	return call[Diagnosis](ctx, c, http.MethodPost, "/doctor", nil)
}
