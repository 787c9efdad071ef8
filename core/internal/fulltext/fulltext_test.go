package fulltext_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/sdk/adapter"
)

// history is a source whose sessions a test writes.
type history struct {
	sessions map[string]fulltext.Session
	broken   map[string]error
	// onRead is called for each session that is read for indexing.
	onRead func()
	// listed counts the calls of Stamps.
	listed atomic.Int64
}

func newHistory() *history {
	return &history{sessions: map[string]fulltext.Session{}, broken: map[string]error{}, onRead: func() {}}
}

func (h *history) Generation() string { return fmt.Sprint(xxhash.Sum64String(fmt.Sprint(h.sessions))) }

func (h *history) Stamps() (map[string]uint64, error) {
	h.listed.Add(1)
	stamps := map[string]uint64{}
	for key, s := range h.sessions {
		stamps[key] = xxhash.Sum64String(fmt.Sprint(key, s))
	}
	return stamps, nil
}

func (h *history) Session(key string) (fulltext.Session, error) {
	h.onRead()
	return h.sessions[key], h.broken[key]
}

func (h *history) Events(key string) ([]domain.Event, error) {
	return h.sessions[key].Events, h.broken[key]
}

var firstDay = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// add appends steps on a day to the session "agent/name". A step is a prompt (">"), which starts an atom, a reply ("<"),
// or the output of a command that passed ("$") or failed ("!"). A failure is cured by a command that passes right after it.
func (h *history) add(key string, day int, steps ...string) {
	s := h.sessions[key]
	s.Ref, s.Project, s.Events, s.Atoms = domain.RefOf(key), "shop", slices.Clone(s.Events), slices.Clone(s.Atoms)
	if s.Failures = maps.Clone(s.Failures); s.Failures == nil {
		s.Failures = map[string]domain.Cure{}
	}
	for i, step := range steps {
		n := len(s.Events)
		e := domain.Event{Type: adapter.CommandEvent, ID: fmt.Sprint("e", n), Time: firstDay.AddDate(0, 0, day), Command: "run", Output: step[1:]}
		switch step[0] {
		case '>', '<':
			e.Type, e.Text, e.Command, e.Output = map[byte]adapter.EventType{'>': adapter.PromptEvent, '<': adapter.ReplyEvent}[step[0]], step[1:], "", ""
		case '!':
			if s.Failures[e.ID] = (domain.Cure{}); i+1 < len(steps) && steps[i+1][0] == '$' {
				s.Failures[e.ID] = domain.Cure{Passed: fmt.Sprint("e", n+1)}
			}
		}
		if step[0] == '>' || n == 0 {
			s.Atoms = append(s.Atoms, domain.Atom{From: n})
		}
		s.Events, s.Atoms[len(s.Atoms)-1].To = append(s.Events, e), n+1
	}
	h.sessions[key] = s
}

// searchable is an index of either kind.
type searchable interface {
	search(context.Context, fulltext.Query) ([]fulltext.Hit, fulltext.Status, error)
}

// index returns a new index in a file, or in a database for the tests that [TestPostgres] runs.
func (h *history) index(t *testing.T) searchable {
	if url := pgtest.URLIfNamed(t); url != "" {
		return h.inTenant(t, url, "default")
	}
	return h.inFile(t)
}

type inFile struct {
	*fulltext.Index
	dir string
}

func (h *history) inFile(t *testing.T) inFile {
	return h.inFolder(filepath.Join(t.TempDir(), "an #odd name%20"))
}

func (h *history) inFolder(dir string) inFile { return inFile{fulltext.New(dir, h), dir} }

func (x inFile) search(ctx context.Context, q fulltext.Query) ([]fulltext.Hit, fulltext.Status, error) {
	return x.Search(ctx, q, nil)
}

func (x inFile) path() string     { return filepath.Join(x.dir, "sessions.db") }
func (x inFile) sealPath() string { return filepath.Join(x.dir, "seal.json") }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, x searchable, text string, filter fulltext.Filter) []fulltext.Hit {
	t.Helper()
	hits, _, err := x.search(t.Context(), fulltext.Query{Text: text, Limit: 10, Filter: filter})
	must(t, err)
	return hits
}

func namesOf(hits []fulltext.Hit) string {
	var names []string
	for _, h := range hits {
		names = append(names, domain.RefOf(h.Session).ID)
	}
	return strings.Join(names, " ")
}

