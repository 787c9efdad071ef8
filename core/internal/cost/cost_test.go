package cost_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/cost"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

var monday = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

// Each of these makes an event that happens some seconds into its session.

func at(seconds int, e domain.Event) domain.Event {
	e.Time = monday.Add(time.Duration(seconds) * time.Second)
	return e
}

func says(seconds int, text string) domain.Event {
	return at(seconds, domain.Event{Type: adapter.PromptEvent, Text: text})
}

func passes(seconds int, command string) domain.Event {
	return at(seconds, domain.Event{Type: adapter.CommandEvent, Command: command, Output: "OK", Status: adapter.OK})
}

func fails(seconds int, command, output string) domain.Event {
	return at(seconds, domain.Event{Type: adapter.CommandEvent, Command: command, Output: output, Status: adapter.Failed})
}

func edits(seconds int) domain.Event {
	return at(seconds, domain.Event{Type: adapter.EditEvent, Path: "fees.go", Diff: "+fee"})
}

func uses(seconds int, tokens int64) domain.Event {
	return at(seconds, domain.Event{Type: adapter.UsageEvent, Tokens: adapter.Tokens{Input: tokens - 1, Output: 1}})
}

func shown(seconds int, text string) domain.Event {
	return at(seconds, domain.Event{Type: adapter.SkillEvent, Name: "harbour", SHA: "5e5e5e5", Text: text})
}

func lasting(seconds int, e domain.Event) domain.Event {
	e.Duration = time.Duration(seconds) * time.Second
	return e
}

// withContext adds a first model call, and has each later one read the context before it from a cache, unless it says how much it read.
func withContext(events []domain.Event) (all []domain.Event) {
	var size int64
	for _, e := range events {
		if e.Type == adapter.UsageEvent {
			if size == 0 {
				size, all = 5000, append(all, domain.Event{Type: adapter.UsageEvent, Tokens: adapter.Tokens{Input: 5000}})
			}
			e.Tokens.Cached = cmp.Or(e.Tokens.Cached, size)
			size = e.Tokens.Cached + e.Tokens.Input
		}
		all = append(all, e)
	}
	return all
}

// rereads is a model call with one token of output, which found only ten tokens of its context in a cache.
func rereads(seconds int, context int64) domain.Event {
	return at(seconds, domain.Event{Type: adapter.UsageEvent, Tokens: adapter.Tokens{Input: context - 10, Cached: 10, Output: 1}})
}

// run returns a session that began some days after the first.
func run(id string, day int, events ...domain.Event) (r domain.Run) {
	r.ID, r.Root, r.Cwd, r.Events = id, id, "/srv/harbour", withContext(events)
	for i := range r.Events {
		if r.Events[i].ID = fmt.Sprint(id, "-", i); !r.Events[i].Time.IsZero() {
			r.Events[i].Time, r.Started = r.Events[i].Time.AddDate(0, 0, day), monday.AddDate(0, 0, day)
		}
	}
	return r
}

func recurring(runs ...domain.Run) []domain.Recurring {
	o := distill.Observe("harbour", runs, observe.EndOfTime)
	findings := o.Findings("")
	lessons := domain.LessonsOf(findings)
	return cost.Recurring(o.Project(), o.Recurring(lessons), findings, lessons)
}

const (
	noTides = "the tide table is missing"
	sealed  = "error: the vault is sealed"
	night   = 14 * 3600
)

