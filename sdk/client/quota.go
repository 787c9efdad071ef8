package client

import (
	"context"
	"net/http"
)

// Quota is what a tenant may use. Zero is no limit.
type Quota struct {
	// Storage is the most bytes that its sessions may take, as they are stored.
	Storage int64 `json:"storage"`
	// ModelTokens is the most that it may spend in a day. The cap in config.yaml applies too.
	ModelTokens int `json:"model_tokens"`
}

// QuotaChange sets the limits that it has, and leaves the others.
type QuotaChange struct {
	Storage     *int64 `json:"storage,omitempty"`
	ModelTokens *int   `json:"model_tokens,omitempty"`
}

// QuotaUse is a tenant's quota, with what it has stored, and spent today.
type QuotaUse struct {
	Quota
	Stored int64 `json:"stored"`
	Spent  int   `json:"spent"`
}

// Quota shows the tenant's limits, and how much of them it uses.
func (c *Client) Quota(ctx context.Context) (QuotaUse, error) {
	return call[QuotaUse](ctx, c, http.MethodGet, "/team/quota", nil)
}

// SetQuota changes the tenant's limits. Only an operator may.
func (c *Client) SetQuota(ctx context.Context, change QuotaChange) (QuotaUse, error) {
	return call[QuotaUse](ctx, c, http.MethodPost, "/team/quota", change)
}
