// Package client calls knack's HTTP API, and holds the types that it exchanges.
//
// Paths in requests are absolute, and are those of the machine that the hub runs on.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Client is a client of one hub. It is safe for concurrent use.
type Client struct {
	base   string
	http   *http.Client
	token  string
	tenant string
	// seen holds the versions of [Client.Expecting].
	seen []string
	// via is set by [Client.OnHub], and relays each call.
	via *Client
}

// New returns a client of the hub at baseURL. A nil httpClient means [http.DefaultClient].
func New(baseURL string, httpClient *http.Client) *Client {
	if httpClient == nil {
		httpClient = http.DefaultClient
	}
	return &Client{base: strings.TrimRight(baseURL, "/") + "/api/v1", http: httpClient}
}

// Error is a hub's refusal or failure, and the body of a response that is not a success.
type Error struct {
	// Status is the HTTP status: 400 for a bad request, 401 for a missing or unknown
	// token, 403 for one whose role is too low, 404 for what does not exist, 413 for a
	// body that is too large, 429 for too many requests, 503 for a hub that is stopping or cannot reach
	// its database, and 507 for a quota that is used up.
	Status  int    `json:"status"`
	Message string `json:"error"`
	// Moved says that a decision was refused because the version that it named has changed since.
	Moved bool `json:"moved,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Parts splits the message into what went wrong and the next step to take. The hint may be empty.
func (e *Error) Parts() (problem, hint string) {
	problem, hint, _ = strings.Cut(e.Message, "\nhint: ")
	return problem, hint
}

// call sends body, unless it is nil, and decodes the response.
func call[T any](ctx context.Context, c *Client, method, path string, body any) (result T, err error) {
	response, err := c.send(ctx, method, path, body, "application/json")
	if err != nil {
		return result, err
	}
	defer response.Close()
	if err := json.NewDecoder(response).Decode(&result); err != nil {
		return result, fmt.Errorf("read the hub's answer: %w", err)
	}
	return result, nil
}

func (c *Client) send(ctx context.Context, method, path string, body any, accept string) (io.ReadCloser, error) {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return nil, err
		}
	}
	if c.via != nil {
		return c.via.relay(ctx, RelayRequest{Method: method, Path: path, Body: encoded.Bytes()})
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, &encoded)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", accept)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if c.tenant != "" {
		request.Header.Set("Knack-Tenant", c.tenant)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	failure := &Error{Status: response.StatusCode, Message: "the hub answered " + response.Status}
	_ = json.NewDecoder(response.Body).Decode(failure) // the status stands in for a body that is not ours
	return nil, failure
}