func TestPlantedCosts(t *testing.T) {
	failure, cure := fails(10, "make test", noTides), func(seconds int) domain.Event { return passes(seconds, "TIDES=t.csv make test") }
	var elsewhere []domain.Event
	for i := range 13 {
		elsewhere = append(elsewhere, passes(20+i, "cat notes.md"))
	}
	for name, tt := range map[string]struct {
		events          []domain.Event
		seconds, tokens int64
		uncured         bool
	}{
		"usage after each command":     {[]domain.Event{failure, uses(11, 100), passes(30, "cat Makefile"), uses(31, 20), cure(55), uses(56, 9000)}, 45, 120, false},
		"usage with each command":      {[]domain.Event{uses(10, 9000), failure, uses(30, 20), passes(30, "cat Makefile"), cure(55), uses(55, 3)}, 45, 23, false},
		"a cache that has expired":     {[]domain.Event{failure, rereads(11, 5099), cure(40)}, 30, 100, false},
		"a context that was compacted": {[]domain.Event{failure, rereads(11, 900), uses(20, 99), cure(40)}, 30, 100, false},
		"a second attempt":             {[]domain.Event{failure, uses(11, 100), fails(40, "make test", noTides), uses(41, 20), cure(70)}, 60, 120, false},
		"a night before a prompt":      {[]domain.Event{failure, uses(15, 100), says(night, "Go on."), cure(night + 7)}, 12, 100, false},
		"a minute before a prompt":     {[]domain.Event{failure, uses(15, 100), says(75, "Go on."), cure(82)}, 12, 100, false},
		"a night awaiting approval":    {[]domain.Event{lasting(4, failure), uses(night, 100), cure(night + 6)}, 10, 100, false},
		"a command that slept":         {[]domain.Event{lasting(night, failure), uses(night+10, 100), cure(night + 16)}, 6, 100, false},
		"a long recorded build":        {[]domain.Event{lasting(1500, failure), uses(1510, 100), cure(1520)}, 1510, 100, false},
		"a long unrecorded build":      {[]domain.Event{failure, uses(10, 9000), uses(400, 100), cure(400)}, 390, 100, false},
		"a long pause after a read":    {[]domain.Event{failure, passes(20, "ls"), uses(500, 100), cure(500)}, 130, 100, false},
		"given up":                     {[]domain.Event{failure, uses(11, 100), passes(25, "ls"), uses(26, 9000), passes(90, "cat README.md")}, 15, 100, true},
		"cured after much else":        {slices.Concat([]domain.Event{failure, uses(11, 100)}, elsewhere, []domain.Event{uses(50, 9000), cure(60)}), 10, 100, false},
		"a clock that steps back":      {[]domain.Event{failure, passes(30, "ls"), passes(20, "ls docs"), uses(35, 100), cure(40)}, 30, 100, false},
		"tokens only as a sum":         {[]domain.Event{failure, cure(40), uses(40, 9000)}, 30, -1, false},
		"no tokens":                    {[]domain.Event{failure, cure(40)}, 30, -1, false},
		"one time for the whole log":   {[]domain.Event{failure, {Type: adapter.UsageEvent, Tokens: adapter.Tokens{Input: 100}}, cure(10)}, -1, 100, false},
	} {
		found := recurring(run("a", 0, tt.events...), run("b", 1, tt.events...))
		if len(found) != 1 {
			t.Errorf("%s: found %+v", name, found)
			continue
		}
		got := cost.Sum(found[0].Occurrences)
		if got.Sessions != 2 || (got.Timed > 0) != (tt.seconds >= 0) || (got.Metered > 0) != (tt.tokens >= 0) || (got.Uncured > 0) != tt.uncured ||
			int64(got.Spent.Seconds()) != 2*max(0, tt.seconds) || got.Tokens != 2*max(0, tt.tokens) || (got.Cached > 0) != (tt.tokens > 0) {
			t.Errorf("%s: two sessions cost %+v, want %d s and %d tokens each", name, got, tt.seconds, tt.tokens)
		}
	}
}

func TestOverlapIsPaidOnceByTheLaterFailure(t *testing.T) {
	outer := []domain.Event{fails(0, "make test", noTides), uses(1, 100), passes(100, "TIDES=t.csv make test")}
	inner := []domain.Event{fails(20, "make deploy", sealed), uses(21, 7), passes(50, "VAULT=dev make deploy")}
	nested := slices.Concat(outer[:2], inner, outer[2:])
	helper := run("helper", 1, inner...)
	helper.Root = "lead"
	got := map[string]cost.Total{}
	for _, r := range recurring(run("alone", 0, nested...), run("lead", 1, outer...), helper) {
		got[r.Cause] = cost.Sum(r.Occurrences)
	}
	if a, b := got[noTides], got[sealed]; len(got) != 2 || a.Spent != 140*time.Second || b.Spent != time.Minute || a.Tokens != 200 || b.Tokens != 14 {
		t.Errorf("got %+v", got)
	}
}

