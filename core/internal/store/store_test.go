package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/kv"
	"github.com/knack/knack/sdk/adapter"
)

var record = flag.Bool("record", false, "write the sample store of the current format")

var (
	ref    = domain.Ref{Agent: "agent", ID: "run"}
	header = domain.Header{Ref: ref, Cwd: "/work/shop", Started: time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)}
	source = Source{
		Adapter: "agent", Version: "1", Format: "log", Stamp: "1:2:3", Position: domain.Position{Offset: 2, Line: 1, Digest: "d"},
		Cursor: adapter.Cursor{State: map[string]string{"k": "v"}, Open: []adapter.Event{{Type: adapter.CommandEvent, ID: "9", Command: `say \"<é>\"`}}},
	}
	sample = []domain.Event{
		{Type: adapter.PromptEvent, ID: "1", Time: header.Started, Text: "Fix \"it\"\n\u2028\x00"},
		{Type: adapter.CommandEvent, ID: "2", Command: "make", Output: "no rule", Exit: new(2), Status: adapter.Failed, By: adapter.ByAgent, Duration: time.Second},
		{Type: adapter.OfferedEvent, ID: "3", Names: []string{"a", "b"}},
	}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// want checks a result that comes with an error, as in want(t, 3)(count()).
func want[T any](t *testing.T, wanted T, opts ...cmp.Option) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		must(t, err)
		if diff := cmp.Diff(wanted, got, opts...); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func reply(id, text string) domain.Event {
	return domain.Event{Type: adapter.ReplyEvent, ID: id, Text: text}
}

func keys(s *Store, prefix string) (all []string, err error) {
	err = s.db.Scan(prefix, func(key string, _ []byte) error {
		all = append(all, key)
		return nil
	})
	return all, err
}

func writeSample(t *testing.T, dir string) {
	s := open(t, dir)
	want(t, true)(s.Append(header, sample[:1]))
	want(t, false)(s.Append(domain.Header{Ref: ref}, sample[1:]))
	must(t, errors.Join(s.Sources.Put("/logs/a", source), s.Close()))
}

func checkSample(t *testing.T, s *Store) {
	want(t, []domain.Trajectory{{Header: header}})(s.Trajectories())
	want(t, sample)(s.Events(ref))
	want(t, []domain.Ref{ref})(s.Changed())
	want(t, map[string]Source{"/logs/a": source})(s.Sources.All())
}

func TestReopen(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, dir)
	checkSample(t, open(t, dir))
}

func TestEachFormatOpens(t *testing.T) {
	fixture := func(n int) string { return fmt.Sprint("../../../testdata/stores/", n) }
	if *record {
		must(t, os.RemoveAll(fixture(Format)))
		writeSample(t, fixture(Format))
		must(t, os.Remove(filepath.Join(fixture(Format), "DISCARD"))) // a megabyte of zeros, which Badger makes again
	}
	for n := 1; n <= Format; n++ {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(fixture(n))))
		checkSample(t, open(t, dir))
	}
}

// A field that is renamed or dropped would lose, in silence, what an earlier release stored in it.
func TestEachTruthOfARealHomeDecodes(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../../../testdata/formats/1/store")))
	s := open(t, dir)
	addedSince := map[string]bool{s.revoked().prefix: true, s.RejectedEdits().prefix: true, s.SentRules().prefix: true, s.exportKey().prefix: true}
	for _, prefix := range []string{s.ForgottenEvents().prefix, s.ErasedLines().prefix, s.Unscrubbed().prefix, "groupings/"} {
		addedSince[prefix] = true
	}
	for _, table := range append(s.irreplaceable(), s.Sources, s.atoms, s.Uses, s.Ledger().replies) {
		found := false
		must(t, s.db.Scan(table.keyPrefix(), func(key string, value []byte) error {
			found = true
			decoder := json.NewDecoder(bytes.NewReader(value))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(table.blank()); err != nil {
				t.Errorf("%s: %v", key, err)
			}
			return nil
		}))
		if !found && !addedSince[table.keyPrefix()] {
			t.Errorf("the store has no record in %s", table.keyPrefix())
		}
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	must(t, errors.Join(Table[int]{s.db, "meta/"}.Put("format", Format+1), s.Close()))
	wanted := fmt.Sprintf("%s: it has format %d and this knack reads format %d", dir, Format+1, Format)
	for range 2 { // the first refusal must release the lock
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), wanted) {
			t.Errorf("got the error %v, want %q", err, wanted)
		}
	}
}

