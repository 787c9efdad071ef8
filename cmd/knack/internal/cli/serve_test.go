package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/knack/knack/cmd/knack/internal/demo"
	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/socket"
	"github.com/knack/knack/internal/testcache"
	"github.com/knack/knack/web"
)

// startHub runs a real daemon for a home, or two for one in a database, and sets $HUB. A second start keeps the port.
func startHub(ts *testscript.TestScript, args []string) {
	if ts.Getenv("HUB") == "" {
		ts.Setenv("HUB", "http://"+freeAddress(ts))
	}
	address, database := strings.TrimPrefix(ts.Getenv("HUB"), "http://"), databaseOf(ts, args[0])
	var stops []func()
	stop := sync.OnceFunc(func() {
		for _, stop := range stops {
			stop()
		}
	})
	ts.Defer(stop)
	*ts.Value(hubKey{}).(*func()) = stop
	addresses := []string{address}
	if database != "" {
		addresses = []string{freeAddress(ts), freeAddress(ts)}
		stops = append(stops, balance(ts, address, addresses))
	}
	for _, address := range addresses {
		_, port, _ := net.SplitHostPort(address)
		daemon := exec.Command(filepath.Join(ts.Getenv("BIN"), "knack"), "serve", "--port", port)
		daemon.Env = []string{"HOME=" + args[0], "KNACK_DATABASE_URL=" + database}
		var log bytes.Buffer
		daemon.Stderr = &log
		ts.Check(daemon.Start())
		stops = append(stops, func() {
			_ = daemon.Process.Kill() // it may have ended
			ts.Logf("%v\n%s", daemon.Wait(), &log)
		})
		awaitHub(ts, address)
	}
}

func freeAddress(ts *testscript.TestScript) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Check(free.Close())
	return free.Addr().String()
}

func awaitHub(ts *testscript.TestScript, address string) {
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(20 * time.Millisecond) {
		if answer, err := (&http.Client{Timeout: time.Minute}).Get("http://" + address + "/api/v1/health"); err == nil {
			ts.Check(answer.Body.Close())
			return
		}
	}
	ts.Fatalf("the hub did not start")
}

// hubKey holds the function that kills a script's hub.
type hubKey struct{}

func scriptHub(ts *testscript.TestScript, args []string) {
	if args[0] == "kill" {
		(*ts.Value(hubKey{}).(*func()))()
	} else {
		startHub(ts, args[1:])
	}
}

// become makes a person's home, with a checkout of the shop, unless it is there, and has it be the script's.
func become(ts *testscript.TestScript, args []string) {
	home := ts.MkAbs(args[0])
	ts.Setenv("HOME", home)
	ts.Setenv("SHOP", filepath.Join(home, "shop"))
	ts.Setenv("KNACK_DATABASE_URL", databaseOf(ts, home))
	if os.Mkdir(home, 0o700) != nil {
		return
	}
	ts.Check(logtest.Checkout(ts.Getenv("SHOP"), shopRemote))
	ts.Check(testcache.Share(filepath.Join(home, ".knack")))
}

func await(ts *testscript.TestScript, args []string) {
	want := regexp.MustCompile("(?m)" + args[0])
	for giveUp := time.Now().Add(3 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if ts.Exec(args[1], args[2:]...) == nil && want.MatchString(ts.ReadFile("stdout")) {
			return
		}
		if time.Now().After(giveUp) {
			ts.Fatalf("stdout never matched %#q", args[0])
		}
	}
}

func fakeSystemctl() {
	path := filepath.Join(os.Getenv("HOME"), "systemctl.log")
	log, _ := os.ReadFile(path)
	if os.WriteFile(path, fmt.Appendln(log, strings.Join(os.Args[1:], " ")), 0o600) != nil {
		os.Exit(1)
	}
}

// serveInProcess serves a hub, and runs no pass of its own accord. Stop closes the hub.
func serveInProcess(hub *core.Hub) (stop func() error, _ error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- web.Serve(ctx, hub, listener, web.Options{Logger: slog.New(slog.DiscardHandler)}) }()
	return func() error {
		cancel()
		return errors.Join(<-ended, hub.Close())
	}, nil
}

// needsNoDaemon matches the scripts that change what a daemon reads only as it starts, or that start their own.
var needsNoDaemon = regexp.MustCompile(`(?m)config\.yaml|^env \w*(HOME|_DIR|_DB)=|\.knack/store|rm \S+/cache$|rm \$HOME/\.knack$|exec knack serve\b|exec knack restore \$TESTDATA|^mcp (serve|hold)\b|^newdatabase `)

