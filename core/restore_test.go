package core_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

func backUp(t *testing.T, hub *core.Hub) string {
	t.Helper()
	made, err := hub.Maintenance().Backup(t.Context(), client.BackupRequest{Path: filepath.Join(tempDir(t), "knack.tar.zst")})
	must(t, err)
	return made.Path
}

// restoreOver closes a hub, restores a backup over its home, and opens that.
func restoreOver(t *testing.T, hub *core.Hub, home, backup string) *core.Hub {
	t.Helper()
	must(t, hub.Close())
	env := map[string]string{"HOME": home, "USERPROFILE": home}
	_, err := core.Restore(t.Context(), core.Options{Getenv: func(name string) string { return env[name] }}, client.RestoreRequest{Path: backup, Replace: true})
	must(t, err)
	return openHub(t, home)
}

func TestRestoreRevivesNothingThatWasRemoved(t *testing.T) {
	home, ctx := tempDir(t), t.Context()
	workIn(t, home, "shop")
	workIn(t, home, "blog")
	hub := openHub(t, home)
	learnPaths(t, hub)
	kept, err := hub.CreateToken(ctx, client.TokenRequest{Name: "kept", Tenant: "acme"})
	must(t, err)
	revoked, err := hub.CreateToken(ctx, client.TokenRequest{Name: "ada", Tenant: "acme"})
	must(t, err)
	acme, err := hub.Tenant(ctx, "acme")
	must(t, err)
	_, err = acme.Team().Upload(ctx, revoked.Token, client.Upload{Parts: []client.UploadPart{{
		TrajectoryRef: client.TrajectoryRef{Agent: "codex", ID: "adas"}, Project: "git.example.com/acme/shop",
	}}})
	must(t, err)
	backup := backUp(t, hub)

	_, err = acme.Auth().RevokeToken(ctx, "ada")
	must(t, err)
	_, err = acme.Maintenance().Forget(ctx, client.ForgetRequest{Person: "ada"})
	must(t, err)
	_, err = hub.Maintenance().Forget(ctx, client.ForgetRequest{Trajectory: "shop0"})
	must(t, err)
	_, err = hub.Maintenance().Ignore(ctx, client.IgnoreRequest{Path: filepath.Join(home, "blog")})
	must(t, err)

	for range 2 { // the restored home knows of the removals too
		hub = restoreOver(t, hub, home, backup)
		if _, err := hub.Auth().Authenticate(ctx, revoked.Secret); !errors.Is(err, core.ErrNotFound) {
			t.Errorf("the revoked token: got %v", err)
		}
		_, err = hub.Auth().Authenticate(ctx, kept.Secret)
		must(t, err)
		if left, err := hub.Queries().Trajectories(ctx); err != nil || len(left) != 1 || left[0].ID != "shop1" {
			t.Errorf("got %v, %v; want only shop1", left, err)
		}
		if got := learnPaths(t, hub).Trajectories; got != 1 {
			t.Errorf("after a pass there are %d sessions, want 1", got)
		}
		acme, err = hub.Tenant(ctx, "acme")
		must(t, err)
		if team, err := acme.Team().Team(ctx); err != nil || len(team.Members) > 0 || learnPaths(t, acme).Trajectories > 0 {
			t.Errorf("the forgotten person or their session is back: %v, %v", team.Members, err)
		}
	}
}

func TestMemberResendsOnlyTheEditThatARestoreLost(t *testing.T) {
	p := newPair(t)
	p.sync(t)
	learnPaths(t, p.hub)
	p.sync(t)
	requireEdits := func(want int) []client.MemberEdit {
		t.Helper()
		p.sync(t)
		p.sync(t)
		edits, err := p.hub.Team().MemberEdits(t.Context())
		if must(t, err); len(edits) != want || (want > 0 && !strings.Contains(edits[0].Diff, "Ask Bob")) {
			t.Fatalf("got %v, want %d edits", edits, want)
		}
		return edits
	}
	before := backUp(t, p.hub)
	files, _ := filepath.Glob(filepath.Join(p.home, "shop", ".claude", "skills", "*", "SKILL.md"))
	must(t, os.WriteFile(files[0], []byte(p.installed(t)+"- Ask Bob first.\n"), 0o600))
	must(t, os.Chtimes(files[0], time.Time{}, time.Now().Add(-time.Hour)))
	requireEdits(1)

	p.hub = restoreOver(t, p.hub, p.hubHome, before)
	_, err := p.hub.Team().RejectEdit(t.Context(), requireEdits(1)[0].ID)
	must(t, err)

	after := backUp(t, p.hub)
	p.work(t, "lost", 3)
	p.sync(t)
	p.hub = restoreOver(t, p.hub, p.hubHome, after)
	requireEdits(0)
	p.requireOnHub(t, 3)
}
