package web_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

func newToken(t *testing.T, hub *core.Hub, tenant string, role client.TokenRole) string {
	t.Helper()
	token, err := hub.CreateToken(t.Context(), client.TokenRequest{Name: string(role), Role: role, Tenant: tenant})
	must(t, err)
	return token.Secret
}

func anUpload(id string) client.Upload {
	return client.Upload{Parts: []client.UploadPart{{
		TrajectoryRef: client.TrajectoryRef{Agent: "codex", ID: id}, Project: "git.example.com/acme/shop",
		Events: []adapter.Event{{Type: adapter.PromptEvent, Trajectory: id, ID: "1", Text: adapter.Escape("Run the tests.")}},
	}}}
}

func TestMetrics(t *testing.T)           { testMetrics(t, openAt(t, t.TempDir(), "")) }
func TestMetricsOnPostgres(t *testing.T) { testMetrics(t, openIn(t, pgtest.URL(t))) }

func testMetrics(t *testing.T, hub *core.Hub) {
	at := "http://" + listen(t, hub, web.Options{})
	monitor, acmes, member := newToken(t, hub, "", client.Monitor), newToken(t, hub, "acme", client.Monitor), newToken(t, hub, "globex", client.Member)
	scrape := request{method: "GET", url: at + "/metrics", tenant: "globex"} // the header must have no effect
	expect := func(token string, lines ...string) string {
		t.Helper()
		status, text, _ := scrape.send(t, token)
		for _, line := range lines {
			if status != http.StatusOK || !regexp.MustCompile("(?m)^"+line+"$").MatchString(text) {
				t.Fatalf("no line is %s: got %d %s", line, status, text)
			}
		}
		return text
	}
	for token, want := range map[string]int{"": 401, member: 403, newToken(t, hub, "", client.Reader): 403, newToken(t, hub, "", client.Admin): 200} {
		if status, text, _ := scrape.send(t, token); status != want {
			t.Errorf("got %d %s, want %d", status, text, want)
		}
	}
	for _, req := range []request{{method: "GET", url: at + "/api/v1/skills/planted"}, {method: "POST", url: at + "/api/v1/team/upload"}, {method: "GET", url: at + "/"}} {
		if status, text, _ := req.send(t, monitor); status != http.StatusForbidden {
			t.Errorf("a monitor got %d %s for %s", status, text, req.url)
		}
	}
	for _, method := range []string{"GET", "PLANTED"} {
		request{method: method, url: at + "/planted"}.send(t, member)
	}
	for _, id := range []string{"a", "b"} {
		_, err := client.New(at, nil).WithToken(member).Upload(t.Context(), anUpload(id))
		must(t, err)
	}

	all := expect(monitor, `knack_requests_total\{route="POST /api/v1/team/upload",status="200"\} 2`, `knack_requests_total\{route="GET /api/v1/skills/:name",status="403"\} 1`,
		`knack_requests_total\{route="other",status="404"\} 1`, `knack_request_duration_seconds_count\{route="GET /"\} 1`, `go_goroutines \d+`,
		`knack_uploads_waiting\{tenant="globex"\} 2`, `knack_uploads_waiting\{tenant="acme"\} 0`, `knack_learning_behind_seconds\{tenant="globex"\} [\d.]*[1-9].*`)
	if strings.Contains(strings.ToLower(all), "planted") || strings.Contains(all, `knack_database_connections_limit{pool="queries"} 12`) != hub.InDatabase() {
		t.Errorf("got %s", all)
	}
	for line := range strings.Lines(expect(acmes, `knack_model_tokens_today\{direction="input",tenant="acme"\} 0`)) {
		if !strings.HasPrefix(line, "#") && !strings.Contains(line, `tenant="acme"`) {
			t.Errorf("acme's monitor got %s", line)
		}
	}

	globex, err := hub.Tenant(t.Context(), "globex")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	// A pass that fails has emptied the inbox, and has not caught up.
	if _, err = globex.Learn(ctx, client.LearnRequest{}, nil); err == nil {
		t.Fatal("a cancelled pass finished")
	}
	expect(monitor, `knack_uploads_waiting\{tenant="globex"\} 2`, `knack_learning_behind_seconds\{tenant="globex"\} [\d.]*[1-9].*`)
	_, err = globex.Learn(t.Context(), client.LearnRequest{}, nil)
	must(t, err)
	expect(monitor, `knack_uploads_waiting\{tenant="globex"\} 0`, `knack_learning_behind_seconds\{tenant="globex"\} 0`, `knack_passes_total\{result="finished",tenant="globex"\} 1`)
}

// stoppable serves a new hub until stop is called. Ended receives once Serve has returned.
func stoppable(t *testing.T, drain time.Duration) (address, token string, stop func(), ended <-chan error) {
	hub := openAt(t, t.TempDir(), "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	token, result := newToken(t, hub, "", client.Admin), make(chan error, 1)
	go func() {
		result <- errors.Join(web.Serve(ctx, hub, listener, web.Options{Drain: drain, Logger: slog.New(slog.DiscardHandler)}), hub.Close())
	}()
	return listener.Addr().String(), token, stop, result
}

func TestDrainingHubIsUnreadyAndStillAnswers(t *testing.T) {
	address, token, stop, ended := stoppable(t, 3*time.Second)
	expect := func(path string, want int) {
		t.Helper()
		if status, text, _ := (request{method: "GET", url: "http://" + address + path}).send(t, token); status != want {
			t.Errorf("%s: got %d %s", path, status, text)
		}
	}
	expect("/api/v1/ready", http.StatusOK)
	stop()
	expect("/api/v1/ready", http.StatusServiceUnavailable)
	expect("/api/v1/health", http.StatusOK)
	expect("/api/v1/whoami", http.StatusOK)
	must(t, <-ended)
}

func TestStoppingHubFinishesARequestInProgress(t *testing.T) {
	address, token, stop, ended := stoppable(t, 0)
	silent, err := net.Dial("tcp", address)
	must(t, err)
	conn, err := net.Dial("tcp", address)
	must(t, err)
	defer func() { must(t, errors.Join(conn.Close(), silent.Close())) }()
	const body = `{"name": "ada"}`
	fmt.Fprintf(conn, "POST /api/v1/tokens HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", token, len(body))
	answers := bufio.NewReader(conn)
	expect := func(status int) {
		t.Helper()
		response, err := http.ReadResponse(answers, nil)
		must(t, err)
		if must(t, response.Body.Close()); response.StatusCode != status {
			t.Fatalf("got %s", response.Status)
		}
	}
	expect(http.StatusContinue)
	stop()
	// By the time that the hub gives up on a connection which has sent nothing, it has closed its listener.
	if n, err := silent.Read(make([]byte, 1)); n > 0 || err == nil {
		t.Fatal("a connection with no request got an answer")
	}
	fmt.Fprint(conn, body)
	expect(http.StatusOK)
	must(t, <-ended)
}
