package core_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/testdata/guests"
)

// dropNotes drops in an adapter that finds the prompts of these IDs in each log of its format.
func dropNotes(t *testing.T, home string, ids ...string) {
	var events strings.Builder
	fmt.Fprintf(&events, `{"type":"trajectory","id":"run","cwd":%q}`+"\n", filepath.Join(home, "shop"))
	for _, id := range ids {
		fmt.Fprintf(&events, `{"type":"prompt","trajectory":"run","id":%q,"text":"Tidy up."}`+"\n", id)
	}
	path := filepath.Join(home, ".knack", "adapters", "notes.wasm")
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, guests.Parrot{
		Describe: `{"abi":1,"name":"notes","version":"1","formats":[{"name":"log","framing":"jsonl","match":[{"keys":["note"]}]}]}`,
		Parse:    events.String() + `{"type":"end"}` + "\n",
	}.WASM(), 0o600))
}

func TestWatchTakesUpADroppedInAdapter(t *testing.T) {
	home, logs := tempDir(t), tempDir(t)
	must(t, os.WriteFile(filepath.Join(logs, "a.log"), []byte(`{"note":1}`+"\n"), 0o600))
	hub, passes := startWatching(t, home, "ingest: {settle_seconds: 0}\nwatcher: {poll_interval: 86400}")
	_, err := hub.Register(t.Context(), client.FolderRequest{Path: logs})
	must(t, err)
	passes.until(t, func() bool { return true }) // which finds nothing to read the log with
	dropNotes(t, home, "a")
	passes.until(t, hasRead(t, hub, "run", 1))
	dropNotes(t, home, "b", "c")
	passes.until(t, func() bool { return !hasRead(t, hub, "run", 1)() })
	if !hasRead(t, hub, "run", 2)() {
		t.Error("the new version's events did not replace the old one's")
	}
}

func TestHubTakesANewVersionsEventsInPlaceOfTheOld(t *testing.T) {
	p, logs := newPair(t), tempDir(t)
	must(t, os.WriteFile(filepath.Join(logs, "a.log"), []byte(`{"note":1}`+"\n"), 0o600))
	for _, ids := range [][]string{{"a"}, {"b", "c"}} {
		dropNotes(t, p.home, ids...)
		learnPaths(t, p.member, logs)
		p.sync(t)
		learnPaths(t, p.hub)
		if !hasRead(t, p.hub, "run", len(ids))() {
			t.Errorf("the hub does not have just the prompts %v", ids)
		}
	}
}

func TestTrustIsInTheVersionThatWasShown(t *testing.T) {
	home := tempDir(t)
	hub := openHub(t, home)
	dropNotes(t, home, "a")
	shown, err := hub.Adapters().Adapter(t.Context(), "notes")
	must(t, err)
	dropNotes(t, home, "b", "c")
	for _, hash := range []string{shown.SHA256, ""} {
		if _, err := hub.Adapters().TrustAdapter(t.Context(), client.TrustAdapterRequest{Name: "notes", SHA256: hash}); !errors.Is(err, core.ErrInvalid) {
			t.Errorf("trusting %q gave %v", hash, err)
		}
	}
	all, err := hub.Adapters().Adapters(t.Context())
	must(t, err)
	if slices.ContainsFunc(all, func(a client.Adapter) bool { return a.Trust == client.AdapterTrusted }) {
		t.Error("a version that nobody saw is trusted")
	}
}
