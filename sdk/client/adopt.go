package client

import (
	"context"
	"net/http"
)

// AdoptRequest names skills for the library to follow where they are.
type AdoptRequest struct {
	// Paths are skills' folders, or folders that hold some. With none, the skills folders of the agents on this machine are searched.
	Paths []string `json:"paths,omitempty"`
	// Dir is where the person is. If that is a checkout, its skills folders are searched too.
	Dir    string `json:"dir,omitempty"`
	DryRun bool   `json:"dry_run,omitempty"`
}

// AdoptResult says what became, or would become, of each skill that was found.
type AdoptResult struct {
	Skills  []ImportedSkill `json:"skills"`
	Skipped []Problem       `json:"skipped"`
	Install Installation    `json:"install"`
}

// UnadoptRequest names adopted skills for the library to stop following.
type UnadoptRequest struct {
	// Skills are names, or absolute paths at or above their folders. With none, it is all of them.
	Skills []string `json:"skills,omitempty"`
	DryRun bool     `json:"dry_run,omitempty"`
}

// Unadopted names the skills that left the library.
type Unadopted struct {
	Skills  []string     `json:"skills"`
	Skipped []Problem    `json:"skipped"`
	Install Installation `json:"install"`
}

// Adopt has the library follow skills that the person keeps, and gives other agents those that need no approval.
func (c *Client) Adopt(ctx context.Context, req AdoptRequest) (AdoptResult, error) {
	return call[AdoptResult](ctx, c, http.MethodPost, "/adopt", req)
}

// Unadopt undoes [Client.Adopt]. The person's files stay.
func (c *Client) Unadopt(ctx context.Context, req UnadoptRequest) (Unadopted, error) {
	return call[Unadopted](ctx, c, http.MethodPost, "/unadopt", req)
}
