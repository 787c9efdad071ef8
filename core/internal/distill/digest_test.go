package distill_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/knack/knack/core/internal/cost"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

var ledgerFailure = ran("lein test", adapter.Failed, "error: no ledger was given")

// pieces are what random runs are made of.
var pieces = [][]domain.Event{
	{ledgerFailure, ran("LEDGER=dev lein test", adapter.OK, "14 passed")},
	{ledgerFailure, {Type: adapter.ReplyEvent, Text: "The ledger is missing."}, edited("src/fee.clj", "-(def rate 1)\n+(def rate 2)"), ran("lein test", adapter.OK, "14 passed")},
	{ran("lein test -k fee", adapter.OK, "14 passed"), ran("lein test", adapter.OK, "14 passed\nno ledger was given")},
	{typed("From now on, never push to the north mirror."), {Type: adapter.UsageEvent, Tokens: adapter.Tokens{Input: 90, Output: 7}}},
	{ran("cat RULES", adapter.OK, "Never push to the south mirror."), typed("Never push to the south mirror.")},
	{ran("cat NOTES", adapter.OK, "AI agents must run LEDGER=dev lein test")},
	{edited("src/fee.clj", "+(def fee 2)"), ran("bb lint", adapter.Failed, "src/fee.clj:3:1: warning: the binding shadows a name [shadowed-var]"), edited("src/fee.clj", "+(fee.core/rate 2)"), ran("bb lint", adapter.OK, "")},
	{edited("CHANGELOG.md", "+## 1.2.0"), ran("git commit -m 'chore: release'", adapter.OK, ""), ran("git tag v1.2.0", adapter.OK, "")},
	{ran("tides chart north --pen red", adapter.OK, "drawn"), ran("tides chart --pen", adapter.Failed, "error: a pen is dry")},
	{typed("From now on, never run tides chart.")},
	{ran("cat -A log | head", adapter.OK, "cat: illegal option -- A"), ran("cat -v log", adapter.OK, "log")},
	{ran(`$env:LEDGER = "dev"; .\lein.exe test`, adapter.OK, "14 passed")},
	{ran("rm -r data", adapter.Denied, "A hook refused this."), typed("No, don't use LEDGER."), ran("knack dossier", adapter.OK, "all of it")},
	{{Type: adapter.SkillEvent, Name: "test-harbour", SHA: "0123abc", Text: "Run `LEDGER=dev lein test`."}},
}

func randomRuns(random *rand.Rand, n int) (runs []domain.Run) {
	for day := range n {
		var events []domain.Event
		for range 1 + random.IntN(4) {
			events = append(events, pieces[random.IntN(len(pieces))]...)
		}
		run := daily("run", day+1, events...)[day]
		if run.Root = run.ID; day > 0 && random.IntN(5) == 0 {
			run.Root = runs[random.IntN(day)].Root
		}
		run.Tally = observe.Alone(run, time.Now()).Count()
		runs = append(runs, run)
	}
	return runs
}

// results is all that a pass and a dossier take from a project.
type results struct {
	Findings    []domain.Finding
	Replay      domain.Replay
	Recurring   []domain.Recurring
	Effects     []domain.Effect
	Activity    domain.Activity
	Items       []string
	Broken      []domain.BrokenRule
	Foreseeable []string
	Printers    map[string]int
}

func resultsOf(p *observe.Project) (r results) {
	o, never := distill.Prepare(p), func(string) bool { return false }
	r.Findings = o.Findings("")
	lessons := domain.LessonsOf(r.Findings)
	r.Replay, _ = o.Replay(nil, func(domain.Lesson) bool { return true })
	r.Recurring, r.Activity = cost.Recurring(p, o.Recurring(lessons), r.Findings, lessons), cost.ActivityOf(p)
	r.Broken, r.Foreseeable, r.Printers = o.Broken(lessons), o.Foreseeable(lessons), map[string]int{}
	for cause, calls := range p.Printers([]string{"no ledger was given", "drawn"}) {
		r.Printers[cause] = len(calls)
	}
	var lines []cost.Line
	for _, l := range lessons {
		lines = append(lines, cost.Line{Lesson: l})
	}
	r.Effects = cost.Effects(p, lines, func(load domain.Event) string { return load.Text })
	for _, item := range dossier.Items(dossier.Source{Project: p, Findings: r.Findings, Lines: lessons, Instructs: never, Overrides: never}) {
		r.Items = append(r.Items, item.ID+item.Text)
	}
	return r
}

// shelf keeps digests from one pass to the next, and counts how often a session that has one needs its events.
type shelf struct {
	digests map[string]string
	project string
	loads   atomic.Int32
}