func TestBetterMatchesOfALineWin(t *testing.T) {
	const line = "src/tax.go:12:3: error: cannot load the rate table"
	h := newHistory()
	h.add("a/words", 9, ">Load the table of tax rates, and cannot it error? Rate table, tax, load, src, go.")
	h.add("a/shape", 8, "<It said lib/vat.c:7: error: cannot load the rate table, twice.")
	h.add("a/other-path", 7, `!C:\work\lib\vat.go:981:14: error: cannot load the rate table`, "$ok")
	h.add("a/terms", 6, "<src tax go 12 3 errors cannot load rate tables")
	h.add("a/quoted", 5, ">Why does it say "+line+"?")
	h.add("a/passed", 4, "$"+line)
	h.add("a/uncured", 3, "!"+line)
	h.add("a/cured", 2, "!"+strings.Repeat("compiling\n", 900)+"  \x1b[31m"+line+"\x1b[0m\nexit", "$ok")
	h.add("a/unrelated", 1, ">Paint the shed.")
	hits := find(t, h.index(t), line, fulltext.Filter{})
	if got, want := namesOf(hits), "cured uncured passed quoted terms other-path shape words"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if first := hits[0]; first.Match != line || first.Event != "e0" || first.Failure.Passed.ID != "e1" || !first.Time.Equal(firstDay.AddDate(0, 0, 2)) {
		t.Errorf("the first hit is %+v", first)
	}
	if hits[0].Score > 1 || hits[1].Failure.Passed.ID != "" || hits[2].Failure != nil {
		t.Errorf("the hits are %+v", hits)
	}
}

