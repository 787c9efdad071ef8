//go:build agents && linux

package agents

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

const qwenLogs = ".qwen/projects"

// qwenCode has the project's folder, since its tools take only absolute paths.
type qwenCode struct{ project string }

func (*qwenCode) name() string { return "qwen-code" }

func (q *qwenCode) prepare(t *testing.T, m *machine, modelURL string, s session) command {
	t.Helper()
	q.project = m.project
	// The settings are written once, since knack's entries go into the same file.
	if _, err := os.Stat(filepath.Join(m.home, ".qwen/settings.json")); errors.Is(err, os.ErrNotExist) {
		m.write(t, ".qwen/settings.json", toJSON(object{
			"security": object{"auth": object{"selectedType": "openai"}},
			"privacy":  object{"usageStatisticsEnabled": false},
			"general":  object{"enableAutoUpdate": false},
			// On a busy machine, its terminal loses the output of a quick command.
			"tools":  object{"shell": object{"enableInteractiveShell": false}},
			"memory": object{"enableManagedAutoMemory": false, "enableManagedAutoDream": false},
		}))
	}
	return command{program: "qwen", args: append([]string{"--yolo", "--prompt", s.prompt}, s.args...), env: []string{
		"OPENAI_BASE_URL=" + modelURL + "/v1", "OPENAI_API_KEY=dummy-key", "OPENAI_MODEL=scripted",
	}}
}

func (*qwenCode) shell(command, description string) reply {
	return calling("run_shell_command", object{"command": command, "description": description})
}

func (q *qwenCode) read(path string) reply {
	return calling("read_file", object{"file_path": filepath.Join(q.project, path)})
}

func (q *qwenCode) edit(path, before, after string) reply {
	return calling("edit", object{"file_path": filepath.Join(q.project, path), "old_string": before, "new_string": after})
}

func (*qwenCode) loadSkill(name string) []step {
	return []step{call("skill", object{"skill": name}).onSeeing(name)}
}

func (*qwenCode) delegate() []step {
	return delegate("agent", object{"subagent_type": "general-purpose", "run_in_background": false})
}

func (*qwenCode) export(t *testing.T, m *machine, dir string) {
	t.Helper()
	m.exportFiles(t, dir, qwenLogs+"/**/*.jsonl", nil)
}

func (*qwenCode) findKnack(tool string) step {
	return call("tool_search", object{"query": "select:mcp__knack__" + tool})
}

func (*qwenCode) callKnack(tool string, args object) step {
	return call("tool_call", object{"name": "mcp__knack__" + tool, "arguments": args})
}
func (*qwenCode) consent() []string { return nil }

func TestQwenCode(t *testing.T) {
	notOnUpdate(t)
	requireWholeLoop(t, &qwenCode{}, qwenLogs)
}

// Qwen Code puts files and skills into the person's messages, and a sub-agent's task looks like a prompt.
func TestQwenCodePromptsAreWhatWasTyped(t *testing.T) {
	notOnUpdate(t)
	m, a := newMachine(t), &qwenCode{}
	m.write(t, ".agents/skills/shop-tests/SKILL.md", fixtureSkill)
	prompts := []string{"Is the schema of @" + invoiceFile + " up to date?", "/shop-tests Run them.", "Thanks."}
	m.play(t, a, session{prompt: prompts[0], steps: append(a.delegate(), say("It is.").onSeeing(flooredVAT))})
	m.play(t, a, session{args: []string{"--continue"}, prompt: prompts[1], steps: []step{say("Later.").onSeeing(testsFix)}})
	if loads := readEvents(t, m, qwenLogs)[adapter.SkillEvent]; len(loads) != 1 || loads[0].Side != "main" {
		t.Errorf("want one load of the skill, got %+v", loads)
	}
	m.play(t, a, session{args: []string{"--continue", "--fork-session"}, prompt: prompts[2], steps: []step{say("You are welcome.")}})
	events := readEvents(t, m, qwenLogs)
	requirePrompts(t, events, prompts...)
	requireChildren(t, events, 2)
}
