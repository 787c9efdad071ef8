package client

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
)

// RelayRequest is a request that a member's home passes on to its team's hub, with the token that it connected with.
type RelayRequest struct {
	Method string `json:"method"`
	// Path is that of a route, with its query, as in "/skills".
	Path string          `json:"path"`
	Body json.RawMessage `json:"body,omitempty"`
}

// Relayed is the hub's answer to a [RelayRequest], or its refusal.
type Relayed struct {
	Body  json.RawMessage `json:"body,omitempty"`
	Error *Error          `json:"error,omitempty"`
}

// OnHub returns a client whose calls act on the library of the team's hub that this home has joined.
func (c *Client) OnHub() *Client {
	relaying := *c
	relaying.via = c
	return &relaying
}

// Forward makes the request that a [RelayRequest] describes.
func (c *Client) Forward(ctx context.Context, req RelayRequest) (json.RawMessage, error) {
	var body any
	if len(req.Body) > 0 {
		body = req.Body
	}
	return call[json.RawMessage](ctx, c, req.Method, req.Path, body)
}

func (c *Client) relay(ctx context.Context, req RelayRequest) (io.ReadCloser, error) {
	answer, err := call[Relayed](ctx, c, http.MethodPost, "/membership/relay", req)
	switch {
	case err != nil:
		return nil, err
	case answer.Error != nil:
		return nil, answer.Error
	}
	return io.NopCloser(bytes.NewReader(answer.Body)), nil
}