func TestACommonErrorInAPasteDoesNotHideItsRareLine(t *testing.T) {
	const common = "error: the build failed"
	h := newHistory()
	h.add("a/wanted", 0, "!took lib/vat.c from the shelf of 7 old kettles\n"+common, "$ok")
	h.add("a/words", 1, "!old kettles of the shelf, from src tax go took 12\n"+common, "$ok")
	h.add("a/other", 2, "!"+common, "$ok")
	hits := find(t, h.index(t), "took src/tax.go from the shelf of 12 old kettles\n"+common, fulltext.Filter{})
	if got, want := namesOf(hits), "wanted words other"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALineThatWasPrintedBeatsOneThatWasTyped(t *testing.T) {
	const line = "error: cannot load table 12 of the rates"
	h := newHistory()
	h.add("a/printed", 0, "$"+line)
	h.add("a/typed", 1, ">Cannot load the table of rates: error 12.", "$done")
	h.sessions["a/typed"].Events[1].Command = "cat >notes <<EOF\n" + line + "\nEOF"
	h.add("a/both", 2, "!"+strings.ToUpper(line))
	h.sessions["a/both"].Events[0].Command = "\x1b[1mshout\x1b[0m <<EOF\n" + line + "\nEOF"
	x := h.index(t)
	for _, query := range []string{line, strings.Replace(line, "12", "7", 1)} {
		hits := find(t, x, query, fulltext.Filter{})
		if got, want := namesOf(hits), "both printed typed"; got != want || hits[0].Match != strings.ToUpper(line) {
			t.Errorf("%q found %+v, want %s", query, hits, want)
		}
	}
}

func TestMatchKeepsEmojiWholeAndHidesNothing(t *testing.T) {
	const warning, tick, coder, keycap, rainbow = "⚠\ufe0f", "✔\ufe0e", "👩🏽\u200d💻", "1\ufe0f\u20e3", "🏳\ufe0f\u200d🌈"
	for printed, want := range map[string]string{
		warning: warning, tick: tick, coder: coder, keycap: keycap, rainbow: rainbow,
		"\x1b[33m" + warning + "\x1b[0m":            warning,
		"\x1b]0;" + warning + " title\a" + tick:     tick,
		warning + "\ufe0f\ufe0e\ufe01\U000e0100":    warning,
		warning + "\u202e\u200b\x00\xff\u200d":      warning,
		"🏴\U000e0072\U000e0075\U000e006e\U000e007f": "🏴",
		"a\ufe0f=\ufe0f\u200d=1\ufe0fb\u200dc":      "a==1bc",
	} {
		line := func(s string) string { return s + " error: the kettle is cold " + s }
		h := newHistory()
		h.add("a/one", 0, "!"+strings.Repeat(printed+"\n", 40)+line(printed)+"\nafter")
		x := h.index(t)
		for _, query := range []string{line(printed), line(strings.NewReplacer("\ufe0e", "", "\ufe0f", "", "\u200d", "").Replace(want))} {
			if hits := find(t, x, query, fulltext.Filter{}); len(hits) != 1 || hits[0].Match != line(want) || hits[0].Score < 0.9 {
				t.Errorf("%+q found %#v, want the match %+q", query, hits, line(want))
			}
		}
	}
}

func TestQueryIsOnlyText(t *testing.T) {
	h := newHistory()
	queries := map[string]string{
		`say "hello`: "", `cats AND NOT dogs`: "", `NEAR(pear plum, 2)`: "", `terms: ^start* + (end`: "", `{x y}: -minus`: "",
		`'; DROP TABLE parts; --`: "", "--- FAIL: TestTotal (0.01s)": "", "naïve Größe": "", strings.Repeat("c0ffee", 11): "",
		"数据库的迁移": "请修复数据库的迁移脚本", "データベース": "そのデータベースは壊れた",
		"\x1b[1;31mpanic:\x1b[0m boiler \x00burst": "panic: boiler burst", "^[[31mkettle^[[0m whistles": "kettle whistles",
		"make: entering\r\nlinker error: lost glove\r\nexit status 1": "linker error: lost glove",
		"owl hoots twice": "an owl\n  hoots twice",
	}
	for query, text := range queries {
		if text == "" {
			queries[query] = query
		}
		h.add("a/"+query, 0, "$before\n"+queries[query]+"\nafter")
	}
	for i := range 5 {
		h.add(fmt.Sprint("a/noise", i), 1, "!exit status 1")
	}
	x := h.index(t)
	for query, text := range queries {
		if hits := find(t, x, query, fulltext.Filter{}); len(hits) == 0 || hits[0].Session != "a/"+query || hits[0].Match != text {
			t.Errorf("%q found %+v", query, hits)
		}
	}
	h.onRead = func() { t.Error("a query made the index fail, and it is built again") }
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split(`"|'|*|^|(|)|:|-|+|,|{|}| OR | NEAR|the|error|/|\|1|.go| |é|́|库|ー|_`+"|\n|\xff|\x00|\x1b[", "|")
	for range 300 {
		var query strings.Builder
		for range 1 + random.IntN(12) {
			query.WriteString(pieces[random.IntN(len(pieces))])
		}
		find(t, x, query.String(), fulltext.Filter{})
	}
	find(t, x, strings.Repeat("error 7 in word after word ", 5000), fulltext.Filter{})
}

func TestFiltersApplyBeforeRanking(t *testing.T) {
	h := newHistory()
	for i := range 230 {
		h.add(fmt.Sprint("busy/", i), 5, ">The ledger is locked.")
	}
	h.add("rare/agent", 5, "<Some ledger.")
	h.add("busy/project", 5, "<Some ledger.")
	s := h.sessions["busy/project"]
	s.Project = "depot"
	h.sessions["busy/project"] = s
	h.add("busy/failure", 5, ">The ledger is locked.", "!no ledger", "!something else")
	h.add("busy/other-failure", 5, ">The ledger is locked.", "!something else")
	h.add("busy/long", 1, ">An early ledger.")
	h.add("busy/long", 5, "<The ledger is locked.")
	h.add("busy/long", 9, "<A late ledger.")
	x := h.index(t)
	day := func(n int) time.Time { return firstDay.AddDate(0, 0, n) }
	for filter, want := range map[fulltext.Filter]string{
		{Agent: "rare"}: "agent Some ledger.", {Project: "depot"}: "project Some ledger.", {Failures: true}: "failure no ledger",
		{Before: day(5)}: "long An early ledger.", {Since: day(9)}: "long A late ledger.",
		{Since: day(6), Before: day(9)}: "", {Agent: "rare", Project: "depot"}: "",
	} {
		hits := find(t, x, "ledger is locked", filter)
		got := namesOf(hits)
		if len(hits) > 0 {
			got += " " + hits[0].Match
		}
		if got != want {
			t.Errorf("%+v found %q, want %q", filter, got, want)
		}
	}
}

// talk adds a few steps of words that are drawn by chance.
func (h *history) talk(random *rand.Rand, key string) {
	words := strings.Fields("error ledger tax rate table lock load shed paint 12 src/a.go")
	var steps []string
	for range 1 + random.IntN(4) {
		step := []string{string("><$!"[random.IntN(4)])}
		for range 1 + random.IntN(6) {
			step = append(step, words[random.IntN(len(words))])
		}
		steps = append(steps, strings.Join(step, " "))
	}
	h.add(key, random.IntN(9), steps...)
}

func requireSameAnswers(t *testing.T, h *history, x searchable) {
	t.Helper()
	fresh := h.inFile(t)
	for _, query := range []string{"ledger", "tax rate", "error load table 7", "paint the shed lock"} {
		want := find(t, fresh, query, fulltext.Filter{})
		if diff := cmp.Diff(want, find(t, x, query, fulltext.Filter{})); diff != "" || len(want) == 0 {
			t.Fatalf("%q has %d hits in a fresh index, and differs: %s", query, len(want), diff)
		}
	}
}

func someHistory(random *rand.Rand) *history {
	h := newHistory()
	for i := range 60 {
		h.talk(random, fmt.Sprint("a/", i))
	}
	return h
}

func TestUpdatedIndexAnswersAsAFreshOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	h := someHistory(random)
	x := h.index(t)
	for round := range 12 {
		for range 10 {
			key := fmt.Sprint("a/", random.IntN(80))
			if random.IntN(4) == 0 {
				delete(h.sessions, key) // it is written anew
			}
			h.talk(random, key)
		}
		if round%5 == 4 {
			delete(h.sessions, fmt.Sprint("a/", round))
		}
		requireSameAnswers(t, h, x)
	}
}