func TestCostsNeverExceedWhatTheSessionsSpent(t *testing.T) {
	priced := 0
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		var runs []domain.Run
		var seconds, tokens int64
		for day := range 3 {
			var events []domain.Event
			now := 0
			for range 20 {
				now += random.IntN(90)
				events, tokens = append(events, []domain.Event{
					fails(now, "make test", noTides), fails(now, "make deploy", sealed), passes(now, "TIDES=t.csv make test"),
					passes(now, "VAULT=dev make deploy"), passes(now, "ls"), says(now, "Go on."),
				}[random.IntN(6)], uses(now+random.IntN(2), 10)), tokens+10
			}
			runs, seconds = append(runs, run(fmt.Sprint(day), day, events...)), seconds+int64(events[len(events)-1].Time.Sub(events[0].Time).Seconds())
		}
		var all []domain.Occurrence
		for _, r := range recurring(runs...) {
			all = append(all, r.Occurrences...)
		}
		got := cost.Sum(all)
		if priced += got.Occurrences; int64(got.Spent.Seconds()) > seconds || got.Tokens > tokens || slices.ContainsFunc(all, func(o domain.Occurrence) bool { return o.Spent < 0 }) {
			t.Errorf("seed %d: %+v of %d s and %d tokens", seed, got, seconds, tokens)
		}
	}
	if priced == 0 {
		t.Error("nothing was priced")
	}
}

func TestOrdinaryWorkIsNoWaste(t *testing.T) {
	const assertion = "--- FAIL: TestFees\nfees_test.go:12: unexpected berth fee for the ferry"
	for name, events := range map[string][]domain.Event{
		"a test that an edit mends":       {fails(0, "go test ./...", assertion), edits(10), passes(20, "go test ./...")},
		"an edit that was not tried":      {fails(0, "go test ./...", assertion), edits(10)},
		"a change that was tried out":     {edits(0), fails(10, "go run ./cmd/harbour --bogus", "Error: unknown flag: --bogus")},
		"a search that finds nothing":     {fails(0, "grep -rn tariff .", ""), passes(10, "grep -rni tariff .")},
		"a file that holds an error":      {passes(0, "cat build.log"), fails(5, "diff a.log b.log", "< "+sealed)},
		"an outage":                       {fails(0, "git fetch", "fatal: unable to access the remote: Could not resolve host: git.example.com"), passes(10, "git fetch")},
		"a task that is often asked for":  {passes(0, "ls"), says(10, "Address the review comments on the pull request."), edits(20)},
		"a log that was pasted each time": {passes(0, "ls"), says(10, "Process completed with exit code 1."), edits(20)},
	} {
		if found := recurring(run("a", 0, events...), run("b", 1, events...)); len(found) > 0 {
			t.Errorf("%s: found %+v", name, found)
		}
	}
}

func TestCorrectionCostsUntilTheAgentComplies(t *testing.T) {
	for _, correction := range []string{"Never use npm in this repo.", "No, use pnpm instead of npm.", "You forgot to sign the harbour manifest."} {
		typed := func(prompt string) []domain.Event {
			return []domain.Event{says(0, "Add the tide library."), passes(5, "npm install tides"), says(60, prompt), uses(70, 40), passes(70, "cat package.json"), uses(85, 2), passes(85, "pnpm add tides"), edits(300)}
		}
		found := recurring(run("a", 0, typed(correction)...), run("b", 1, typed(correction)...),
			run("in passing", 2, typed("Now draw the chart of the tides for each of the berths, with a legend below it. "+correction)...),
			run("up front", 3, says(0, correction), uses(10, 9000), edits(10), passes(20, "ls")))
		if len(found) != 1 || !found[0].Correction || !strings.Contains(correction, found[0].Cause) {
			t.Errorf("%s: found %+v", correction, found)
		} else if got := cost.Sum(found[0].Occurrences); got.Sessions != 4 || got.Spent != 50*time.Second || got.Tokens != 84 {
			t.Errorf("%s: got %+v", correction, got)
		}
	}
}

