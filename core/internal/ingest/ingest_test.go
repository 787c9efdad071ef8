package ingest_test

import (
	"database/sql"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/testdata/guests"
)

var first, second = prompt("s", "1", "one"), prompt("s", "2", "two")

func TestDamageCostsOnlyTheDamagedPart(t *testing.T) {
	huge := strings.Repeat("a line of output\n", 20<<20/17)
	for name, test := range map[string]struct {
		content  []string
		warnings []string
	}{
		"invalid line":       {[]string{first, "{oops\n", second}, []string{"a.jsonl: line 2: not valid JSON"}},
		"invalid first line": {[]string{first[40:], first, second}, []string{"a.jsonl: line 1: not valid JSON"}},
		"many invalid lines": {
			[]string{first, strings.Repeat("?\n", 7), second},
			[]string{"a.jsonl: line 2, line 3, line 4, line 5, line 6 and 2 more: not valid JSON"},
		},
		"20 MB line":             {[]string{row("s", "0", "assistant", `[{"type":"text","text":`+quote(huge)+`}]`), first, second}, nil},
		"invalid 20 MB line":     {[]string{prompt("s", "0", huge)[:20<<20], "\n", first, second}, []string{"a.jsonl: line 1: not valid JSON"}},
		"BOM and CRLF":           {[]string{"\ufeff", strings.ReplaceAll(first+second, "\n", "\r\n")}, nil},
		"unknown record":         {[]string{first, `{"type":"novel"}` + "\n", second}, []string{`a.jsonl: unknown record type "novel" (1 skipped)`}},
		"glued records":          {[]string{strings.TrimSpace(first), second}, nil},
		"torn, then appended to": {[]string{first, second[:50], second}, []string{"a.jsonl: line 2: not valid JSON"}},
		"damaged id": {
			[]string{first, prompt("s", strings.Repeat("x", 300), "lost"), second},
			[]string{"a.jsonl: event with an id that is over 256 bytes or not printable (1 skipped)"},
		},
		"not an object": {[]string{first, "[1]\nnull\n", second}, []string{"a.jsonl: record without a type (2 skipped)"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.write("a.jsonl", test.content...)
			m.read(test.warnings...)
			m.wantStored("s: one", "s: two")
		})
	}
}

func TestLineSeparatorIsText(t *testing.T) {
	m := newMachine(t)
	m.write("a.jsonl", prompt("s", "1", "one\u2028two"), call("s", "2", "echo '\u2028'"))
	m.read()
	m.write("a.jsonl", prompt("s", "1", "one\u2028two"), call("s", "2", "echo '\u2028'"), result("2", ""))
	m.read()
	m.wantStored("s: one\u2028two", "s: echo '\u2028' is ok")
}

func TestTornLineIsReadOnceComplete(t *testing.T) {
	m := newMachine(t)
	m.write("a.jsonl", first, second[:50])
	m.read("a.jsonl: line 2: cut short; it will be read if it is ever completed")
	m.wantStored("s: one")
	m.write("a.jsonl", first, second)
	m.read()
	m.wantStored("s: one", "s: two")
}

func TestUnchangedLogIsNotReadAgain(t *testing.T) {
	m := newMachine(t)
	m.write("a.jsonl", first)
	if report := m.read(); report.New != 1 {
		t.Errorf("%d trajectories are new, want 1", report.New)
	}
	must(t, m.Store.Assign(domain.Ref{Agent: "claude-code", ID: "s"}, domain.Standing{}))
	report := m.read()
	if changed, err := m.Store.Changed(); report.New != 0 || len(changed) != 0 || err != nil {
		t.Errorf("%d are new and %v changed, %v", report.New, changed, err)
	}
}

func compressed(s string) string {
	encoder, _ := zstd.NewWriter(nil)
	return string(encoder.EncodeAll([]byte(s), nil))
}

func TestLogIsRewrittenMovedArchivedAndDeleted(t *testing.T) {
	m := newMachine(t)
	m.write("a.jsonl", first, second)
	m.read()
	third, fourth := prompt("s", "3", "three"), prompt("s", "4", "four")
	m.write("a.jsonl", prompt("s", "2", "two, amended"), third)
	m.read()
	want := []string{"s: one", "s: two, amended", "s: three"}
	m.wantStored(want...)

	must(t, os.Rename(m.path("a.jsonl"), m.path("b.jsonl")))
	if report := m.read(); report.New != 0 {
		t.Errorf("moving a log made %d new trajectories", report.New)
	}
	m.wantStored(want...)

	must(t, os.Remove(m.path("b.jsonl")))
	m.write("archive/b.jsonl.zst", compressed(third+fourth))
	m.read()
	must(t, os.RemoveAll(m.path("archive")))
	m.read()
	m.wantStored(append(want, "s: four")...)
}

func TestBadFileHoldsUpNoOther(t *testing.T) {
	m := newMachine(t)
	m.write("cut.jsonl.zst", compressed(second)[:40])
	m.write("empty.jsonl")
	m.write("good.jsonl", first)
	m.write("notes.txt", "No log, and not worth a warning.\n")
	m.write("other.jsonl", `{"level":"info"}`+"\n")
	m.write("node_modules/x.jsonl", second)
	m.read(
		"cut.jsonl.zst: its compressed data is damaged or cut short: unexpected EOF",
		"empty.jsonl: the file is empty",
		"other.jsonl: no adapter recognises its format; `knack adapter list` shows the adapters")
	m.wantStored("s: one")
}

func TestUnreadableFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links and modes")
	}
	m := newMachine(t)
	m.write("good.jsonl", first)
	must(t, os.Symlink("gone", m.path("link.jsonl")))
	warnings := []string{"link.jsonl: cannot be read: no such file or directory"}
	if os.Getuid() != 0 {
		must(t, os.WriteFile(m.path("locked.jsonl"), []byte(second), 0))
		warnings = append(warnings, "locked.jsonl: cannot be read: permission denied")
	}
	m.read(warnings...)
	m.wantStored("s: one")
}

func TestHomesAndOverrides(t *testing.T) {
	m := newMachine(t)
	m.write(".claude/projects/p/a.jsonl", first)
	m.write(".claude/projects/p/new.jsonl")
	m.write("elsewhere/projects/p/b.jsonl", second)
	m.readFound(m.InHomes(place.Env{Home: m.dir}))
	m.wantStored("s: one")

	m.Store = newMachine(t).Store
	override := map[string]string{"CLAUDE_CONFIG_DIR": m.path("elsewhere")}
	m.readFound(m.InHomes(place.Env{Home: m.dir, Getenv: func(name string) string { return override[name] }}))
	m.wantStored("s: two")
}

func TestGlobSelectsFoldersThatAreLogs(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"a/steps/1.json", "b/steps/1.json", "c/notes.json", "stray.json"} {
		m.write("runs/"+name, "{}")
	}
	agent := &plugins.Adapter{Manifest: adapter.Manifest{Name: "any", Formats: []adapter.Format{{
		Framing: adapter.Folder, Files: []string{"steps/*.json"},
		Locations: []adapter.Location{{Path: adapter.Path{"~/runs"}, Glob: "*"}},
	}}}}
	found := ingest.New([]*plugins.Adapter{agent}, &redact.Redactor{}).InHomes(place.Env{Home: m.dir})
	if logs := found.Logs; len(logs) != 2 || logs[0].Path != m.path("runs/a") || logs[1].Path != m.path("runs/b") || len(found.Skipped) > 0 {
		t.Errorf("found %+v, want runs/a and runs/b", found)
	}
}

func TestIgnoredProjectLeavesNoText(t *testing.T) {
	m := newMachine(t)
	m.Ignore = func(h domain.Header) bool { return h.Cwd == "/work/private" }
	m.write("a.jsonl", first)
	m.write("b.jsonl", prompt("private", "1", "confidential"), call("private", "2", "confidential"))
	m.read()
	m.wantStored("s: one")
	if all := m.everything(); strings.Contains(all, "confidential") {
		t.Errorf("the store holds %s", all)
	}
}

func TestLiveDatabase(t *testing.T) {
	m := newMachine(t)
	db, err := sql.Open("sqlite", m.path("opencode.db"))
	must(t, err)
	defer db.Close()
	part := func(state string) string {
		return `'{"type":"tool","tool":"bash","callID":"c","state":{"input":{"command":"make"},"time":{"start":2},` + state + `}}'`
	}
	_, err = db.Exec(`PRAGMA journal_mode = WAL;
		CREATE TABLE session (id, directory, time_created, time_updated);
		CREATE TABLE message (id, session_id, time_updated, data);
		CREATE TABLE part (id, message_id, session_id, time_updated, data);
		INSERT INTO session VALUES ('ses', '/work', 1, 1);
		INSERT INTO message VALUES ('msg', 'ses', 1, '{"role":"assistant","time":{"created":2}}');
		INSERT INTO part VALUES ('prt', 'msg', 'ses', 1, ` + part(`"status":"running"`) + `)`)
	must(t, err)
	m.read()
	_, err = db.Exec(`UPDATE part SET time_updated = 2, data = ` + part(`"status":"completed","metadata":{"exit":2}`))
	must(t, err)
	m.read()
	m.wantStored("ses: make is failed")
}

func TestStuckAdapterIsGivenUpOn(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // one worker, so that the order is known
	cache := t.TempDir()
	var unruly *plugins.Adapter
	for _, limit := range []time.Duration{time.Hour, 20 * time.Millisecond} { // the first load describes it
		host, err := plugins.NewHost(t.Context(), cache, plugins.Limits{Time: limit})
		must(t, err)
		defer func() { must(t, host.Close(t.Context())) }()
		unruly, err = host.Load(t.Context(), guests.Unruly(t))
		must(t, err)
	}
	m := newMachine(t)
	m.Ingester = ingest.New(append([]*plugins.Adapter{unruly}, builtins...), &redact.Redactor{})
	for i := range 4 {
		m.write(fmt.Sprint(i, ".jsonl"), `{"unruly":"spin"}`+"\n")
	}
	m.write("good.jsonl", first)
	const stopped = ".jsonl: adapter unruly was stopped: it ran past its time limit"
	m.read("0"+stopped, "1"+stopped, "2"+stopped, "3.jsonl: adapter unruly keeps running past its time limit, so this was put off")
	m.wantStored("s: one")
}
