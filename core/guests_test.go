package core_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/testdata/guests"
)

func TestBadAdaptersHoldUpNoOther(t *testing.T) {
	home, logs := tempDir(t), copyLogs(t, "../testdata/logs/codex")
	broken, crashing := filepath.Join(home, ".knack", "adapters", "broken.wasm"), filepath.Join(logs, "a.jsonl")
	for path, content := range map[string][]byte{
		broken: []byte("<html>Not found</html>"),
		filepath.Join(home, ".knack", "adapters", "unruly.wasm"): guests.Unruly(t),
		crashing:                                []byte(`{"unruly":"say"}` + "\n" + `{"unruly":"panic","with":"lost"}`),
		filepath.Join(logs, "b.jsonl"):          []byte(`{"unruly":"say"}`),
		filepath.Join(home, ".unruly", "c.log"): []byte(`{"unruly":"say"}`),
	} {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, content, 0o600))
	}
	hub := openHub(t, home)
	want := []client.Problem{
		{Path: broken, Reason: "this adapter was not loaded: not a WebAssembly module that knack can run: it does not start as one"},
		{Path: crashing, Reason: `adapter unruly was stopped: it exited with code 2 after saying "panic: lost"`},
	}
	result := learnPaths(t, hub, logs)
	if diff := cmp.Diff(want, result.Skipped); diff != "" || result.Trajectories != 3 {
		t.Errorf("learnt %d trajectories, want Codex's two and b.jsonl's; skipped (-want +got):\n%s", result.Trajectories, diff)
	}
	if result := learnPaths(t, hub); result.New != 0 {
		t.Error("a dropped-in adapter was given a log that was neither named nor registered")
	}

	adapters, err := hub.Adapters().Adapters(t.Context())
	must(t, err)
	refused, kinds := map[string][]client.GrantKind{}, map[client.GrantKind]bool{}
	for _, a := range adapters {
		for _, g := range a.Grants {
			if kinds[g.Kind] = true; !g.Granted {
				refused[a.Name] = append(refused[a.Name], g.Kind)
			}
		}
	}
	if len(refused) != 1 || !slices.Contains(refused["unruly"], client.GrantRead) || len(kinds) != 5 {
		t.Errorf("adapters ask for %v, and are refused %v", kinds, refused)
	}
}
