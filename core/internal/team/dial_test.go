package team

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	"github.com/knack/knack/sdk/client"
)

// unavailable answers 503 to its first requests, and counts those that have a whole body.
type unavailable struct{ times, requests int }

func (u *unavailable) RoundTrip(request *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	if body, err := io.ReadAll(request.Body); err == nil && int64(len(body)) == request.ContentLength {
		u.requests++
	}
	if u.requests <= u.times {
		answer.Header().Set("Retry-After", "5")
		answer.WriteHeader(http.StatusServiceUnavailable)
	}
	_, err := answer.WriteString("{}")
	return answer.Result(), err
}

func TestOnlyASyncWaitsOutAShortOutage(t *testing.T) {
	upload := func(ctx context.Context, c *client.Client) error {
		_, err := c.Upload(ctx, client.Upload{})
		return err
	}
	makeToken := func(ctx context.Context, c *client.Client) error {
		_, err := c.CreateToken(ctx, client.TokenRequest{})
		return err
	}
	synctest.Test(t, func(t *testing.T) {
		for i, c := range []struct {
			call            func(context.Context, *client.Client) error
			times, requests int
			ok              bool
		}{{upload, 2, 3, true}, {upload, 3, 3, false}, {makeToken, 1, 1, false}} {
			hub := &unavailable{times: c.times}
			err := c.call(t.Context(), client.New("http://hub", &http.Client{Transport: polite{hub}}))
			if (err == nil) != c.ok || hub.requests != c.requests {
				t.Errorf("case %d: got %v after %d requests", i, err, hub.requests)
			}
		}
	})
}
