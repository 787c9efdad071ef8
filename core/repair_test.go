package core_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/internal/testcache"
	"github.com/knack/knack/sdk/client"
)

// rawStore reaches the records of a home that is not open.
type rawStore string

func (dir rawStore) read(t *testing.T) map[string]string {
	t.Helper()
	s, err := store.Open(string(dir))
	must(t, err)
	records := map[string]string{}
	must(t, errors.Join(s.Dump(func(piece []byte) error {
		for len(piece) > 0 {
			key, n := protowire.ConsumeString(piece)
			value, m := protowire.ConsumeString(piece[n:])
			records[key], piece = value, piece[n+m:]
		}
		return nil
	}), s.Close()))
	delete(records, "meta/generation") // it is random
	return records
}

func (dir rawStore) write(t *testing.T, records map[string]string) {
	t.Helper()
	var piece []byte
	for key, value := range records {
		piece = protowire.AppendString(protowire.AppendString(piece, key), value)
	}
	loader, err := store.NewLoader(string(dir))
	must(t, err)
	must(t, errors.Join(loader.Add(piece), loader.Close()))
}

func TestDamagedEvents(t *testing.T) {
	home := tempDir(t)
	raw, logs := rawStore(filepath.Join(home, ".knack", "store")), filepath.Join(home, "logs")
	must(t, os.CopyFS(logs, os.DirFS("../testdata/logs/claude-code/.claude")))
	withHub := func(use func(*core.Hub)) {
		hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return map[string]string{"HOME": home, "USERPROFILE": home}[name] }})
		must(t, err)
		defer func() { must(t, hub.Close()) }()
		use(hub)
	}
	earlier := client.BackupRequest{Path: filepath.Join(home, "earlier.tar.zst")}
	var want client.TrajectoryContent
	var victim client.Trajectory
	withHub(func(hub *core.Hub) {
		_, err := hub.Learn(t.Context(), client.LearnRequest{Paths: []string{logs}, NoInstall: true}, nil)
		must(t, err)
		all, err := hub.Queries().Trajectories(t.Context())
		must(t, err)
		victim = slices.MaxFunc(all, func(a, b client.Trajectory) int { return a.Commands - b.Commands })
		want, err = hub.Queries().Trajectory(t.Context(), victim.ID)
		must(t, err)
		_, err = hub.Maintenance().Backup(t.Context(), earlier)
		must(t, err)
	})
	damage := func() {
		key := victim.Agent + "/" + victim.ID
		records := map[string]string{"pending/trajectory/" + key: fmt.Sprintf(`{"agent":%q,"id":%q}`, victim.Agent, victim.ID)} // as if its log had grown
		for name, chunk := range raw.read(t) {
			if strings.HasPrefix(name, "events/"+key+"\x00") {
				records[name] = chunk[:len(chunk)/2] + "damage" + chunk[len(chunk)/2+6:]
			}
		}
		raw.write(t, records)
	}
	repair := func(hub *core.Hub, want string) {
		done, err := hub.Maintenance().Repair(t.Context())
		if must(t, err); len(done.Faults)+len(done.Skipped) > 0 || len(done.Mended) == 0 || !strings.Contains(done.Mended[0].Reason, want) {
			t.Errorf("the repair gave %+v, want %q mended", done, want)
		}
	}

	damage()
	withHub(func(hub *core.Hub) {
		learnt, err := hub.Learn(t.Context(), client.LearnRequest{NoInstall: true}, nil)
		if must(t, err); len(learnt.Skipped) != 1 || !strings.Contains(learnt.Skipped[0].Reason, "check --repair") {
			t.Errorf("learning warned of %v", learnt.Skipped)
		}
		if _, err := hub.Maintenance().Backup(t.Context(), earlier); !errors.Is(err, core.ErrInvalid) {
			t.Errorf("replacing a backup gave the error %v", err)
		}
		if made, err := hub.Maintenance().Backup(t.Context(), client.BackupRequest{Path: filepath.Join(home, "new.tar.zst")}); err != nil || len(made.Faults) != 1 {
			t.Errorf("a new backup gave %+v, %v", made, err)
		}
		repair(hub, "read again from its logs")
		got, err := hub.Queries().Trajectory(t.Context(), victim.ID)
		if must(t, err); !cmp.Equal(want, got) {
			t.Errorf("after the repair (-want +got):\n%s", cmp.Diff(want, got))
		}
	})

	damage()
	must(t, os.RemoveAll(logs))
	withHub(func(hub *core.Hub) { repair(hub, "only `knack restore`") })
}

