package core_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/leaktest"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/client"
)

// shopInDatabase returns a hub in a database that has learnt one skill, and a connection of the test's own.
func shopInDatabase(t *testing.T) (hub *core.Hub, skill string, conn *pgx.Conn) {
	t.Helper()
	home, database := tempDir(t), pgtest.URL(t)
	workIn(t, home, "shop")
	hub = openHubIn(t, home, database)
	learnt := learnPaths(t, hub)
	conn, err := pgx.Connect(t.Context(), database)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return hub, learnt.Skills[0].Name, conn
}

// tablesWith returns the tables that hold a text, even in a compressed value.
func tablesWith(t *testing.T, conn *pgx.Conn, text string) (found []string) {
	t.Helper()
	rows, _ := conn.Query(t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(t, err)
	for _, table := range tables {
		var content []byte
		rows, _ := conn.Query(t.Context(), "SELECT * FROM "+table, pgx.QueryResultFormats{pgx.BinaryFormatCode})
		for rows.Next() {
			for _, value := range rows.RawValues() {
				content = append(content, value...)
			}
		}
		if must(t, rows.Err()); len(leaktest.Bytes(t, table, content, text)[text]) > 0 {
			found = append(found, table)
		}
	}
	return found
}

func TestAForgottenSkillLeavesPostgresAndStaysOutAfterARestore(t *testing.T) {
	hub, skill, conn := shopInDatabase(t)
	backup := backUp(t, hub)
	secrets := []string{skill, "RATES_FILE"}
	for _, text := range secrets {
		if tables := strings.Join(tablesWith(t, conn, text), " "); !strings.Contains(tables, "git_objects") {
			t.Fatalf("%s is only in %s", text, tables)
		}
	}
	requireGone := func(when string) {
		for _, text := range secrets {
			// As on disk, the audit log keeps the names of the skills that were decided on.
			tables := slices.DeleteFunc(tablesWith(t, conn, text), func(table string) bool { return text == skill && table == "audit_log" })
			if len(tables) > 0 {
				t.Errorf("%s, %s is still in %v", when, text, tables)
			}
		}
	}
	for _, session := range []string{"shop0", "shop1"} {
		_, err := hub.Maintenance().Forget(t.Context(), client.ForgetRequest{Trajectory: session})
		must(t, err)
	}
	requireGone("after forgetting")
	_, err := hub.Maintenance().Restore(t.Context(), client.RestoreRequest{Path: backup, Replace: true})
	must(t, err)
	requireGone("after the restore")
}

func TestARestoreIntoPostgresIsWholeOrNothing(t *testing.T) {
	hub, skill, conn := shopInDatabase(t)
	ctx, backup := t.Context(), backUp(t, hub)
	const tenants = 14 // more than a process has connections
	for i := range tenants {
		_, err := hub.CreateToken(ctx, client.TokenRequest{Name: "ada", Tenant: fmt.Sprint("tenant-", i)})
		must(t, err)
	}
	request := client.RestoreRequest{Path: backup, Replace: true}
	requireTenants := func(others int) {
		t.Helper()
		names, err := hub.TenantNames(ctx)
		tokens, unlisted := hub.Auth().Tokens(ctx)
		_, unread := hub.Queries().Skill(ctx, skill, "")
		if must(t, errors.Join(err, unlisted, unread)); len(names) != others+1 || len(tokens) != others {
			t.Fatalf("got the tenants %v and %d tokens", names, len(tokens))
		}
	}

	// The restore's last statement fails.
	_, err := conn.Exec(ctx, `ALTER TABLE sign_ins RENAME TO away`)
	must(t, err)
	if _, err := hub.Maintenance().Restore(ctx, request); err == nil || !strings.Contains(err.Error(), "nothing was changed") {
		t.Fatalf("got %v", err)
	}
	must(t, hub.Refresh(ctx))
	requireTenants(tenants)
	if beside, _ := os.ReadDir(filepath.Dir(backup)); len(beside) != 1 {
		t.Errorf("it left %v", beside)
	}

	_, err = conn.Exec(ctx, `ALTER TABLE away RENAME TO sign_ins`)
	must(t, err)
	restored, err := hub.Maintenance().Restore(ctx, request)
	must(t, err)
	requireTenants(0)
	if _, err := hub.Tenant(ctx, "tenant-0"); !errors.Is(err, core.ErrNotFound) {
		t.Errorf("a removed tenant gives %v", err)
	}
	_, err = hub.Maintenance().Restore(ctx, client.RestoreRequest{Path: restored.Kept, Replace: true})
	must(t, err)
	requireTenants(tenants)
}

func TestCheckFindsADamagedObjectInPostgres(t *testing.T) {
	hub, skill, conn := shopInDatabase(t)
	ctx, sound := t.Context(), backUp(t, hub)
	learnPaths(t, hub) // so that the skill is in memory
	_, err := conn.Exec(ctx, `UPDATE git_objects SET content = 'garbled' WHERE kind = 'blob'`)
	must(t, err)
	check, err := hub.Maintenance().Check(ctx)
	if must(t, err); len(check.Faults) != 1 || check.Faults[0].Path != skill || !strings.HasSuffix(check.Faults[0].Reason, "restore a backup") {
		t.Fatalf("got %v", check.Faults)
	}
	_, err = hub.Maintenance().Restore(ctx, client.RestoreRequest{Path: sound, Replace: true})
	must(t, err)
	check, err = hub.Maintenance().Check(ctx)
	if must(t, err); len(check.Faults) > 0 {
		t.Errorf("after a restore: %v", check.Faults)
	}
}

func TestNoRevocationIsLostBesideRestoresIntoPostgres(t *testing.T) {
	database, ctx := pgtest.URL(t), t.Context()
	restorer, other := openHubIn(t, tempDir(t), database), openHubIn(t, tempDir(t), database)
	uploader, err := other.CreateToken(ctx, client.TokenRequest{Name: "uploader"})
	must(t, err)
	const tokens = 30
	for i := range tokens {
		_, err := other.CreateToken(ctx, client.TokenRequest{Name: fmt.Sprint("token-", i)})
		must(t, err)
	}
	request := client.RestoreRequest{Path: backUp(t, restorer), Replace: true}
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < tokens && err == nil; i++ {
			_, unrevoked := other.Auth().RevokeToken(ctx, fmt.Sprint("token-", i))
			_, unsent := other.Team().Upload(ctx, uploader.Token, client.Upload{Parts: []client.UploadPart{{
				TrajectoryRef: client.TrajectoryRef{Agent: "codex", ID: fmt.Sprint("session-", i)}, Project: "git.example.com/acme/shop",
			}}})
			_, unlearnt := other.Learn(ctx, client.LearnRequest{}, nil)
			err = errors.Join(unrevoked, unsent, unlearnt)
		}
		done <- err
	}()
	for restores := 0; restores == 0 || (restores < 100 && len(done) == 0); restores++ {
		if _, err := restorer.Maintenance().Restore(ctx, request); err != nil {
			t.Error(err)
		}
	}
	must(t, errors.Join(<-done, other.Refresh(ctx)))
	if left, err := other.Auth().Tokens(ctx); err != nil || len(left) != 1 {
		t.Errorf("got %v, %v; want only the uploader's token", left, err)
	}
}