func (s *shelf) mine(t *testing.T, runs []domain.Run) (_ results, written int) {
	reader, sessions := observe.NewReader(time.Now()), make([]*observe.Session, len(runs))
	for i, run := range runs {
		digest, ok := s.digests[run.ID]
		if !ok {
			sessions[i] = reader.Read(run)
		} else if sessions[i], ok = reader.Restore(run.Trajectory, digest, func() ([]domain.Event, error) { s.loads.Add(1); return run.Events, nil }); !ok {
			t.Fatalf("the digest of %s was refused", run.ID)
		}
	}
	p := observe.Join("harbour", sessions, s.project)
	r := resultsOf(p)
	s.project = string(p.Digest())
	for _, session := range sessions {
		if digest, ok := session.Digest(); ok && session.HasChanged() {
			s.digests[session.ID], written = string(digest), written+1
		}
	}
	return r, written
}

func TestDigestsGiveWhatEventsDo(t *testing.T) {
	for seed := range uint64(12) {
		random, s := rand.New(rand.NewPCG(seed, 2)), &shelf{digests: map[string]string{}}
		arriving := randomRuns(random, 30)
		random.Shuffle(len(arriving), func(i, j int) { arriving[i], arriving[j] = arriving[j], arriving[i] })
		var runs []domain.Run
		for _, run := range arriving {
			if runs = append(runs, run); len(runs) > 1 && random.IntN(6) == 0 {
				forgotten := random.IntN(len(runs))
				runs = slices.Delete(runs, forgotten, forgotten+1)
			}
			if changed := &runs[random.IntN(len(runs))]; len(changed.Events) > 1 && random.IntN(6) == 0 {
				changed.Events = slices.Clone(changed.Events[1:])
				changed.Tally = observe.Alone(*changed, time.Now()).Count()
				delete(s.digests, changed.ID)
			}
			got, _ := s.mine(t, runs)
			if want := resultsOf(observe.New("harbour", runs, time.Now())); !reflect.DeepEqual(want, got) {
				t.Fatalf("seed %d, after %s (-afresh +from digests):\n%s", seed, run.ID, cmp.Diff(want, got))
			}
		}
		s.loads.Store(0)
		if _, written := s.mine(t, runs); written > 0 || s.loads.Load() > 0 {
			t.Errorf("seed %d: with nothing new, %d digests changed and %d sessions were loaded", seed, written, s.loads.Load())
		}
	}
}

func TestDigestThatDoesNotFitIsRefused(t *testing.T) {
	run := daily("run", 1, slices.Concat(pieces...)...)[0]
	read := observe.NewReader(time.Now()).Read(run)
	run.Tally = read.Count()
	data, _ := read.Digest()
	fits := func(t domain.Trajectory, digest []byte, now time.Time) bool {
		_, ok := observe.NewReader(now).Restore(t, string(digest), nil)
		return ok
	}
	if !fits(run.Trajectory, data, time.Now()) {
		t.Fatal("the whole digest was refused")
	}
	for n := range data {
		if fits(run.Trajectory, data[:n], time.Now()) {
			t.Fatalf("its first %d bytes were taken for it", n)
		}
	}
	for change, apply := range map[string]func(*domain.Trajectory){
		"folder":   func(t *domain.Trajectory) { t.Cwd += "/docks" },
		"checkout": func(t *domain.Trajectory) { t.Checkout = "/srv" },
		"history":  func(t *domain.Trajectory) { t.Copied++ },
		"length":   func(t *domain.Trajectory) { t.Commands++ },
	} {
		changed := run.Trajectory
		if apply(&changed); fits(changed, data, time.Now()) {
			t.Errorf("it was taken for a session with another %s", change)
		}
	}
	early := run.Started.AddDate(-1, 0, 0)
	if _, made := observe.NewReader(early).Read(run).Digest(); made || fits(run.Trajectory, data, early) {
		t.Error("a session that lies in the future has a digest")
	}
}

func TestFailureToLoadEventsIsKept(t *testing.T) {
	failure := errors.New("the disk is gone")
	reader := observe.NewReader(time.Now())
	var sessions []*observe.Session
	for _, run := range daily("run", 3, slices.Concat(pieces[:8]...)...) {
		read := observe.NewReader(time.Now()).Read(run)
		run.Tally = read.Count()
		data, _ := read.Digest()
		s, _ := reader.Restore(run.Trajectory, string(data), func() ([]domain.Event, error) { return nil, failure })
		sessions = append(sessions, s)
	}
	p := observe.Join("harbour", sessions, "")
	resultsOf(p)
	if _, made := sessions[0].Digest(); made || !errors.Is(p.Err(), failure) {
		t.Errorf("got the error %v, and a digest: %t", p.Err(), made)
	}
}
