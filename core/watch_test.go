package core_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

// passSignal is a log that tells of the end of each pass.
type passSignal chan struct{}

func (s passSignal) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "msg=pass ") {
		s <- struct{}{}
	}
	return len(line), nil
}

// startWatching watches a new hub, and returns once its first pass has ended.
func startWatching(t *testing.T, home, settings string) (*core.Hub, passSignal) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Join(home, ".knack"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".knack", "config.yaml"), []byte(settings), 0o600))
	hub, passes, ended := openHub(t, home), make(passSignal, 100), make(chan struct{})
	go func() {
		defer close(ended)
		hub.Watch(t.Context(), slog.New(slog.NewTextHandler(passes, nil)))
	}()
	t.Cleanup(func() { <-ended })
	passes.until(t, func() bool { return true })
	return hub, passes
}

// until waits for a pass after which done holds.
func (s passSignal) until(t *testing.T, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	for {
		select {
		case <-s:
		case <-ctx.Done():
			t.Fatal("no pass did it")
		}
		if done() {
			return
		}
	}
}

func hasRead(t *testing.T, hub *core.Hub, id string, prompts int) func() bool {
	return func() bool {
		all, err := hub.Queries().Trajectories(t.Context())
		must(t, err)
		return slices.ContainsFunc(all, func(run client.Trajectory) bool { return run.ID == id && run.Prompts == prompts })
	}
}

func TestWatchIsToldOfChanges(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" {
		t.Skip("this system is only polled")
	}
	home := tempDir(t)
	hub, passes := startWatching(t, home, "ingest: {settle_seconds: 0.1}\nwatcher: {poll_interval: 86400}")
	s := logtest.Session{ID: "one", Cwd: filepath.Join(home, "shop"), Script: "> Add a test.\n"}
	for prompts := 1; prompts <= 2; prompts++ { // a log in folders that are new, and then its growth
		must(t, s.WriteCodex(filepath.Join(home, ".codex")))
		passes.until(t, hasRead(t, hub, "one", prompts))
		s.Script += "> And another.\n"
	}
}

func TestUnsettledLogHoldsUpNoOther(t *testing.T) {
	home := tempDir(t)
	write := func(id string, age time.Duration) {
		must(t, logtest.Session{ID: id, Cwd: filepath.Join(home, "shop"), Script: "> Add a test for " + id}.WriteClaudeCode(filepath.Join(home, ".claude")))
		must(t, os.Chtimes(filepath.Join(home, ".claude", "projects", "made-up", id+".jsonl"), time.Time{}, time.Now().Add(-age)))
	}
	write("busy", 0)
	hub, passes := startWatching(t, home, "ingest: {settle_seconds: 3600}\nwatcher: {poll_interval: 0.05}")
	write("quiet", 2*time.Hour)
	passes.until(t, hasRead(t, hub, "quiet", 1))
	if hasRead(t, hub, "busy", 1)() {
		t.Error("a log was read before it settled")
	}
}
