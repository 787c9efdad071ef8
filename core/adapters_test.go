package core_test

import (
	"database/sql"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/testcache"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/adaptertest"
	"github.com/knack/knack/sdk/client"
)

var update = flag.Bool("update", false, "rewrite each adapter case's want.jsonl and skipped.txt")

// TestAdapters holds each built-in adapter to the conformance suite, on the cases in adapters/NAME/testdata.
func TestAdapters(t *testing.T) {
	modules, err := filepath.Glob("../adapters/builtin/*.wasm")
	if err != nil || len(modules) == 0 {
		t.Fatalf("found no adapters: %v", err)
	}
	for _, module := range modules {
		name := strings.TrimSuffix(filepath.Base(module), ".wasm")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wasm, err := os.ReadFile(module)
			must(t, err)
			sandbox, err := core.OpenSandbox(t.Context(), wasm, check(testcache.Dir()))
			must(t, err)
			defer func() { must(t, sandbox.Close()) }()
			must(t, adaptertest.Check(t.Context(), sandbox, filepath.Join("../adapters", name, "testdata"), adaptertest.Options{Update: *update}))

			// What the real agent wrote has no golden files, but must pass the other checks.
			if name == "claude-code" || name == "codex" {
				cases := t.TempDir()
				must(t, os.CopyFS(filepath.Join(cases, "recorded", "in"), os.DirFS("../testdata/logs/"+name)))
				must(t, adaptertest.Check(t.Context(), sandbox, cases, adaptertest.Options{Update: true}))
			}
		})
	}
}

// copyLogs copies a folder, and makes each NAME.db.sql in it the database NAME.db.
func copyLogs(t *testing.T, source string) string {
	dir := tempDir(t)
	must(t, os.CopyFS(dir, os.DirFS(source)))
	for path, script := range filesEnding(t, dir, ".db.sql") {
		db, err := sql.Open("sqlite", strings.TrimSuffix(path, ".sql"))
		must(t, err)
		_, err = db.Exec(string(script))
		must(t, errors.Join(err, db.Close(), os.Remove(path)))
	}
	return dir
}

func filesEnding(t *testing.T, dir, suffix string) map[string][]byte {
	files := map[string][]byte{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, suffix) {
			files[path], err = os.ReadFile(path)
		}
		return err
	}))
	return files
}

func learnPaths(t *testing.T, hub *core.Hub, paths ...string) client.LearnResult {
	t.Helper()
	result, err := hub.Learn(t.Context(), client.LearnRequest{Paths: paths}, nil)
	must(t, err)
	return result
}

// TestAdaptersOnRecordedLogs reads what the real agents wrote. testdata/logs/README.md says what they did.
func TestAdaptersOnRecordedLogs(t *testing.T) {
	hub := openHub(t, tempDir(t))
	type tally struct{ Trajectories, Derived, Prompts, Commands, Failed, Skills int }
	for folder, want := range map[string]tally{
		"claude-code":        {Trajectories: 4, Derived: 2, Prompts: 4, Commands: 6, Failed: 1, Skills: 1},
		"codex":              {Trajectories: 2, Prompts: 3, Commands: 6, Failed: 1, Skills: 1},
		"opencode/.local":    {Trajectories: 4, Derived: 2, Prompts: 4, Commands: 6, Failed: 1, Skills: 1},
		"opencode/exports":   {Trajectories: 4, Derived: 2, Prompts: 4, Commands: 6, Failed: 1, Skills: 1},
		"opencode-2/.local":  {Trajectories: 4, Derived: 2, Prompts: 4, Commands: 6, Failed: 1, Skills: 1},
		"opencode-2/exports": {Trajectories: 4, Derived: 2, Prompts: 4, Commands: 6, Failed: 1, Skills: 1},
		"aider":              {Trajectories: 2, Prompts: 4, Commands: 6, Failed: 1},
	} {
		reading, err := hub.Sessions().Read(t.Context(), copyLogs(t, "../testdata/logs/"+folder))
		must(t, err)
		var got tally
		for _, e := range reading.Events {
			for count, is := range map[*int]bool{
				&got.Trajectories: e.Type == adapter.TrajectoryEvent, &got.Derived: e.Parent != "",
				&got.Prompts: e.Type == adapter.PromptEvent, &got.Commands: e.Type == adapter.CommandEvent,
				&got.Failed: e.Status == adapter.Failed, &got.Skills: e.SHA != "",
			} {
				if is {
					*count++
				}
			}
		}
		if got != want || len(reading.Skipped) > 0 {
			t.Errorf("%s: got %+v, want %+v; skipped %v", folder, got, want, reading.Skipped)
		}
	}
}
