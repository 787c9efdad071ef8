package client

import (
	"context"
	"net/http"
	"time"
)

// BackupRequest asks for a backup of the whole home, all tenants included.
type BackupRequest struct {
	// Path is the file to write. It replaces only an empty file or an earlier backup.
	Path string `json:"path"`
}

// Backup describes a backup. Its counts are of all tenants together.
type Backup struct {
	Path         string    `json:"path"`
	Bytes        int64     `json:"bytes"`
	Created      time.Time `json:"created"`
	Trajectories int       `json:"trajectories"`
	Skills       int       `json:"skills"`
	// Tenants names those beside the default one.
	Tenants []string `json:"tenants"`
	// Faults are damage that was in the home, and so is in a backup that was just made. Such a one replaces no other.
	Faults []Problem `json:"faults,omitempty"`
}

// RestoreRequest asks for a home to be made what a backup holds.
type RestoreRequest struct {
	Path string `json:"path"`
	// Replace allows that for a home that has data.
	Replace bool `json:"replace,omitempty"`
}

// Restoration is the outcome of a restore from a sound backup.
type Restoration struct {
	Backup Backup `json:"backup"`
	// Restored is false if the home has data, and the request did not allow it to be replaced.
	Restored bool `json:"restored"`
	// Kept is the folder that holds what was replaced, if there is one. For a database, it is a backup file.
	Kept string `json:"kept,omitempty"`
	// Notes tell where the home differs from the one that was backed up.
	Notes []Problem `json:"notes"`
}

// Backup has the hub write a backup on its own machine.
func (c *Client) Backup(ctx context.Context, req BackupRequest) (Backup, error) {
	return call[Backup](ctx, c, http.MethodPost, "/backup", req)
}

// Restore has a daemon restore a backup. Unless it is in a database, it then fails each request until it has opened the restored home.
func (c *Client) Restore(ctx context.Context, req RestoreRequest) (Restoration, error) {
	return call[Restoration](ctx, c, http.MethodPost, "/restore", req)
}
