package outages

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

func TestPostgresHubSaysThatItsDatabaseIsAwayAndRecovers(t *testing.T) {
	database := pgtest.OwnServer(t)
	at, err := url.Parse(database.URL)
	must(t, err)
	hub, laptop := newMachine(t, database.URL), newMachine(t, "")
	p, token := hub.serve(t, "--publish-index"), hub.run(t, "token", "create", "ada")
	laptop.run(t, "connect", p.url, "--token", token)
	jar, err := cookiejar.New(nil)
	must(t, err)
	browser := &http.Client{Jar: jar}
	signedIn, err := browser.Get(hub.run(t, "open", "--print", "--url", p.url))
	must(t, err)
	must(t, signedIn.Body.Close())
	overview := signedIn.Request.URL.String()

	database.Crash()
	for range 20 {
		answers := []answer{get(t, browser, overview, ""), p.get(t, "/api/v1/ready", ""), p.get(t, "/login?code=A", ""), p.get(t, "/.well-known/agent-skills/index.json", "")}
		for _, path := range []string{"/api/v1/skills", "/mcp", "/metrics", "/skills"} {
			answers = append(answers, p.get(t, path, token))
		}
		for i, a := range answers {
			if a.status != http.StatusServiceUnavailable || a.retryAfter == "" || !strings.Contains(a.body, "cannot reach its database") || strings.Contains(a.body, at.Port()) {
				t.Fatalf("request %d got %v", i, a)
			}
		}
	}
	if a := p.get(t, "/api/v1/health", ""); a.status != http.StatusOK {
		t.Errorf("liveness: got %v", a)
	}
	hub.refuses(t, "status", at.Host, "does not answer", "hint:")
	laptop.refuses(t, "sync", "cannot reach its database")
	await(t, "the outage is logged", func() bool { return len(p.logged("WARN learning has stopped")) > 0 })
	if requests := append(p.logged("WARN request"), p.logged("ERROR request")...); len(requests) == 0 || len(requests) > 4 || !strings.Contains(p.String(), at.Host) {
		t.Errorf("the log has: %s", p)
	}

	must(t, database.Start())
	laptop.run(t, "sync")
	if a := get(t, browser, overview, ""); a.status != http.StatusOK || p.get(t, "/api/v1/ready", "").status != http.StatusOK {
		t.Errorf("after the outage a page gave %v", a)
	}
	uploader := client.New(p.url, nil).WithToken(token)
	_, err = uploader.Upload(t.Context(), client.Upload{Parts: []client.UploadPart{fix{}.session(0), fix{}.session(1)}})
	must(t, err)
	await(t, "learning goes on", func() bool { return len(p.logged("INFO skill")) > 0 && len(p.logged("INFO learning goes on")) > 0 })
}

func TestPostgresHubFinishesItsWorkOnSIGTERM(t *testing.T) {
	database := pgtest.URL(t)
	hub := newMachine(t, database)
	p, token := hub.serve(t, "--drain", "2s"), hub.run(t, "token", "create", "ada")
	member := client.New(p.url, nil).WithToken(token)
	// Locks hold up first a pass, and then an upload.
	await(t, "the first pass has run", func() bool { return len(p.logged("INFO pass")) > 0 })
	releasePass := pgtest.Hold(t, database, `LOCK events IN SHARE MODE`)
	_, err := member.Upload(t.Context(), client.Upload{Parts: []client.UploadPart{fix{}.session(0), fix{}.session(1)}})
	must(t, err)
	awaitBlocked(t, database, 1)
	releaseUpload, answered := pgtest.Hold(t, database, `LOCK receipts IN SHARE MODE`), make(chan error, 1)
	go func() {
		_, err := member.Upload(t.Context(), client.Upload{Parts: []client.UploadPart{fix{n: 1}.session(0)}})
		answered <- err
	}()
	awaitBlocked(t, database, 2)

	must(t, p.cmd.Process.Signal(syscall.SIGTERM))
	await(t, "readiness fails", func() bool { return p.get(t, "/api/v1/ready", "").status == http.StatusServiceUnavailable })
	releasePass()
	await(t, "the listener is closed", func() bool {
		_, err := member.WhoAmI(t.Context())
		return err != nil
	})
	releaseUpload()
	must(t, <-answered)
	if <-p.ended; !p.cmd.ProcessState.Success() || len(p.logged("INFO skill")) != 1 || len(p.logged("ERROR")) > 0 {
		t.Errorf("it ended with %v, and logged: %s", p.cmd.ProcessState, p)
	}
}

