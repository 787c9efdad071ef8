package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// TokenRole says what the holder of a token may do. A member may do all that a reader may, and an admin all that a member may.
type TokenRole string

// The roles.
const (
	// Monitor only reads /metrics, which of the other roles only [Admin] may.
	Monitor TokenRole = "monitor"
	// Reader reads and searches.
	Reader TokenRole = "reader"
	// Member also uploads trajectories and proposes edits.
	Member TokenRole = "member"
	// Admin also decides on skills and lessons, spends money, and manages its tenant's tokens.
	// An admin of [DefaultTenant] is an operator, who may also act on the hub's machine and in other tenants.
	Admin TokenRole = "admin"
)

// DefaultTenant is the tenant of a hub's own library.
const DefaultTenant = "default"

// TeamTenant serves the members and readers of [DefaultTenant] once that holds its owner's own work.
const TeamTenant = "default.team"

// TokenRequest asks for a token.
type TokenRequest struct {
	Name string `json:"name"`
	// Role is [Member] and Tenant is the caller's unless they are set. An operator may name a new tenant.
	Role   TokenRole `json:"role,omitempty"`
	Tenant string    `json:"tenant,omitempty"`
	// Expires is when it stops working. If it is zero, that is never.
	Expires time.Time `json:"expires,omitzero"`
}

// Token describes a token, without its secret.
type Token struct {
	Name    string    `json:"name"`
	Role    TokenRole `json:"role"`
	Tenant  string    `json:"tenant"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
}

// NewToken is a token with its secret, which the hub cannot give again.
type NewToken struct {
	Token
	Secret string `json:"token"`
}

// WithToken returns a client of the same hub that sends a token's secret with each request.
func (c *Client) WithToken(secret string) *Client {
	with := *c
	with.token = secret
	return &with
}

// WithTenant returns a client that acts in a tenant other than its caller's own, as only an operator may. An empty name undoes that.
func (c *Client) WithTenant(name string) *Client {
	with := *c
	with.tenant = name
	return &with
}

// WhoAmI describes the token that the client sends.
func (c *Client) WhoAmI(ctx context.Context) (Token, error) {
	return call[Token](ctx, c, http.MethodGet, "/whoami", nil)
}

// LoginLink signs one browser in to the web UI, as the hub's owner.
type LoginLink struct {
	URL     string    `json:"url"`
	Expires time.Time `json:"expires"`
}

// LoginLink returns a new link. Only a daemon gives one, and only on its socket.
func (c *Client) LoginLink(ctx context.Context) (LoginLink, error) {
	return call[LoginLink](ctx, c, http.MethodPost, "/login", nil)
}

// CreateToken makes a token.
func (c *Client) CreateToken(ctx context.Context, req TokenRequest) (NewToken, error) {
	return call[NewToken](ctx, c, http.MethodPost, "/tokens", req)
}

// Tokens lists the tenant's tokens by name, and in the default tenant those of all.
func (c *Client) Tokens(ctx context.Context) ([]Token, error) {
	return call[[]Token](ctx, c, http.MethodGet, "/tokens", nil)
}

// RevokeToken deletes a token of the tenant.
func (c *Client) RevokeToken(ctx context.Context, name string) (Token, error) {
	return call[Token](ctx, c, http.MethodDelete, "/tokens/"+url.PathEscape(name), nil)
}
