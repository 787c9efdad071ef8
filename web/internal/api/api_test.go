package api

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/core"
)

func openHub(t *testing.T) *core.Hub {
	t.Helper()
	home := t.TempDir()
	env := map[string]string{"HOME": home, "USERPROFILE": home}
	hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return env[name] }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = hub.Close() })
	return hub
}

// These are the requests that package client never makes.
func TestPlainRequests(t *testing.T) {
	app := fiber.New(fiber.Config{ErrorHandler: HandleError})
	stop := Mount(t.Context(), app, openHub(t), Owner)

	expect := func(method, path, body string, status int, part string) {
		t.Helper()
		response, err := app.Test(httptest.NewRequest(method, prefix+path, strings.NewReader(body)), -1)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if got, err := io.ReadAll(response.Body); err != nil || response.StatusCode != status || !strings.Contains(string(got), part) {
			t.Errorf("%s %s %s: got %d %s, want %d with %s: %v", method, path, body, response.StatusCode, got, status, part, err)
		}
	}
	expect(http.MethodGet, "/health", "", http.StatusOK, `{"status":"ok"}`)
	expect(http.MethodPost, "/learn", "", http.StatusOK, `{"trajectories":0,"new":0,"skipped":[],"skills":[]`)
	expect(http.MethodPost, "/learn", `{"dryrun": true}`, http.StatusBadRequest, "dryrun")
	expect(http.MethodPost, "/uninstall", `{`, http.StatusBadRequest, `"error":`)
	expect(http.MethodGet, "/none", "", http.StatusNotFound, `"status":404`)
	expect(http.MethodGet, "/learn", "", http.StatusMethodNotAllowed, `"status":405`)
	stop()
	expect(http.MethodGet, "/status", "", http.StatusServiceUnavailable, "stopping")
}

func TestGateWaitsForTheWorkThatItCancels(t *testing.T) {
	g := newGate(t.Context())
	started, finished := make(chan struct{}), false
	go func() {
		_ = g.pass(func(ctx context.Context) error {
			close(started)
			<-ctx.Done()
			finished = true
			return nil
		})
	}()
	<-started
	if g.close(); !finished {
		t.Error("the gate closed on work in progress")
	}
}
