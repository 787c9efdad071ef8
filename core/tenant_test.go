package core_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// passLog yields the tenant of each pass that is logged.
type passLog chan string

func (l passLog) Write(line []byte) (int, error) {
	if m := regexp.MustCompile(`msg=pass tenant=(\w+)`).FindSubmatch(line); m != nil {
		l <- string(m[1])
	} else if bytes.Contains(line, []byte("level=ERROR")) {
		l <- "error"
	}
	return len(line), nil
}

func TestEachTenantIsWatched(t *testing.T) {
	home := tempDir(t)
	// These two are left from an earlier run, and the first cannot be opened.
	tenants := filepath.Join(home, ".knack", "tenants")
	must(t, errors.Join(os.MkdirAll(filepath.Join(tenants, "earlier"), 0o700), os.MkdirAll(filepath.Join(tenants, "broken"), 0o700)))
	must(t, os.WriteFile(filepath.Join(tenants, "broken", "store"), nil, 0o600))
	hub, passes := openHub(t, home), make(passLog, 10)
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() { hub.Watch(ctx, slog.New(slog.NewTextHandler(passes, nil))) })
	if got := []string{<-passes, <-passes}; !slices.Contains(got, "error") || !slices.Contains(got, "earlier") {
		t.Fatalf("got %q, want an error and a pass of the tenant earlier", got)
	}
	_, err := hub.CreateToken(ctx, client.TokenRequest{Name: "ada", Tenant: "later"})
	must(t, err)
	if got := <-passes; got != "later" {
		t.Errorf("got %s", got)
	}
}

func TestTenantReachesNoOther(t *testing.T) {
	hub, ctx := openHub(t, tempDir(t)), t.Context()
	_, err := hub.CreateToken(ctx, client.TokenRequest{Name: "ada", Tenant: "acme"})
	must(t, err)
	other, err := hub.CreateToken(ctx, client.TokenRequest{Name: "ada", Tenant: "globex"})
	must(t, err)
	acme, err := hub.Tenant(ctx, "acme")
	must(t, err)
	for _, name := range []string{"globex", client.DefaultTenant, "../globex", ""} {
		if _, err := acme.Tenant(ctx, name); !errors.Is(err, core.ErrNotFound) {
			t.Errorf("%q: got %v", name, err)
		}
	}
	if _, err := acme.Auth().Authenticate(ctx, other.Secret); !errors.Is(err, core.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