func TestEffectCountsSessionsThatRanTheCommand(t *testing.T) {
	fix := domain.Lesson{Kind: domain.Fix, Text: "Set `TIDES`.", Cause: noTides, Subject: "make test", Remedy: "TIDES", Commands: []string{"TIDES=t.csv make test"}}
	swap := domain.Lesson{Kind: domain.Fix, Text: "Use `python3`.", Cause: "command not found: python", Subject: "python", Remedy: "python3"}
	recipe := domain.Lesson{Kind: domain.Recipe, Text: "Draw charts with `make charts`.", Commands: []string{"make charts"}}
	rule := domain.Lesson{Kind: domain.Rule, Text: "“Never push.”", Quote: "Never push."}
	skill := shown(0, fix.Text+"\n"+swap.Text+"\n"+recipe.Text+"\n"+rule.Text)
	failure, cure := fails(10, "make test", noTides), passes(30, "TIDES=t.csv make test")
	helper := run("helper", 14, passes(40, "TIDES=t.csv make test"))
	helper.Root = "lead"
	p := observe.New("harbour", []domain.Run{
		run("failed before", 0, failure, cure), run("passed before", 1, passes(10, "make test")), run("idle before", 2, passes(10, "ls")),
		run("followed", 10, skill, cure, passes(40, "python3 tides.py")),
		run("ignored it", 11, skill, passes(10, "make test"), passes(20, "grep -r make charts")),
		run("hinted", 12, failure, shown(20, "knack has a fix:\n"+fix.Text), cure),
		run("shown too late", 13, cure, shown(50, fix.Text)),
		run("lead", 14, skill), helper,
		run("not shown", 15, failure),
	}, observe.EndOfTime)
	live := monday.AddDate(0, 0, 5)
	got := cost.Effects(p, []cost.Line{{Lesson: fix, Live: live}, {Lesson: swap, Live: live}, {Lesson: recipe, Live: live}, {Lesson: rule, Live: live}, {Lesson: fix}},
		func(e domain.Event) string { return e.Text })
	fixed := domain.Effect{HasCommand: true, Shown: 5, Followed: 3, Before: domain.Rate{Ran: 2, Failed: 1}, After: domain.Rate{Ran: 6, Failed: 2}, Needed: true}
	for i, want := range []domain.Effect{
		fixed, {HasCommand: true, Shown: 3, Followed: 1, After: domain.Rate{Ran: 1}, Needed: true}, {HasCommand: true, Shown: 3}, {Shown: 3},
		fixed, // with no record of when it went live, its first showing tells
	} {
		if want.FirstShown, want.LastShown = monday.AddDate(0, 0, 10), monday.AddDate(0, 0, 14); got[i] != want {
			t.Errorf("line %d: got %+v, want %+v", i, got[i], want)
		}
	}
}

func TestVerdictsNeedEnoughSessions(t *testing.T) {
	for _, tt := range []struct {
		failedBefore, before, failedAfter, after int
		want                                     cost.Change
	}{
		{4, 4, 0, 100, cost.TooFew}, {50, 50, 0, 4, cost.TooFew}, {2, 20, 0, 10, cost.TooFew},
		{5, 5, 0, 5, cost.Fewer}, {5, 5, 1, 5, cost.Fewer}, {5, 5, 2, 5, cost.Unclear}, {900, 3000, 600, 3000, cost.Fewer},
		{10, 20, 9, 20, cost.Unclear}, {0, 20, 0, 20, cost.Unclear}, {2, 20, 15, 20, cost.More},
	} {
		if got := cost.Compare(domain.Rate{Ran: tt.before, Failed: tt.failedBefore}, domain.Rate{Ran: tt.after, Failed: tt.failedAfter}); got != tt.want {
			t.Errorf("%+v: got %v", tt, got)
		}
	}
}

func TestEffectOfAMissingOptionCountsItsUtilityOnly(t *testing.T) {
	hidden := passes(0, "cat -A fees.go | head")
	hidden.Output = "cat: illegal option -- A"
	o := distill.Observe("harbour", []domain.Run{run("a", 0, hidden), run("b", 1, hidden), run("c", 2, passes(0, "cat fees.go")), run("d", 3, passes(0, "ls"))}, observe.EndOfTime)
	lessons := domain.LessonsOf(o.Findings(""))
	if len(lessons) != 1 {
		t.Fatalf("mined %+v", lessons)
	}
	if got := cost.Effects(o.Project(), []cost.Line{{Lesson: lessons[0]}}, nil)[0]; got.Before != (domain.Rate{Ran: 3, Failed: 2}) {
		t.Errorf("got %+v", got)
	}
}
