package outages

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/knack/knack/cmd/knack/internal/cli"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/internal/testcache"
)

func TestMain(m *testing.M) {
	if os.Args[0] == "knack" {
		os.Exit(cli.Main())
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patience is only there to end a test that would hang.
const patience = 3 * time.Minute

// await waits until something holds.
func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// machine is a home of its own. Unless database is empty, its commands act on the hub there.
type machine struct{ home, database string }

func newMachine(t *testing.T, database string) machine {
	m := machine{t.TempDir(), database}
	must(t, testcache.Share(filepath.Join(m.home, ".knack")))
	return m
}

// numberedMachine returns one whose connections [lockHolder] knows by a number.
func numberedMachine(t *testing.T, database string, n int) machine {
	at, err := url.Parse(database)
	must(t, err)
	query := at.Query()
	query.Set("application_name", strconv.Itoa(n))
	at.RawQuery = query.Encode()
	return newMachine(t, at.String())
}

// The first keys of the advisory locks for a tenant's lease, and for its calls of a model.
const leaseLock, modelLock = 0x6b6e6101, 0x6b6e6103

// lockHolder returns the number of the machine that holds such a lock, or -1.
func lockHolder(t *testing.T, database string, key int) int {
	return pgtest.Value[int](t, database, `
		SELECT coalesce(max(application_name::integer), -1) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE datname = current_database() AND locktype = 'advisory' AND granted AND classid = `+strconv.Itoa(key))
}

func (m machine) command(args ...string) *exec.Cmd {
	return &exec.Cmd{
		Path: "/proc/self/exe", Args: append([]string{"knack"}, args...), Dir: m.home,
		Env: []string{"HOME=" + m.home, "KNACK_DATABASE_URL=" + m.database}, SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	}
}

// run returns what a command that succeeds prints.
func (m machine) run(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := m.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("knack %v: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// refuses expects a command to fail, and to say all of some things.
func (m machine) refuses(t *testing.T, args string, parts ...string) {
	t.Helper()
	out, err := m.command(strings.Fields(args)...).CombinedOutput()
	for _, part := range parts {
		if err == nil || !bytes.Contains(out, []byte(part)) {
			t.Errorf("knack %s: got %v and %q, want %q", args, err, out, part)
		}
	}
}

// process is a running `knack serve`.
type process struct {
	url   string
	cmd   *exec.Cmd
	ended chan struct{}

	mu  sync.Mutex
	log bytes.Buffer
}

type logLine struct{ Level, Msg, Address, Error string }

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(data)
}

func (p *process) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// logged returns the lines whose level, a space and message start with some words.
func (p *process) logged(start string) (lines []logLine) {
	for text := range strings.Lines(p.String()) {
		var line logLine
		if json.Unmarshal([]byte(text), &line) == nil && strings.HasPrefix(line.Level+" "+line.Msg, start) {
			lines = append(lines, line)
		}
	}
	return lines
}

// serve starts a process, and waits until it listens.
func (m machine) serve(t *testing.T, flags ...string) *process {
	t.Helper()
	p := &process{cmd: m.command(append([]string{"serve", "--port", "0", "--no-link", "--json"}, flags...)...), ended: make(chan struct{})}
	p.cmd.Stderr = p
	must(t, p.cmd.Start())
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // its ProcessState says how it ended
	}()
	t.Cleanup(p.kill)
	await(t, "a process listens", func() bool { return p.hasEnded() || len(p.logged("INFO serving")) > 0 })
	if p.hasEnded() {
		t.Fatalf("a process did not start: %s", p)
	}
	p.url = "http://" + p.logged("INFO serving")[0].Address
	return p
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
}

type answer struct {
	status           int
	body, retryAfter string
}

func (a answer) String() string { return fmt.Sprintf("%d %s", a.status, a.body) }

func get(t *testing.T, c *http.Client, address, token string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.Do(request)
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, errors.Join(err, response.Body.Close()))
	return answer{response.StatusCode, string(body), response.Header.Get("Retry-After")}
}

func (p *process) get(t *testing.T, path, token string) answer {
	t.Helper()
	return get(t, http.DefaultClient, p.url+path, token)
}
