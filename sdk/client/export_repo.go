package client

import (
	"context"
	"net/http"
)

// RepoExportRequest asks for a project's live skills and rules to be written into one of its checkouts.
type RepoExportRequest struct {
	// Dir is the absolute path of any folder in the checkout.
	Dir string `json:"dir"`
	// Names are the skills. None means all of the project's, and also takes out the skills that the library no longer has.
	Names []string `json:"names,omitempty"`
	// Check only says what would change.
	Check bool `json:"check,omitempty"`
}

// RepoExport says what an export to a checkout did, or would do.
type RepoExport struct {
	// Root is the checkout's top folder.
	Root string `json:"root"`
	// Skills and Rules are those of the library that the checkout has afterwards.
	Skills []string `json:"skills"`
	Rules  int      `json:"rules"`
	// Files are the changes. There are none if the checkout is up to date.
	Files   []Write   `json:"files"`
	Skipped []Problem `json:"skipped"`
}

// ExportToRepo writes plain files for a person to commit.
func (c *Client) ExportToRepo(ctx context.Context, req RepoExportRequest) (RepoExport, error) {
	return call[RepoExport](ctx, c, http.MethodPost, "/export/repo", req)
}
