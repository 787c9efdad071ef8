package web_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

func TestPostgresServesOnlyOperatorsUntilARestoreIsFinished(t *testing.T) {
	database, ctx := pgtest.URL(t), t.Context()
	hub, at := balanced(t, database, web.Options{PublishIndex: true})
	as := func(tenant string, role client.TokenRole) *client.Client {
		return client.New(at, http.DefaultClient).WithToken(newToken(t, hub, tenant, role))
	}
	operator, others := as("", client.Admin), []*client.Client{as("", client.Reader), as("acme", client.Admin)}
	browser := newVisitor(t, at)
	browser.signIn(newToken(t, hub, "", client.Member))
	made, err := hub.Maintenance().Backup(ctx, client.BackupRequest{Path: filepath.Join(t.TempDir(), "knack.tar.zst")})
	must(t, err)

	// Until the hub is next opened, this is a restore that was killed after its commit.
	home := t.TempDir()
	env := map[string]string{"HOME": home, "USERPROFILE": home, core.DatabaseVariable: database}
	_, err = core.Restore(ctx, core.Options{Getenv: func(name string) string { return env[name] }}, client.RestoreRequest{Path: made.Path, Replace: true})
	must(t, err)
	_, err = operator.Trajectories(ctx)
	must(t, err)
	for _, c := range others {
		if _, err := c.Trajectories(ctx); err == nil || !strings.Contains(err.Error(), "finishing a restore") {
			t.Errorf("got %v", err)
		}
	}
	newVisitor(t, at).expectEverywhere("/.well-known/agent-skills/index.json", http.StatusServiceUnavailable)

	must(t, openIn(t, database).Close())
	for _, c := range others {
		status, err := c.Status(ctx)
		if must(t, err); strings.Contains(status.Home, "postgres") {
			t.Errorf("the status names the database %s", status.Home)
		}
	}
	browser.expectEverywhere("/", http.StatusUnauthorized)
}