func TestOnlyChangedSessionsAreRead(t *testing.T) {
	h := someHistory(rand.New(rand.NewPCG(5, 6)))
	x := h.inFile(t)
	find(t, x, "ledger", fulltext.Filter{})
	var read atomic.Int32
	h.onRead = func() { read.Add(1) }
	h.add("a/7", 1, "<A zebra.")
	x = h.inFolder(x.dir) // as in another process
	if got := namesOf(find(t, x, "zebra", fulltext.Filter{})) + namesOf(find(t, x, "zebra", fulltext.Filter{})); got != "77" || read.Load() != 1 {
		t.Errorf("found %q, after reading %d sessions", got, read.Load())
	}
	for _, path := range []string{x.path(), x.sealPath()} {
		if info, err := os.Stat(path); err != nil || (info.Mode().Perm() != 0o600 && runtime.GOOS != "windows") {
			t.Errorf("%s is %v, %v", path, info, err)
		}
	}
}

func TestDamagedIndexIsBuiltAgain(t *testing.T) {
	h := someHistory(rand.New(rand.NewPCG(7, 8)))
	rewrite := func(x inFile, change func([]byte) []byte) error {
		data, err := os.ReadFile(x.path())
		return errors.Join(err, os.WriteFile(x.path(), change(data), 0o600))
	}
	for name, damage := range map[string]func(inFile) error{
		"deleted":      func(x inFile) error { return os.Remove(x.path()) },
		"unsealed":     func(x inFile) error { return os.Remove(x.sealPath()) },
		"garbled seal": func(x inFile) error { return os.WriteFile(x.sealPath(), []byte("{"), 0o600) },
		"cut short":    func(x inFile) error { return rewrite(x, func(data []byte) []byte { return data[:len(data)/2] }) },
		"a word changed": func(x inFile) error {
			return rewrite(x, func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("edger"), []byte("edgex")) })
		},
		"zeroed with its time kept": func(x inFile) error {
			info, _ := os.Stat(x.path())
			return errors.Join(rewrite(x, func(data []byte) []byte { clear(data[4096:]); return data }), os.Chtimes(x.path(), time.Time{}, info.ModTime()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := h.inFile(t)
			find(t, x, "ledger", fulltext.Filter{})
			must(t, damage(x))
			requireSameAnswers(t, h, x)
		})
	}
}

func TestStoppedBuildKeepsItsWork(t *testing.T) {
	h := someHistory(rand.New(rand.NewPCG(9, 10)))
	x := h.inFile(t)
	ctx, stop := context.WithCancel(t.Context())
	var read atomic.Int32
	h.onRead = func() { read.Add(1); stop() }
	if _, _, err := x.search(ctx, fulltext.Query{Text: "ledger", Limit: 1}); !errors.Is(err, context.Canceled) || int(read.Load()) == len(h.sessions) {
		t.Fatalf("got %v after %d sessions", err, read.Load())
	}
	if find(t, x, "ledger", fulltext.Filter{}); int(read.Load()) != len(h.sessions) {
		t.Errorf("%d sessions took %d reads", len(h.sessions), read.Load())
	}
	requireSameAnswers(t, h, x)
}

