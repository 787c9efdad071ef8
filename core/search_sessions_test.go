package core_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/leaktest"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/client"
)

func sessionsWith(t *testing.T, hub *core.Hub, query string) []client.TrajectoryHit {
	t.Helper()
	found, err := hub.Search().SearchTrajectories(t.Context(), client.SearchRequest{Query: query})
	must(t, err)
	return found.Results
}

func TestSearchTellsWhatCuredAFailure(t *testing.T) {
	// Each case gives the end of its session, and what was edited, what was run first and what passed.
	cases := map[string][2]string{
		"variable": {"$ RATES=a.json ./build.sh\nOK", "||RATES=a.json ./build.sh"},
		"install":  {"$ npm install\nadded 3 packages\n$ ./build.sh\nOK", "|npm install|./build.sh"},
		"edit":     {"@edit tax.py\n+rate = 1\n$ ./build.sh\nOK", "tax.py||./build.sh"},
		"detour":   {"! ./build.sh --quick\nerror: unknown option --quick here\n$ ./build.sh --fast\nOK", "||./build.sh --fast"},
		"stuck":    {"! ./build.sh\nerror: the stuck module is missing\n$ git status\nclean", "||"},
		"steps":    {"$ npm ci\nadded 3 packages\n$ ls\nsrc\n$ sed -i s/a/b/ conf.json\n$ ./build.sh\nOK", "|npm ci;sed -i s/a/b/ conf.json|./build.sh"},
		"left":     {"$ ls\nsrc", "||"},
	}
	home := tempDir(t)
	for name, c := range cases {
		say(t, home, name, 1, "> Build it.\n! ./build.sh\nerror: the "+name+" module is missing\n"+c[0])
	}
	say(t, home, "piped", 1, "> Test it.\n$ go test ./... | tail\n--- FAIL: TestPiped (0.00s)\nFAIL\n@edit tax.go\n+x\n$ go test ./...\nok  \tshop\t0.1s")
	hub := openHubIn(t, home, pgtest.URLIfNamed(t))
	learnAll(t, hub)
	for name, c := range cases {
		hit := sessionsWith(t, hub, "error: the "+name+" module is missing")[0]
		got := strings.ReplaceAll(strings.Join(hit.Edited, " "), filepath.Join(home, "shop")+"/", "") + "|" + strings.Join(hit.RanFirst, ";") + "|" + hit.Fix
		if hit.ID != name || hit.FailedCommand != "./build.sh" || got != c[1] || (hit.FixEvent == "") != (hit.Fix == "") {
			t.Errorf("%s gave %q in %+v", name, got, hit)
		}
	}
	if hit := sessionsWith(t, hub, "--- FAIL: TestPiped (3.25s)")[0]; hit.Fix != "go test ./..." {
		t.Errorf("a failure that a pipe hid gave %+v", hit)
	}
}

func TestSearchCoversEachKindOfEventButKnacksOwn(t *testing.T) {
	home := tempDir(t)
	say(t, home, "all", 1, "> A walrus.\n< A heron.\n$ ./otter.sh\n"+strings.Repeat("line\n", 200)+"a badger\n@edit src/lynx.go\n+a marten\n"+
		"@read notes.txt\na stoat\n$ knack search traj ferret\na weasel\n< Done.")
	hub := openHubIn(t, home, pgtest.URLIfNamed(t))
	learnAll(t, hub)
	for word := range strings.FieldsSeq("walrus heron otter badger lynx marten stoat") {
		hits := sessionsWith(t, hub, word)
		if len(hits) != 1 || !strings.Contains(hits[0].Match, word) {
			t.Fatalf("%s found %+v", word, hits)
		}
		timeline, err := hub.Queries().Timeline(t.Context(), client.TimelineRequest{ID: "all", Event: hits[0].Event})
		must(t, err)
		if e := timeline.Events[timeline.Found]; !strings.Contains(e.Text.String()+e.Command.String()+e.Output.String()+e.Path+e.Diff.String(), word) {
			t.Errorf("%s opens at %+v", word, e)
		}
	}
	if hits := sessionsWith(t, hub, "ferret weasel"); len(hits) > 0 {
		t.Errorf("an earlier search was found: %+v", hits)
	}
}

// The index keeps each word after the letters that it shares with the word before, so this one starts as no other does.
const indexedWord, indexedPart = "жquillfeather", "quillfeather"

