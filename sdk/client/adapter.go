package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/knack/knack/sdk/adapter"
)

// Adapter describes an adapter.
type Adapter struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Version string `json:"version"`
	Builtin bool   `json:"builtin"`
	// Error says why its file is not in use, and is empty if it is.
	Error string `json:"error"`
	// Active says that it is in use. With an Error, the other fields describe its last good version.
	Active bool `json:"active"`
	// File is its name in the adapters folder. It, SHA256 and Trust are empty for a built-in.
	File   string       `json:"file,omitempty"`
	SHA256 string       `json:"sha256,omitempty"`
	Trust  AdapterTrust `json:"trust,omitempty"`
	// Replaces says that it has a built-in adapter's name, and so is active only while it is trusted.
	Replaces bool `json:"replaces,omitempty"`
	// Present says that its agent's home folder, or a log of its agent, exists.
	Present bool `json:"present"`
	// Variables are those of the environment that can move its agent's folders.
	Variables []string `json:"variables,omitempty"`
	// Grants are what it asks for.
	Grants []Grant `json:"grants,omitempty"`
}

// AdapterTrust says whether a dropped-in adapter has all that it asks for.
type AdapterTrust string

// The states. A changed adapter is one of which another version was trusted, and is granted no more than an untrusted one.
const (
	AdapterUntrusted AdapterTrust = "untrusted"
	AdapterTrusted   AdapterTrust = "trusted"
	AdapterChanged   AdapterTrust = "changed"
)

// AddAdapterRequest names an adapter's file on the hub's machine.
type AddAdapterRequest struct {
	Path string `json:"path"`
}

// TrustAdapterRequest names the version of an adapter that the person was shown.
type TrustAdapterRequest struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Grant is something that an adapter asks the host to do for it.
type Grant struct {
	Kind GrantKind `json:"kind"`
	// Path is as its manifest has it, with no variable filled in, and with " or " between alternatives.
	Path    string `json:"path"`
	Granted bool   `json:"granted"`
	// Detail is lines for a person that say what is read or written there.
	Detail string `json:"detail,omitempty"`
}

// GrantKind says what is done at a grant's path.
type GrantKind string

// The kinds: reading logs, writing skills, editing an agent's settings, writing code that the agent
// loads, and wording the replies of a hook, whose command is then the path.
const (
	GrantRead     GrantKind = "read"
	GrantInstall  GrantKind = "install"
	GrantSettings GrantKind = "settings"
	GrantCode     GrantKind = "code"
	GrantHook     GrantKind = "hook"
)

// Reading is what the adapters find in a file or folder.
type Reading struct {
	// Events holds each trajectory's own event, followed by the others.
	Events  []adapter.Event `json:"events"`
	Skipped []Problem       `json:"skipped"`
	// Empty lists the paths that were asked for and gave no session.
	Empty []string `json:"empty,omitempty"`
}

// Adapters lists the adapters, the built-in ones first.
func (c *Client) Adapters(ctx context.Context) ([]Adapter, error) {
	return call[[]Adapter](ctx, c, http.MethodGet, "/adapters", nil)
}

// Adapter describes the adapter of this name, or in the dropped-in file of this name.
func (c *Client) Adapter(ctx context.Context, name string) (Adapter, error) {
	return call[Adapter](ctx, c, http.MethodGet, "/adapters/info?name="+url.QueryEscape(name), nil)
}

// AddAdapter copies an adapter into the adapters folder, over any earlier version of it.
func (c *Client) AddAdapter(ctx context.Context, req AddAdapterRequest) (Adapter, error) {
	return call[Adapter](ctx, c, http.MethodPost, "/adapters/files", req)
}

// RemoveAdapter deletes a dropped-in adapter, and describes it as it was.
func (c *Client) RemoveAdapter(ctx context.Context, name string) (Adapter, error) {
	return call[Adapter](ctx, c, http.MethodDelete, "/adapters/files?name="+url.QueryEscape(name), nil)
}

// TrustAdapter grants one version of a dropped-in adapter all that it asks for.
func (c *Client) TrustAdapter(ctx context.Context, req TrustAdapterRequest) (Adapter, error) {
	return call[Adapter](ctx, c, http.MethodPost, "/adapters/trust", req)
}

// DistrustAdapter withdraws the trust in a dropped-in adapter.
func (c *Client) DistrustAdapter(ctx context.Context, name string) (Adapter, error) {
	return call[Adapter](ctx, c, http.MethodDelete, "/adapters/trust?name="+url.QueryEscape(name), nil)
}

// SkippedSources lists the logs that could not be read, in whole or in part, when they were last tried.
func (c *Client) SkippedSources(ctx context.Context) ([]Problem, error) {
	return call[[]Problem](ctx, c, http.MethodGet, "/adapters/skipped", nil)
}

// Read returns the redacted events of the logs at path, and stores nothing.
func (c *Client) Read(ctx context.Context, path string) (Reading, error) {
	return call[Reading](ctx, c, http.MethodGet, "/adapters/read?path="+url.QueryEscape(path), nil)
}