func TestScratchLeavesTheStoreAlone(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, dir)
	s := open(t, dir)
	scratch := s.Scratch()
	checkSample(t, scratch)
	want(t, false)(scratch.Append(header, []domain.Event{reply("2", "replaced")}))
	want(t, []domain.Event{sample[0], reply("2", "replaced"), sample[2]})(scratch.Events(ref))
	must(t, errors.Join(scratch.Forget(ref), scratch.Sources.Delete("/logs/a"), scratch.Sources.Put("/logs/b", source)))
	want(t, []domain.Trajectory{})(scratch.Trajectories())
	want(t, map[string]Source{"/logs/b": source})(scratch.Sources.All())
	must(t, scratch.Close())
	checkSample(t, s)
}

func TestCompact(t *testing.T) {
	for name, test := range map[string]struct{ appends, ids, chunks int }{
		"little replaced": {3, 2, 3},
		"much replaced":   {6, 2, 1},
		"many chunks":     {300, 300, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir())
			events := make([]domain.Event, test.ids)
			for i := range test.appends {
				events[i%test.ids] = reply(fmt.Sprint(i%test.ids), fmt.Sprint(i))
				want(t, i == 0)(s.Append(header, []domain.Event{events[i%test.ids]}))
			}
			want(t, events)(s.Compact(ref))
			chunks, err := keys(s, "events/")
			want(t, test.chunks)(len(chunks), err)
			want(t, false)(s.Append(header, []domain.Event{reply("later", "")}))
			want(t, append(events, reply("later", "")))(s.Events(ref))
		})
	}
}

func TestSettleAndForget(t *testing.T) {
	s := open(t, t.TempDir())
	longer := domain.Ref{Agent: ref.Agent, ID: ref.ID + "2"}
	want(t, true)(s.Append(domain.Header{Ref: longer}, sample[:1]))
	must(t, s.Assign(longer, domain.Standing{Project: "other"}))
	before, err := keys(s, "")
	must(t, err)

	want(t, true)(s.Append(header, sample))
	must(t, errors.Join(s.PutAtoms(ref, []domain.Atom{{}}), s.Assign(ref, domain.Standing{Project: "shop"})))
	_, split, err := s.Atoms(ref)
	want(t, false)(split, err)
	want(t, []domain.Ref(nil))(s.Changed())
	want(t, sample)(s.Events(ref))

	must(t, errors.Join(s.Unmined.Delete("shop"), s.PutAtoms(ref, nil), s.PutTraces(ref, domain.Traces{}), s.Forget(ref)))
	want(t, map[string]struct{}{"": {}, "other": {}, "shop": {}})(s.Unmined.All())
	must(t, s.Unmined.Delete("shop"))
	want(t, before)(keys(s, ""))
}

func TestDamageIsNamed(t *testing.T) {
	s := InMemory()
	must(t, s.db.Write(kv.Change{Key: chunkKey(ref, 0), Value: []byte("not zstd")}, kv.Change{Key: "source//logs/a", Value: []byte("{")}))
	if _, err := s.Events(ref); err == nil || !strings.Contains(err.Error(), "agent/run") {
		t.Errorf("got the error %v", err)
	}
	if _, err := s.Sources.All(); err == nil || !strings.Contains(err.Error(), "/logs/a is damaged") {
		t.Errorf("got the error %v", err)
	}
}