func TestUnreadableSessionIsReportedAndTriedAgain(t *testing.T) {
	h := newHistory()
	h.add("a/sound", 1, ">A ledger.")
	h.add("a/broken", 2, ">A ledger.")
	x, why := h.index(t), errors.New("it is damaged")
	for _, broken := range []error{why, why, nil, why} {
		h.broken["a/broken"] = broken
		hits, status, err := x.search(t.Context(), fulltext.Query{Text: "ledger", Limit: 5})
		if must(t, err); !errors.Is(status.Unread["a/broken"], broken) || (len(hits) == 2) != (broken == nil) {
			t.Errorf("with %v, got %s and %v", broken, namesOf(hits), status.Unread)
		}
	}
}

func TestMatchIsCutFromALongLine(t *testing.T) {
	h := newHistory()
	h.add("a/prose", 0, "<"+strings.Repeat("héllo wörld ", 200)+"the ledger is locked "+strings.Repeat("héllo wörld ", 200))
	h.add("a/chinese", 0, "<"+strings.Repeat("你好世界", 200)+"账本锁定"+strings.Repeat("你好世界", 200))
	x := h.index(t)
	for _, query := range []string{"ledger is locked", "账本锁定"} {
		match := find(t, x, query, fulltext.Filter{})[0].Match
		if !strings.Contains(match, query) || len(match) > 400 || strings.Count(match, "…") != 2 || strings.ToValidUTF8(match, "") != match {
			t.Errorf("%q matched %q", query, match)
		}
	}
}

func TestASearchListsTheSessionsOnlyAfterAChange(t *testing.T) {
	h := newHistory()
	h.add("a/one", 0, ">paint the shed")
	x := h.inFile(t)
	find(t, x, "shed", fulltext.Filter{})
	if got := namesOf(find(t, h.inFolder(x.dir), "shed", fulltext.Filter{})); got != "one" || h.listed.Load() != 1 {
		t.Errorf("found %q after %d listings", got, h.listed.Load())
	}
	h.add("a/two", 1, ">paint the shed")
	if got := namesOf(find(t, x, "shed", fulltext.Filter{})); got != "two one" {
		t.Errorf("after a change, found %q", got)
	}
}

func TestOnlyAHitThatHoldsTheTextHasACure(t *testing.T) {
	h := newHistory()
	for i := range 20 {
		h.add(fmt.Sprint("a/other", i), 0, ">build", "!Error: the disk is full\nfailed, exit 1", "$ok")
	}
	h.add("a/port", 0, ">serve", "!Error: listen EADDRINUSE: address already in use :3000\nfailed, exit 1", "$ok")
	x := h.index(t)
	for query, holds := range map[string]bool{
		"Error: listen EADDRINUSE: address already in use :8080":                    true,
		"starting the blog\nError: listen EADDRINUSE: address already in use :3000": true,
		"EADDRINUSE":         true,
		"address EADDRINUSE": true,
		"Error: segfault in libfoo does not compute":                 false,
		"Error: segfault in libfoo does not compute\nfailed, exit 1": false,
		"cannot listen to the radio":                                 false,
	} {
		if hit := find(t, x, query, fulltext.Filter{})[0]; hit.Loose == holds || (hit.Failure != nil) != holds {
			t.Errorf("%q gave %+v", query, hit)
		}
	}
}

func TestAPhraseIsFoundAnywhereInALongEvent(t *testing.T) {
	var distinct strings.Builder
	for i := range 40_000 {
		fmt.Fprint(&distinct, "w", i, " ")
	}
	h := newHistory()
	h.add("a/long", 0, "<"+distinct.String())
	h.add("a/repeated", 0, "<"+strings.Repeat("tick tock ", 2000)+"tick boom tock")
	h.add("a/scrambled", 1, ">tock boom, boom tick w20001 w20000 w19999 w39999 w39998 w16384 w16383 w16382")
	x := h.index(t)
	for query, want := range map[string]string{
		"w16382 w16383 w16384": "long", "w19999 w20000 w20001": "long", "w39998 w39999": "long", "tick boom tock": "repeated",
	} {
		if got := namesOf(find(t, x, query, fulltext.Filter{})); got != want+" scrambled" {
			t.Errorf("%q found %s", query, got)
		}
	}
}
