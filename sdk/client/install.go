package client

import (
	"context"
	"net/http"
)

// InstallRequest asks for skills to be installed or uninstalled.
type InstallRequest struct {
	// Dir is where the person is. Its checkout counts as a known one.
	Dir    string `json:"dir,omitempty"`
	DryRun bool   `json:"dry_run,omitempty"`
}

// Installation is a set of changes to agents' folders.
type Installation struct {
	// Applied is false if the writes are only planned.
	Applied  bool      `json:"applied"`
	Writes   []Write   `json:"writes"`
	Problems []Problem `json:"problems"`
	// Paused says that passes install nothing, since the person declined or uninstalled.
	Paused bool `json:"paused,omitempty"`
	// Never says that this library installs nothing at all, since it is a tenant's or is in PostgreSQL.
	Never bool `json:"never,omitempty"`
	// Edited holds, by skill, the files that agents get in place of knack's version.
	Edited map[string][]string `json:"edited,omitempty"`
	// Committed holds, by skill, the checkouts in which agents get the repository's version in place of knack's.
	Committed map[string][]string `json:"committed,omitempty"`
	// Unfinished holds the paths that could not be changed. Problems says why.
	Unfinished []string `json:"unfinished,omitempty"`
}

// Action is what a [Write] does to its path.
type Action string

// The actions.
const (
	ActionLink  Action = "link"
	ActionCopy  Action = "copy"
	ActionWrite Action = "write"
	// ActionEntry sets knack's entries in a file that is not knack's own.
	ActionEntry  Action = "entry"
	ActionUpdate Action = "update"
	ActionRemove Action = "remove"
)

// Write is one change to an agent's folder or settings.
type Write struct {
	Action Action   `json:"action"`
	Path   string   `json:"path"`
	Skill  string   `json:"skill,omitempty"`
	Agents []string `json:"agents,omitempty"`
	// Lines say what a settings file gains ("+ ") and loses ("- ").
	Lines []string `json:"lines,omitempty"`
}

// Install makes agents' folders agree with the live skills, and ends a pause.
func (c *Client) Install(ctx context.Context, req InstallRequest) (Installation, error) {
	return call[Installation](ctx, c, http.MethodPost, "/install", req)
}

// Uninstall takes back all that was written to agents' folders, and pauses installing. The library stays.
func (c *Client) Uninstall(ctx context.Context, req InstallRequest) (Installation, error) {
	return call[Installation](ctx, c, http.MethodPost, "/uninstall", req)
}