func TestPostgresCommandsSayWhatTheyNeed(t *testing.T) {
	hub := newMachine(t, pgtest.URL(t))
	hub.refuses(t, "open --print", "knack open --url")
	hub.refuses(t, "open --url knack.example.com", "https://knack.example.com")
	hub.refuses(t, "service install", "--env KNACK_DATABASE_URL")
	hub.refuses(t, "serve --drain soon", "such as 10s")
}

func TestPostgresHubTakesOverThePassOfAKilledProcess(t *testing.T) {
	database := pgtest.URL(t)
	both := []*process{numberedMachine(t, database, 0).serve(t), numberedMachine(t, database, 1).serve(t)}
	token := newMachine(t, database).run(t, "token", "create", "ada")
	await(t, "the first pass has run", func() bool { return len(both[0].logged("INFO pass"))+len(both[1].logged("INFO pass")) > 0 })
	release := pgtest.Hold(t, database, `LOCK events IN SHARE MODE`)
	both[0].upload(t, token, fix{}.session(0), fix{}.session(1))
	awaitBlocked(t, database, 1)
	// No later request or start asks for another pass.
	victim := lockHolder(t, database, leaseLock)
	both[victim].kill()
	release()
	await(t, "the other process has made the skill", func() bool { return len(both[1-victim].logged("INFO skill")) > 0 })
}

func TestPostgresHubTakesOverFromAFrozenProcess(t *testing.T) {
	database := pgtest.URL(t)
	both := []*process{numberedMachine(t, database, 0).serve(t), numberedMachine(t, database, 1).serve(t)}
	hub := newMachine(t, database)
	token := hub.run(t, "token", "create", "ada")
	// The server waits a minute for a silent holder of a lease. Taking one shortens that here.
	pgtest.Exec(t, database, `
		CREATE FUNCTION hurry() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			PERFORM set_config('idle_session_timeout', (setting::integer / 12)::text, false) FROM pg_settings WHERE name = 'idle_session_timeout' AND source = 'client';
			RETURN NULL;
		END $$;
		CREATE TRIGGER hurry AFTER UPDATE OF lease ON tenants EXECUTE FUNCTION hurry()`)
	release := pgtest.Hold(t, database, `LOCK digests`) // a read waits for it, so the process is frozen with no row locked
	both[0].upload(t, token, fix{}.session(0), fix{}.session(1))
	awaitBlocked(t, database, 1)
	victim := lockHolder(t, database, leaseLock)
	must(t, both[victim].cmd.Process.Signal(syscall.SIGSTOP))
	pgtest.Exec(t, database, `DROP TRIGGER hurry ON tenants`)
	release()
	await(t, "the other process has made the skill", func() bool { return len(both[1-victim].logged("INFO skill")) > 0 })

	must(t, both[victim].cmd.Process.Signal(syscall.SIGCONT))
	await(t, "its pass is refused", func() bool { return len(both[victim].logged("ERROR a job failed")) > 0 })
	if skills := hub.run(t, "skill", "list"); len(both[victim].logged("INFO skill")) > 0 || strings.Count(skills, "\treview\t") != 1 {
		t.Errorf("the hub has %s, and the frozen process logged: %s", skills, both[victim])
	}
}

func TestPostgresHubStopsWhenANewerKnackHasMigrated(t *testing.T) {
	database := pgtest.URL(t)
	hub := numberedMachine(t, database, 0)
	p, token := hub.serve(t), hub.run(t, "token", "create", "ada", "--role", "admin")
	release := pgtest.Hold(t, database, `LOCK digests`)
	p.upload(t, token, fix{}.session(0), fix{}.session(1))
	awaitBlocked(t, database, 1)
	pgtest.Exec(t, database, `INSERT INTO knack_migrations (version_id, is_applied) VALUES (999, true)`)
	release()
	await(t, "it says why it stops", func() bool { return len(p.logged("ERROR this process serves and learns no more")) > 0 })
	await(t, "the pass has ended", func() bool { return lockHolder(t, database, leaseLock) < 0 })
	if a := p.get(t, "/api/v1/skills", token); a.status != http.StatusServiceUnavailable || p.get(t, "/api/v1/ready", "").status != a.status {
		t.Errorf("a request got %v", a)
	}
	if !strings.Contains(p.String(), "has schema 999") || pgtest.Value[int](t, database, `SELECT count(*) FROM mined_projects`) > 0 {
		t.Errorf("the pass went on, or the log lacks the cause: %s", p)
	}
}

