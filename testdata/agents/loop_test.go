//go:build agents && linux

package agents

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

// requireWholeLoop has one agent teach a fix, and then get it back as a skill, as a hint and over MCP.
// The logs are at a path relative to the home folder.
func requireWholeLoop(t *testing.T, a hookedAgent, logs string) {
	t.Helper()
	m := newMachine(t)
	for _, s := range []session{roundVAT, shortenTerms} {
		m.play(t, a, s)
		m.git(t, "commit", "--all", "--message", s.title)
	}
	m.knack(t, "learn", "--yes")
	skill := skillHolding(t, m, testsFix)
	requireCleanStatus(t, m)
	requireTaskWasRead(t, m, a, logs)

	t.Run("skill", func(t *testing.T) {
		if told := ask(t, m, a, a.loadSkill(skill)...); !strings.Contains(told, fixedTests) {
			t.Errorf("the model was not sent %q", fixedTests)
		}
		requireUses(t, m, skill, 1)
	})
	// A pipe hides the failure's exit code, so the agent reports the command in another way.
	for i, failing := range []string{failingTests, failingTests + " 2>&1 | tail -n 20"} {
		t.Run("hint", func(t *testing.T) {
			sent := m.play(t, setUp{a}, session{prompt: "Run the tests.", steps: []step{
				run(failing, "Run the tests"),
				run(fixedTests, "Run the tests as hinted").onSeeing(hintLead),
				say("The tests pass.").onSeeing(testsPassed),
			}})
			requireHintAfterFailure(t, sent)
			requireUses(t, m, skill, 2+i)
		})
	}
	t.Run("mcp", func(t *testing.T) {
		m.play(t, setUp{a}, session{prompt: "How do I run the tests?", steps: append(findKnack(a, "get_skill"),
			a.callKnack("get_skill", object{"name": skill}),
			say("With the sample rates.").onSeeing(testsFix),
		)})
		requireUses(t, m, skill, 4)
	})
	t.Run("uninstall", func(t *testing.T) {
		m.knack(t, "uninstall", "--yes")
		told := ask(t, m, a, run(failingTests, "Run the tests"))
		requireNobodyWasTold(t, map[string]string{a.name(): told}, testsFix, skill)
	})
}

// findKnack returns the steps by which the model looks up a tool of knack's server, for an agent that does not list them.
func findKnack(a hookedAgent, tool string) []step {
	if finder, ok := a.(interface{ findKnack(tool string) step }); ok {
		return []step{finder.findKnack(tool)}
	}
	return nil
}

// requireTaskWasRead checks the events of roundVAT and shortenTerms.
func requireTaskWasRead(t *testing.T, m *machine, a agent, logs string) {
	t.Helper()
	events := readEvents(t, m, logs)
	for _, e := range events[adapter.TrajectoryEvent] {
		if e.Agent != a.name() || e.Cwd != m.project || e.Model != "scripted" {
			t.Errorf("want a session of %s in %s, got %+v", a.name(), m.project, e)
		}
	}
	requirePrompts(t, events, roundVAT.prompt, shortenTerms.prompt)
	for _, e := range events[adapter.CommandEvent] {
		failed := e.Command.String() == failingTests
		if e.Exit == nil || (*e.Exit != 0) != failed || (e.Status == adapter.Failed) != failed ||
			failed && !strings.Contains(e.Output.String(), testsError) {
			t.Errorf("a command was misread: %+v", e)
		}
	}
	for _, e := range events[adapter.EditEvent] {
		if e.Path != filepath.Join(m.project, invoiceFile) || e.Diff == "" {
			t.Errorf("an edit was misread: %+v", e)
		}
	}
	for kind, want := range map[adapter.EventType]int{
		adapter.TrajectoryEvent: 2, adapter.CommandEvent: 6, adapter.EditEvent: 2, adapter.UsageEvent: 2 * len(roundVAT.steps),
	} {
		if got := len(events[kind]); got != want {
			t.Errorf("got %d %s events, want %d", got, kind, want)
		}
	}
}

// readEvents returns, by type, the events in the logs at a path relative to the home folder.
func readEvents(t *testing.T, m *machine, logs string) map[adapter.EventType][]adapter.Event {
	t.Helper()
	events := map[adapter.EventType][]adapter.Event{}
	for line := range strings.Lines(m.knack(t, "adapter", "read", filepath.Join(m.home, logs))) {
		var e adapter.Event
		must(t, json.Unmarshal([]byte(line), &e))
		events[e.Type] = append(events[e.Type], e)
	}
	return events
}

// requirePrompts checks the prompts' texts, in any order and without the copies that a fork has.
func requirePrompts(t *testing.T, events map[adapter.EventType][]adapter.Event, want ...string) {
	t.Helper()
	var got []string
	for _, e := range events[adapter.PromptEvent] {
		got = append(got, e.Text.String())
	}
	slices.Sort(got)
	if got = slices.Compact(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got the prompts %q, want %q", got, want)
	}
}

// requireChildren checks that one session is the parent of all the others, of which there are n.
func requireChildren(t *testing.T, events map[adapter.EventType][]adapter.Event, n int) {
	t.Helper()
	runs := events[adapter.TrajectoryEvent]
	root := slices.IndexFunc(runs, func(e adapter.Event) bool { return e.Parent == "" })
	if root < 0 || len(runs) != n+1 || slices.ContainsFunc(runs, func(e adapter.Event) bool {
		return e.ID != runs[root].ID && e.Parent != runs[root].ID
	}) {
		t.Errorf("want a session with %d forks or sub-agents, got %+v", n, runs)
	}
}

// requireFailed checks that a command was read with this exit code and output.
func requireFailed(t *testing.T, events map[adapter.EventType][]adapter.Event, exit int, output string) {
	t.Helper()
	if !slices.ContainsFunc(events[adapter.CommandEvent], func(e adapter.Event) bool {
		return e.Status == adapter.Failed && e.Exit != nil && *e.Exit == exit && e.Output.String() == output
	}) {
		t.Errorf("no command exited with %d and printed %q: %+v", exit, output, events[adapter.CommandEvent])
	}
}

func notOnUpdate(t *testing.T) {
	t.Helper()
	if *update {
		t.Skip("-update only records")
	}
}