func TestErasedTextLeavesTheIndexAtOnce(t *testing.T) {
	for name, erase := range map[string]func(*testing.T, *core.Hub, string) *core.Hub{
		"forgotten": func(t *testing.T, hub *core.Hub, _ string) *core.Hub {
			forgetSession(t, hub, "private")
			return hub
		},
		"ignored": func(t *testing.T, hub *core.Hub, home string) *core.Hub {
			_, err := hub.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: filepath.Join(home, "vault")})
			must(t, err)
			return hub
		},
		"masked": func(t *testing.T, hub *core.Hub, home string) *core.Hub { return withMasks(t, hub, home, indexedWord) },
	} {
		t.Run(name, func(t *testing.T) {
			home := tempDir(t)
			private := logtest.Session{ID: "private", Cwd: filepath.Join(home, "vault"), Script: "> Look around.\n$ ./list.sh\n" + indexedWord}
			must(t, private.WriteClaudeCode(filepath.Join(home, ".claude")))
			say(t, home, "other", 2, "> Count the "+strings.Repeat("red and the green ", 50)+"apples.")
			hub := openHub(t, home)
			learnAll(t, hub)
			if len(sessionsWith(t, hub, indexedWord)) != 1 || len(leaktest.Dir(t, filepath.Join(home, ".knack", "index"), indexedPart)) == 0 {
				t.Fatal("the word was never in the index")
			}
			hub = erase(t, hub, home)
			for range 2 { // before the next search, and after it
				if found := leaktest.Dir(t, filepath.Join(home, ".knack"), indexedPart); len(found) > 0 && !onlyInSettings(found) {
					t.Fatalf("the word is in %v", found)
				}
				if len(sessionsWith(t, hub, indexedWord)) > 0 || len(sessionsWith(t, hub, "apples")) != 1 {
					t.Fatal("the erased word is found, or the other is not")
				}
			}
		})
	}
}

// onlyInSettings reports whether the word is nowhere but in the pattern that masks it.
func onlyInSettings(found leaktest.Found) bool {
	for _, place := range found[indexedPart] {
		if !strings.Contains(place, "config") {
			return false
		}
	}
	return true
}

func TestIndexIsOnlyACache(t *testing.T) {
	home := tempDir(t)
	index := filepath.Join(home, ".knack", "index")
	say(t, home, "early", 1, "> Count the apples.")
	hub := openHub(t, home)
	learnAll(t, hub)
	if _, err := os.Stat(index); err == nil {
		t.Error("learn built the index, which the first search should")
	}
	sessionsWith(t, hub, "apples")
	backup := backUp(t, hub)
	if found := leaktest.Dir(t, filepath.Dir(backup), "part_terms", "apples"); len(found["part_terms"]) > 0 || len(found["apples"]) == 0 {
		t.Errorf("the backup has %v", found)
	}

	say(t, home, "late", 2, "> Count the "+indexedWord+".")
	sealed, err := os.ReadFile(filepath.Join(index, "seal.json"))
	must(t, err)
	_, err = hub.Learn(t.Context(), client.LearnRequest{DryRun: true}, nil)
	must(t, err)
	_, err = hub.Maintenance().Forget(t.Context(), client.ForgetRequest{Trajectory: "early", DryRun: true})
	must(t, err)
	if now, _ := os.ReadFile(filepath.Join(index, "seal.json")); string(now) != string(sealed) {
		t.Error("a dry run changed the index")
	}

	learnAll(t, hub)
	if len(sessionsWith(t, hub, indexedWord)) != 1 {
		t.Fatal("the new session is not found")
	}
	hub = restoreOver(t, hub, home, backup)
	if _, err := os.Stat(index); err == nil || len(sessionsWith(t, hub, indexedWord)) > 0 || len(sessionsWith(t, hub, "apples")) != 1 {
		t.Error("the index outlived the store that it was made from")
	}
}

func TestDaemonKeepsTheIndexUpToDate(t *testing.T) {
	home := tempDir(t)
	_, passes := startWatching(t, home, "ingest: {settle_seconds: 0}\n")
	say(t, home, "new", 1, "> Count the "+indexedWord+".")
	// The index is updated after a pass has been logged, so only a later pass shows that it was.
	for i := 0; ; i++ {
		passes.until(t, func() bool { return true })
		if data, _ := os.ReadFile(filepath.Join(home, ".knack", "index", "sessions.db")); strings.Contains(string(data), indexedPart) {
			return
		} else if i == 5 {
			t.Fatal("the session is not in the index")
		}
		say(t, home, "later"+strings.Repeat("r", i), 2, "> Count the apples.")
	}
}