// createAway makes a function that fails as a server does when it is stopping.
const createAway = `CREATE FUNCTION away() RETURNS bytea LANGUAGE plpgsql AS $$ BEGIN RAISE 'stopping' USING ERRCODE = '57P01'; END $$;`

// A pass puts most failures off until the next, but must not count as finished if the database was away.
func TestPostgresPassStopsWhenAQueryFindsTheDatabaseAway(t *testing.T) {
	database := pgtest.URL(t)
	hub := newMachine(t, database)
	p, token := hub.serve(t), hub.run(t, "token", "create", "ada")
	release := pgtest.Hold(t, database, `LOCK digests`)
	p.upload(t, token, fix{}.session(0), fix{}.session(1))
	awaitBlocked(t, database, 1)
	pgtest.Exec(t, database, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`)
	release()
	await(t, "the next pass has made the skill", func() bool { return len(p.logged("INFO skill")) > 0 })
	if failed := p.logged("ERROR a job failed"); len(failed) == 0 || len(p.logged("WARN left undone")) > 0 {
		t.Errorf("the log has: %s", p)
	}

	// A dry run makes no write that could be refused, and must fail all the same.
	p.kill()
	pgtest.Exec(t, database, createAway+`
		DELETE FROM recurring_failures; -- so that the project is mined again
		ALTER TABLE digests RENAME TO kept_digests;
		CREATE VIEW digests AS SELECT * FROM kept_digests WHERE away() IS NULL`)
	hub.refuses(t, "learn --dry-run "+t.TempDir(), "does not answer")
}

func TestPostgresProposesNothingFromALoadedVersionThatItCouldNotRead(t *testing.T) {
	database := pgtest.URL(t)
	hub := newMachine(t, database)
	p, token := hub.serve(t), hub.run(t, "token", "create", "ada")
	hub.run(t, "team", "approval", "off")
	p.upload(t, token, fix{}.session(0), fix{}.session(1))
	hub.awaitLesson(t, fix{}.command())
	pgtest.Exec(t, database, `CREATE TABLE older AS SELECT id FROM git_objects WHERE kind = 'blob'`)
	later := fix{n: 1}.session(1)
	later.Events = append(later.Events, adapter.Event{
		Type: adapter.SkillEvent, Trajectory: later.ID, ID: "load", Side: "main",
		Name: pgtest.Value[string](t, database, `SELECT skill FROM git_repositories`),
		SHA:  pgtest.Value[string](t, database, `SELECT target FROM git_refs WHERE name = 'refs/heads/main'`),
	})
	p.upload(t, token, fix{n: 1}.session(0), later)
	hub.awaitLesson(t, fix{n: 1}.command())
	p.kill()

	// The database now goes away for whoever reads the files of the older version.
	pgtest.Exec(t, database, createAway+`
		ALTER TABLE git_objects RENAME TO objects;
		CREATE VIEW git_objects AS SELECT tenant, skill, id, kind, CASE WHEN id IN (TABLE older) THEN away() ELSE content END AS content FROM objects`)
	hub.run(t, "lesson", "list")
	hub.refuses(t, "mine --window 10", "does not answer")
}

func TestPostgresHubIndexesSessionsThatNobodyHasSearched(t *testing.T) {
	database := pgtest.URL(t)
	hub := newMachine(t, database)
	p, token := hub.serve(t), hub.run(t, "token", "create", "ada")
	p.upload(t, token, fix{}.session(0))
	await(t, "the session is indexed", func() bool {
		pgtest.Exec(t, database, `UPDATE river_job SET state = 'available', scheduled_at = now() WHERE queue = 'index' AND state = 'scheduled'`) // or it waits 30 s
		return pgtest.Value[bool](t, database, `SELECT count(*) = 1 AND bool_and(state <> 'due') FROM search_sessions`)
	})
}

// awaitBlocked waits until n queries wait for locked tables.
func awaitBlocked(t *testing.T, database string, n int) {
	t.Helper()
	await(t, "a query is blocked", func() bool {
		return pgtest.Value[int](t, database, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`) >= n
	})
}
