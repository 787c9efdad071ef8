package client

import (
	"context"
	"net/http"
	"net/url"
)

// Project is a codebase.
type Project struct {
	// ID is what skills and trajectories give as their project.
	ID string `json:"id"`
}

// FindProject returns the project that has the given ID or name, or that a folder lies in. A folder
// that no agent has worked in gets the ID that it would have, and one as wide as the home folder gets none.
func (c *Client) FindProject(ctx context.Context, project string) (Project, error) {
	return call[Project](ctx, c, http.MethodGet, "/projects/find?project="+url.QueryEscape(project), nil)
}

// ProjectSummary is a project as it is listed.
type ProjectSummary struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Sessions counts its sessions, with their forks and sub-agents.
	Sessions int `json:"sessions"`
	// Checkouts are its top folders that are on this machine now.
	Checkouts []string `json:"checkouts"`
	// Remotes and Folders are all that it is known by. A folder may be gone, or be on another machine.
	Remotes []string `json:"remotes"`
	Folders []string `json:"folders"`
}

// Projects lists the projects by ID.
func (c *Client) Projects(ctx context.Context) ([]ProjectSummary, error) {
	return call[[]ProjectSummary](ctx, c, http.MethodGet, "/projects", nil)
}

// ProjectPair names two projects, or two parts of one. Each is a name, an ID, a remote or an absolute folder.
type ProjectPair struct {
	First  string `json:"first"`
	Second string `json:"second"`
}

// JoinProjects makes two projects one, which keeps the first's ID. It shares nothing with a team.
func (c *Client) JoinProjects(ctx context.Context, pair ProjectPair) (Outcome, error) {
	return call[Outcome](ctx, c, http.MethodPost, "/projects/join", pair)
}

// PartProjects makes two remotes or folders of one project different projects, until they are joined by hand.
func (c *Client) PartProjects(ctx context.Context, pair ProjectPair) (Outcome, error) {
	return call[Outcome](ctx, c, http.MethodPost, "/projects/part", pair)
}