// TestScriptsWithADaemon runs the scripts again while a daemon holds the hub.
func TestScriptsWithADaemon(t *testing.T) {
	params := scriptParams(t)
	all, err := filepath.Glob(filepath.Join(params.Dir, "*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	params.Dir = ""
	run := readAll(t, "testdata/scripts/serve.txtar")
	for _, path := range all {
		name := filepath.Base(path)
		// The trials' settings never change, so the daemon can start with them.
		if script := readAll(t, "testdata/scripts/"+name); name == "trials.txtar" || !needsNoDaemon.MatchString(script) {
			params.Files, run = append(params.Files, path), run+script
		}
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
		if !strings.Contains(run, " "+cmd.CommandPath()) {
			t.Errorf("no script runs %q with a daemon: add it to serve.txtar", cmd.CommandPath())
		}
	}
	visit((&app{streams: &streams{}}).root())

	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := setup(env); err != nil {
			return err
		}
		if settings, err := os.ReadFile(filepath.Join(env.WorkDir, "config.yaml")); err == nil {
			if err := os.WriteFile(filepath.Join(env.Getenv("HOME"), ".knack", "config.yaml"), settings, 0o600); err != nil {
				return err
			}
		}
		hub, err := core.Open(context.Background(), core.Options{Getenv: env.Getenv})
		if err != nil {
			return err
		}
		stop, err := serveInProcess(hub)
		if err != nil {
			return err
		}
		env.Defer(func() {
			if err := stop(); err != nil {
				env.T().Fatal(err)
			}
		})
		for answers := false; !answers && err == nil; time.Sleep(time.Millisecond) {
			answers, err = socket.Daemon.Answers(context.Background(), hub.Dir())
		}
		return err
	}
	testscript.Run(t, params)
}

func TestCommandThatWaitsTurnsToADaemonThatStarts(t *testing.T) {
	getenv := demo.Home(t.TempDir()).Getenv
	hub, err := core.Open(t.Context(), core.Options{Getenv: getenv})
	if err != nil {
		t.Fatal(err)
	}
	stop := hub.Close
	defer func() { _ = stop() }()
	var stdout bytes.Buffer
	stderr := writerFunc(func(p []byte) (_ int, err error) {
		if !bytes.Contains(p, []byte("waiting for another knack")) {
			t.Errorf("got %s", p)
			return len(p), nil
		}
		stop, err = serveInProcess(hub)
		return len(p), err
	})
	a := &app{streams: &streams{out: &stdout, err: stderr}, getenv: getenv}
	if code := a.run(t.Context(), []string{"token", "create", "ada"}); code != 0 {
		t.Fatalf("exit %d", code)
	}
	if _, err := hub.Auth().Authenticate(t.Context(), strings.TrimSpace(stdout.String())); err != nil {
		t.Error(err)
	}
}

func TestServeOnATakenPort(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = taken.Close() }()
	var stderr bytes.Buffer
	a := &app{streams: &streams{out: &stderr, err: &stderr}, getenv: demo.Home(t.TempDir()).Getenv}
	code := a.run(t.Context(), []string{"serve", "--port", strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)})
	if code != 1 || !strings.Contains(stderr.String(), taken.Addr().String()) || !strings.Contains(stderr.String(), "--port") {
		t.Errorf("exit %d: %s", code, &stderr)
	}
}

func TestWarningBeyondLoopback(t *testing.T) {
	for ip, want := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		var log bytes.Buffer
		warnIfExposed(slog.New(slog.NewTextHandler(&log, nil)), &net.TCPAddr{IP: net.ParseIP(ip)})
		if strings.Contains(log.String(), "without TLS") != want {
			t.Errorf("%s: got %q", ip, &log)
		}
	}
}

func TestServePrintsALinkUnlessToldNotTo(t *testing.T) {
	for flag, want := range map[string]bool{"--no-link=false": true, "--no-link": false} {
		ctx, stop := context.WithCancel(t.Context())
		var stdout, stderr bytes.Buffer
		log := writerFunc(func(line []byte) (int, error) {
			if bytes.Contains(line, []byte("msg=serving")) {
				stop()
			}
			return stderr.Write(line)
		})
		a := &app{streams: &streams{out: &stdout, err: log}, getenv: demo.Home(t.TempDir()).Getenv}
		a.run(ctx, []string{"serve", "--port", "0", flag})
		if stop(); strings.Contains(stdout.String(), "/login?code=") != want || strings.Contains(stderr.String(), "code=") || !strings.Contains(stderr.String(), "msg=serving") {
			t.Errorf("%s: printed %q, and logged %q", flag, &stdout, &stderr)
		}
	}
}
