package client

import (
	"context"
	"net/http"
	"net/url"
)

// RememberRequest dictates a rule.
type RememberRequest struct {
	// Text is the rule. It may be empty if there are Blocks.
	Text string `json:"text"`
	// Project is a name, an ID or the full path of a folder. It is empty with Everywhere.
	Project    string `json:"project,omitempty"`
	Everywhere bool   `json:"everywhere,omitempty"`
	// Blocks are the commands that agents are to be stopped from running.
	Blocks []string `json:"blocks,omitempty"`
	// Proposed says that an agent asks, and not the person.
	Proposed bool `json:"proposed,omitempty"`
	// Dir is the caller's working folder, whose checkout gets the project's skills.
	Dir string `json:"dir,omitempty"`
}

// Remembered is a rule that is live, or that waits for the person.
type Remembered struct {
	Lesson
	Outcome Outcome `json:"outcome"`
}

// Remember adds a rule to the library.
func (c *Client) Remember(ctx context.Context, req RememberRequest) (Remembered, error) {
	return call[Remembered](ctx, c, http.MethodPost, "/remember", req)
}

// SuggestedBlock is a command that a live rule forbids, and that agents have run in several sessions all the same.
type SuggestedBlock struct {
	ID       string `json:"id"`
	Project  string `json:"project"`
	Rule     string `json:"rule"`
	Command  string `json:"command"`
	Sessions int    `json:"sessions"`
}

// DeclineBlock keeps a suggested block out of the review.
func (c *Client) DeclineBlock(ctx context.Context, id string) (SuggestedBlock, error) {
	return call[SuggestedBlock](ctx, c, http.MethodPost, "/review/blocks/"+url.PathEscape(id)+"/decline", nil)
}
