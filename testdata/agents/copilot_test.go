//go:build agents && linux

package agents

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

const copilotLogs = ".copilot/session-state"

// copilotCLI has the project's folder, since its tools take only absolute paths.
type copilotCLI struct{ project string }

func (*copilotCLI) name() string { return "copilot-cli" }

func (c *copilotCLI) prepare(t *testing.T, m *machine, modelURL string, s session) command {
	t.Helper()
	c.project = m.project
	return command{program: "copilot", args: append([]string{"--allow-all", "--prompt", s.prompt}, s.args...), env: []string{
		"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + modelURL + "/v1", "COPILOT_PROVIDER_API_KEY=dummy-key", "COPILOT_MODEL=scripted",
	}}
}

func (*copilotCLI) shell(command, description string) reply {
	return calling("bash", object{"command": command, "description": description})
}

func (c *copilotCLI) read(path string) reply {
	return calling("view", object{"path": filepath.Join(c.project, path)})
}

func (c *copilotCLI) edit(path, before, after string) reply {
	return calling("edit", object{"path": filepath.Join(c.project, path), "old_str": before, "new_str": after})
}

func (*copilotCLI) loadSkill(name string) []step {
	return []step{call("skill", object{"skill": name}).onSeeing("<name>" + name + "</name>")}
}

func (*copilotCLI) delegate() []step {
	return delegate("task", object{"agent_type": "general-purpose", "name": "schema"})
}

func (*copilotCLI) export(t *testing.T, m *machine, dir string) {
	t.Helper()
	m.exportFiles(t, dir, copilotLogs+"/*/events.jsonl", func(row string) string {
		switch {
		case strings.HasPrefix(row, `{"type":"system.message"`):
			return blank(row, "data.content", "data.contentBlocks")
		case strings.HasPrefix(row, `{"type":"session.shutdown"`), strings.HasPrefix(row, `{"type":"session.usage_checkpoint"`):
			return blank(row, "data")
		}
		return blank(row, "data.toolTelemetry")
	})
}

func (*copilotCLI) callKnack(tool string, args object) step { return call("knack-"+tool, args) }
func (*copilotCLI) consent() []string                       { return nil }

func TestCopilotCLI(t *testing.T) {
	notOnUpdate(t)
	requireWholeLoop(t, &copilotCLI{}, copilotLogs)
}

// A sub-agent's task is logged as a user's message, among the events of its parent.
func TestCopilotCLIPromptsAreWhatWasTyped(t *testing.T) {
	notOnUpdate(t)
	m, a := newMachine(t), &copilotCLI{}
	m.write(t, ".agents/skills/shop-tests/SKILL.md", fixtureSkill)
	prompts := []string{"Is the schema up to date?", "Thanks."}
	m.play(t, a, session{prompt: prompts[0], steps: append(a.delegate(),
		call("bash", object{"command": "sleep 2; echo 'a < b'; exit 3", "description": "Fail later", "mode": "async", "shellId": "late"}),
		call("read_bash", object{"shellId": "late", "delay": 30}),
		say("It is.").onSeeing("a < b"),
	)})
	m.play(t, a, session{args: []string{"--continue"}, prompt: prompts[1], steps: []step{say("You are welcome.").onSeeing("It is.")}})
	events := readEvents(t, m, copilotLogs)
	requirePrompts(t, events, prompts...)
	requireChildren(t, events, 1)
	requireFailed(t, events, 3, "a < b")
	if slices.ContainsFunc(events[adapter.PromptEvent], func(e adapter.Event) bool { return e.By != adapter.ByScript }) {
		t.Errorf("want the prompts of headless runs, got %+v", events[adapter.PromptEvent])
	}
	if offers := events[adapter.OfferedEvent]; len(offers) == 0 || !slices.Contains(offers[0].Names, "shop-tests") {
		t.Errorf("want an offer of the skill, got %+v", offers)
	}
}