func TestRepairRebuildsTheStore(t *testing.T) {
	home := tempDir(t)
	raw, cache := rawStore(filepath.Join(home, ".knack", "store")), filepath.Join(home, ".knack", "cache")
	logs, err := filepath.Abs("../testdata/logs/claude-code/.claude")
	must(t, err)
	withHub := func(use func(*core.Hub)) {
		hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return map[string]string{"HOME": home, "USERPROFILE": home}[name] }})
		must(t, err)
		defer func() { must(t, hub.Close()) }()
		use(hub)
	}
	must(t, testcache.Share(filepath.Dir(cache)))
	withHub(func(hub *core.Hub) {
		_, err := hub.Learn(t.Context(), client.LearnRequest{Paths: []string{logs}, NoInstall: true}, nil)
		must(t, err)
		_, err = hub.Search().Reindex(t.Context(), client.ReindexRequest{})
		must(t, err)
	})
	must(t, os.RemoveAll(cache)) // a repair would empty it for the other tests

	// One trajectory gets atoms, a score and vectors that only a model could have given.
	sound := raw.read(t)
	keys := slices.Sorted(maps.Keys(sound))
	var paid domain.Trajectory
	must(t, json.Unmarshal([]byte(sound[keys[slices.IndexFunc(keys, func(key string) bool { return strings.HasPrefix(key, "trajectory/") })]]), &paid))
	var atoms []domain.Atom
	must(t, json.Unmarshal([]byte(sound["atoms/"+paid.Key()]), &atoms))
	events := atoms[len(atoms)-1].To
	bought := map[string]string{
		"atoms/" + paid.Key():   fmt.Sprintf(`[{"id":"a","from":0,"to":1},{"id":"b","from":1,"to":%d}]`, events),
		"notes/" + paid.Project: fmt.Sprintf(`{"asked":{"split/%s":%d}}`, paid.ID, events),
		"uses/" + paid.Key():    `[{"skill":"gone","score":7,"modelled":true}]`,
		"vectors/" + paid.Key(): `{"space":{"embedder":"e","size":1},"by_content":{"d":"AAAAAA=="}}`,
		"model/reply/question":  `"an answer"`,
	}
	raw.write(t, bought)
	repair := func() (mended []client.Problem) {
		withHub(func(hub *core.Hub) {
			done, err := hub.Maintenance().Repair(t.Context())
			if must(t, err); len(done.Faults)+len(done.Skipped)+len(done.Skills) > 0 {
				t.Errorf("the repair gave %+v", done)
			}
			mended = done.Mended
		})
		return mended
	}
	if mended := repair(); len(mended) > 0 {
		t.Errorf("a sound store had %v mended", mended)
	}
	sound = raw.read(t)
	maps.Copy(sound, bought)

	derived := []string{"traces/", "project/", "atoms/", "observed/", "digest/", "mined/", "recurring/", "survey/"}
	for _, garbage := range []string{"\x00{", "null"} { // the second still decodes
		damage := map[string]string{}
		for _, table := range derived {
			before := len(damage)
			for key := range sound {
				if strings.HasPrefix(key, table) && bought[key] == "" {
					damage[key] = garbage
				}
			}
			if len(damage) == before {
				t.Fatalf("there is nothing in %s to damage", table)
			}
		}
		raw.write(t, damage)
		visible := 0
		if !json.Valid([]byte(garbage)) {
			visible = len(damage)
			withHub(func(hub *core.Hub) {
				if check, err := hub.Maintenance().Check(t.Context()); err != nil || len(check.Faults) != visible {
					t.Errorf("the check of %d damaged records gave %v, %v", visible, check, err)
				}
			})
		}
		if mended := repair(); len(mended) != visible {
			t.Errorf("of %d damaged records, these were mended: %v", visible, mended)
		}
		if diff := cmp.Diff(sound, raw.read(t)); diff != "" {
			t.Errorf("after %q (-sound +repaired):\n%s", garbage, diff)
		}
	}

	raw.write(t, map[string]string{"token/ada": "{"})
	withHub(func(hub *core.Hub) {
		if done, err := hub.Maintenance().Repair(t.Context()); err != nil || len(done.Faults) != 1 || !strings.Contains(done.Faults[0].Reason, "knack restore") {
			t.Errorf("a damaged truth gave %v, %v", done.Faults, err)
		}
	})
}
