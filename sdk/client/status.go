package client

import (
	"context"
	"net/http"
)

// Status sums up a home.
type Status struct {
	// Home is the folder that holds its state, or with InDatabase the database.
	Home string `json:"home"`
	// InDatabase is true for a hub in PostgreSQL, which installs nothing.
	InDatabase   bool `json:"in_database,omitempty"`
	Trajectories int  `json:"trajectories"`
	Projects     int  `json:"projects"`
	// ByProject describes each of those, the one with most sessions first.
	ByProject []ProjectStatus `json:"by_project"`
	// Pending counts the trajectories and projects that a stopped pass left for the next.
	Pending int `json:"pending"`
	// Skills counts the skills in each state.
	Skills map[State]int `json:"skills"`
	// ToReview is the length of the caller's review queue: Waiting, Edits and Proposals together.
	ToReview int `json:"to_review"`
	// Proposals counts the skills that knack proposes to write or retire.
	Proposals int `json:"proposals"`
	// Waiting names the skills with a version or a run file that waits for approval.
	Waiting []string `json:"waiting"`
	// WaitingLines counts the lines that can be decided on one at a time.
	WaitingLines int `json:"waiting_lines"`
	// HeldMasks are the new patterns that wait for a yes.
	HeldMasks []HeldMask `json:"held_masks,omitempty"`
	// Installed counts the links, files and entries in agents' folders.
	Installed int           `json:"installed"`
	Agents    []AgentStatus `json:"agents"`
	Model     ModelStatus   `json:"model"`
	// Membership is nil unless it has joined a team's hub. Edits counts members' edits that wait, and is shown only to admins.
	Membership *Membership `json:"membership,omitempty"`
	Edits      int         `json:"edits,omitempty"`
}

// ProjectStatus sums up one project. Live and Waiting count its skills that are live, and that wait for approval.
type ProjectStatus struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Sessions int    `json:"sessions"`
	Live     int    `json:"live"`
	Waiting  int    `json:"waiting"`
}

// ModelStatus says which models are set, and what they cost.
type ModelStatus struct {
	// Names holds each model that serves a stage, and is empty if none is set.
	Names []string `json:"names"`
	// Embedding is empty if search goes by words alone.
	Embedding string `json:"embedding"`
	// DailyTokens is the cap on a day's input and output together.
	DailyTokens int        `json:"daily_tokens"`
	Today       ModelUsage `json:"today"`
	Last30Days  ModelUsage `json:"last_30_days"`
	// Pending lists the projects that have work for a model.
	Pending []string `json:"pending"`
	// Writer is nil until the person has said whether an agent of theirs may write skills.
	Writer *WriterAnswer `json:"writer,omitempty"`
}

// WriterAnswer is the person's answer on whether an agent's program may write their skills.
type WriterAnswer struct {
	// Agent is the program that may, or is empty if none may.
	Agent string `json:"agent"`
	// InUse is false after a no, and while config.yaml names a model to write with.
	InUse bool `json:"in_use"`
}

// ModelUsage counts calls to models, and their tokens.
type ModelUsage struct {
	Calls  int `json:"calls"`
	Input  int `json:"input"`
	Output int `json:"output"`
}

// AgentStatus says what is known of one agent.
type AgentStatus struct {
	Adapter
	Trajectories int `json:"trajectories"`
}

// Check is the outcome of checking a hub.
type Check struct {
	// Faults are where the store, the repositories and the links disagree.
	Faults []Problem `json:"faults"`
	// Notes are where knack stood back from something of the person's.
	Notes []Problem `json:"notes"`
}

// Status sums up the hub.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, http.MethodGet, "/status", nil)
}

// Check compares the store, the skills' repositories and what is installed.
func (c *Client) Check(ctx context.Context) (Check, error) {
	return call[Check](ctx, c, http.MethodGet, "/check", nil)
}
