package outages

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/knack/knack/internal/pgtest"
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
	_, err := client.New(both[0].url, nil).WithToken(token).Upload(t.Context(), client.Upload{Parts: []client.UploadPart{fix{}.session(0), fix{}.session(1)}})
	must(t, err)
	awaitBlocked(t, database, 1)
	// No later request or start asks for another pass.
	victim := leaseHolder(t, database)
	both[victim].kill()
	release()
	await(t, "the other process has made the skill", func() bool { return len(both[1-victim].logged("INFO skill")) > 0 })
}

// awaitBlocked waits until n queries wait for locked tables.
func awaitBlocked(t *testing.T, database string, n int) {
	t.Helper()
	await(t, "a query is blocked", func() bool {
		return pgtest.Value[int](t, database, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`) >= n
	})
}
