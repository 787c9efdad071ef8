package postgres_test

import (
	"context"
	"errors"
	"math/rand"
	"strings"
	"sync"
	"testing"
	"testing/quick"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/postgres/records"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/internal/pgtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// process opens a database as one process of a hub does.
func process(t *testing.T, url string) (*postgres.Tenant, *store.Store) {
	t.Helper()
	db, err := postgres.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(db.Close)
	tenant, err := db.Tenant(t.Context(), "default")
	must(t, err)
	s, err := records.Open(tenant)
	must(t, err)
	return tenant, s
}

func TestPostgresRefusesWhoeverLostTheLease(t *testing.T) {
	url := pgtest.URL(t)
	first, stale := process(t, url)
	second, current := process(t, url)
	unlock, err := first.Lock(t.Context())
	must(t, err)
	release := stale.HoldWrites()
	_, err = stale.Append(domain.Header{Ref: domain.Ref{Agent: "agent", ID: "run"}}, nil)
	must(t, err)
	if all, err := stale.Catalogue(); err != nil || len(all) != 1 {
		t.Fatalf("the holder sees %v: %v", all, err)
	}

	_, err = second.Pool.Exec(t.Context(), `
		SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	must(t, err)
	giveBack, err := second.Lock(t.Context())
	must(t, err)
	giveBack()

	for i, err := range []error{stale.Sync(), stale.Unmined.Put("later", struct{}{}), release(), stale.Lives.Put("skill", domain.Life{})} {
		if !errors.Is(err, fault.ErrAway) {
			t.Errorf("write %d after the loss gave %v", i, err)
		}
	}
	unlock()
	if all, err := stale.Catalogue(); err != nil || len(all) > 0 || !current.Empty() {
		t.Errorf("some of its work is left: %v, %v", all, err)
	}
	unlock, err = first.Lock(t.Context())
	must(t, err)
	defer unlock()
	must(t, stale.Lives.Put("skill", domain.Life{}))
}

func TestPostgresTakesNoWriteAfterAFailedRead(t *testing.T) {
	tenant, s := process(t, pgtest.URL(t))
	for _, readFails := range []bool{true, false} {
		unlock, err := tenant.Lock(t.Context())
		must(t, err)
		if readFails {
			_ = tenant.Do(func(ctx context.Context) error {
				_, err := tenant.Pool.Exec(ctx, `SELECT pg_terminate_backend(pg_backend_pid())`)
				return err
			})
		}
		if err := s.Lives.Put("skill", domain.Life{}); errors.Is(err, fault.ErrAway) != readFails {
			t.Errorf("after a failed read (%v), a write gave %v", readFails, err)
		}
		unlock()
	}
}

func TestPostgresLeaseIsWaitedFor(t *testing.T) {
	url := pgtest.URL(t)
	first, _ := process(t, url)
	second, _ := process(t, url)
	unlock, err := first.Lock(t.Context())
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for waits := false; !waits && ctx.Err() == nil; {
			_ = first.Pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database())`).Scan(&waits)
		}
		cancel()
	}()
	if stolen, err := second.Lock(ctx); err == nil {
		stolen()
		t.Error("two processes held the lease")
	}
	unlock()
	unlock, err = second.Lock(t.Context())
	must(t, err)
	unlock()
}

func TestPostgresTellsAProcessThatIsFarBehind(t *testing.T) {
	url := pgtest.URL(t)
	tenant, writer := process(t, url)
	_, reader := process(t, url)
	if all, err := reader.Ignored.All(); err != nil || len(all) > 0 {
		t.Fatalf("a new store ignores %v: %v", all, err)
	}
	must(t, writer.Ignored.Put("/private", store.Ignored{}))
	var kept int
	_, err := tenant.Pool.Exec(t.Context(), `SELECT begin_change($1, NULL, false, '{other}', 5000) FROM generate_series(1, 5001)`, tenant.ID)
	must(t, errors.Join(err, tenant.Pool.QueryRow(t.Context(), `SELECT count(*) FROM changes`).Scan(&kept), reader.Refresh(t.Context())))
	if all, err := reader.Ignored.All(); err != nil || len(all) != 1 || kept != 5000 {
		t.Errorf("with %d writes in the log, the reader ignores %v: %v", kept, all, err)
	}
}

func TestPostgresIsMigratedOnceAndANewerOneIsRefused(t *testing.T) {
	url := pgtest.URL(t)
	var starting sync.WaitGroup
	for range 3 {
		starting.Go(func() {
			if db, err := postgres.Open(t.Context(), url); err != nil {
				t.Error(err)
			} else {
				db.Close()
			}
		})
	}
	starting.Wait()
	tenant, _ := process(t, url)
	_, err := tenant.Pool.Exec(t.Context(), `INSERT INTO knack_migrations (version_id, is_applied) VALUES (999, true)`)
	must(t, err)
	if _, err := postgres.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "has schema 999") {
		t.Errorf("a newer schema gave %v", err)
	}
}

func TestABadURLIsNamedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"postgres://ada:hunter2%zz@db/knack", "mysql://ada:hunter2@db/knack", "postgres://ada:hunter2@/knack?host=" + t.TempDir()} {
		if _, err := postgres.Open(t.Context(), url); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "$KNACK_DATABASE_URL") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}

func TestAnyBytesSurviveAsText(t *testing.T) {
	must(t, quick.Check(func(b []byte) bool {
		text := postgres.Text(string(b))
		return postgres.FromText(text) == string(b) && strings.ToValidUTF8(text, "") == text && !strings.Contains(text, "\x00")
	}, &quick.Config{MaxCount: 2000, Rand: rand.New(rand.NewSource(1))}))
}
