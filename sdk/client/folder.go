package client

import (
	"context"
	"net/http"
	"net/url"
)

// FolderRequest names a folder to register.
type FolderRequest struct {
	Path  string `json:"path"`
	Label string `json:"label,omitempty"`
}

// Registered is a folder that every pass searches for logs.
type Registered struct {
	ID    int    `json:"id"`
	Path  string `json:"path"`
	Label string `json:"label"`
	// Agents are those whose logs were found in it.
	Agents []string `json:"agents"`
	// Trajectories were read from it, and Indexed of them have been given their place.
	Trajectories int `json:"trajectories"`
	Indexed      int `json:"indexed"`
}

// Registry lists the registered folders.
func (c *Client) Registry(ctx context.Context) ([]Registered, error) {
	return call[[]Registered](ctx, c, http.MethodGet, "/registry/dirs", nil)
}

// Register adds a folder to the registry, or sets its label.
func (c *Client) Register(ctx context.Context, req FolderRequest) (Registered, error) {
	return call[Registered](ctx, c, http.MethodPost, "/registry/dirs", req)
}

// Unregister takes a folder off the registry. What was read from it stays.
func (c *Client) Unregister(ctx context.Context, path string) (Registered, error) {
	return call[Registered](ctx, c, http.MethodDelete, "/registry/dirs?path="+url.QueryEscape(path), nil)
}

// Ignored is a folder whose project is never stored.
type Ignored struct {
	Path string `json:"path"`
	// Remotes cover the project's other checkouts.
	Remotes []string `json:"remotes"`
}

// IgnoreRequest asks for a folder to be ignored.
type IgnoreRequest struct {
	Path   string `json:"path"`
	DryRun bool   `json:"dry_run,omitempty"`
}

// IgnoreResult says what ignoring a folder did, or would do.
type IgnoreResult struct {
	Ignored
	// Deleted is the number of trajectories that were taken out of the store.
	Deleted int `json:"deleted"`
	// Trimmed is the number of sessions that began elsewhere, and lost only their work in the folder.
	Trimmed int `json:"trimmed,omitempty"`
	Outcome
}

// Ignored lists the ignored folders.
func (c *Client) Ignored(ctx context.Context) ([]Ignored, error) {
	return call[[]Ignored](ctx, c, http.MethodGet, "/ignored", nil)
}

// Ignore keeps all that runs in or below a folder, or in another checkout of
// its project, out of the store. It deletes what is there and retires the skills.
func (c *Client) Ignore(ctx context.Context, req IgnoreRequest) (IgnoreResult, error) {
	return call[IgnoreResult](ctx, c, http.MethodPost, "/ignored", req)
}

// Unignore lets the next pass read the folder's logs again, if they still exist.
func (c *Client) Unignore(ctx context.Context, path string) (Ignored, error) {
	return call[Ignored](ctx, c, http.MethodDelete, "/ignored?path="+url.QueryEscape(path), nil)
}
