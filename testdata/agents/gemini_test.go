//go:build agents && linux

package agents

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

const geminiLogs = ".gemini/tmp"

// geminiCLI is not among everyAgent, since it looks for a project's skills only in the folder where it starts.
type geminiCLI struct {
	// compress makes it compress its history whenever it can.
	compress bool
}

func (geminiCLI) name() string { return "gemini-cli" }

func (g geminiCLI) prepare(t *testing.T, m *machine, modelURL string, s session) command {
	t.Helper()
	settings := object{
		"security":  object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":   object{"usageStatisticsEnabled": false},
		"telemetry": object{"enabled": false},
		"general":   object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	}
	if g.compress {
		settings["model"] = object{"compressionThreshold": 0.000001}
	}
	m.write(t, ".gemini/settings.json", toJSON(settings))
	args := []string{"--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", s.prompt}
	return command{program: "gemini", args: append(args, s.args...), env: []string{
		"GOOGLE_GEMINI_BASE_URL=" + modelURL,
		"GEMINI_API_KEY=dummy-key",
		"GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_NO_RELAUNCH=true",
		"METADATA_SERVER_DETECTION=none",
	}}
}

func (geminiCLI) shell(command, description string) reply {
	return calling("run_shell_command", object{"command": command, "description": description})
}

func (geminiCLI) read(path string) reply {
	return calling("read_file", object{"file_path": path})
}

func (geminiCLI) edit(path, before, after string) reply {
	return calling("replace", object{"file_path": path, "instruction": "Change the line.", "old_string": before, "new_string": after})
}

func (geminiCLI) loadSkill(name string) []step {
	return []step{call("activate_skill", object{"name": name}).onSeeing("<name>" + name + "</name>")}
}

// delegate returns the step that starts a sub-agent, then the sub-agent's own.
func (geminiCLI) delegate() []step {
	return []step{
		call("invoke_agent", object{"agent_name": "generalist", "prompt": "Compare the schemas."}),
		run("./scripts/gen-schema.sh | diff - schema.json", "Compare the schemas"),
		call("complete_task", object{"result": object{"response": "There is no difference."}}),
	}
}

func (geminiCLI) export(t *testing.T, m *machine, dir string) {
	t.Helper()
	context := regexp.MustCompile(`(<session_context>).*?(\\n- \*\*Workspace Directories:\*\*\\n[^\\]*\\n).*?(</session_context>)`)
	m.exportFiles(t, dir, geminiLogs+"/*/chats/**/*.jsonl", func(row string) string {
		if strings.Contains(row, `"status":"scheduled"`) {
			row = blank(row, "toolCalls.*.description")
		}
		return context.ReplaceAllString(row, "${1}"+removed+"${2}${3}")
	})
}

func (geminiCLI) callKnack(tool string, args object) step { return call("mcp_knack_"+tool, args) }
func (geminiCLI) consent() []string                       { return nil }

func TestGeminiCLI(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	m, a := newMachine(t), geminiCLI{}
	for _, s := range []session{roundVAT, shortenTerms} {
		m.play(t, a, s)
		m.git(t, "commit", "--all", "--message", s.title)
	}
	m.knack(t, "learn", "--yes")
	skill := skillHolding(t, m, testsFix)
	requireCleanStatus(t, m)

	t.Run("skill", func(t *testing.T) {
		if told := ask(t, m, a, a.loadSkill(skill)...); !strings.Contains(told, fixedTests) {
			t.Errorf("the model was not sent %q", fixedTests)
		}
		requireUses(t, m, skill, 1)
		if offers := geminiEvents(t, m, adapter.OfferedEvent); len(offers) != 1 || !slices.Contains(offers[0].Names, skill) {
			t.Errorf("want one offer of %s, got %+v", skill, offers)
		}
	})
	t.Run("hint", func(t *testing.T) {
		sent := m.play(t, setUp{a}, session{prompt: "Run the tests.", steps: []step{
			run(failingTests, "Run the tests"),
			run(fixedTests, "Run the tests as hinted").onSeeing(hintLead),
			say("The tests pass.").onSeeing(testsPassed),
		}})
		requireHintAfterFailure(t, sent)
		requireUses(t, m, skill, 2)
	})
	t.Run("mcp", func(t *testing.T) {
		m.play(t, setUp{a}, session{prompt: "How do I run the tests?", steps: []step{
			a.callKnack("get_skill", object{"name": skill}),
			say("With the sample rates.").onSeeing(testsFix),
		}})
		requireUses(t, m, skill, 3)
	})
}

// Compression writes the history that it keeps again, and a sub-agent's task looks like a prompt.
func TestGeminiCLIPromptsAreWhatWasTyped(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	m := newMachine(t)
	prompts, resume := []string{"Is the schema up to date?", "Thanks.", "What is not committed?"}, []string{"--resume", "latest"}
	m.play(t, geminiCLI{}, session{prompt: prompts[0], steps: append(geminiCLI{}.delegate(),
		run("seq 4000", "Print enough to be worth compressing"),
		say("It is."),
	)})
	m.play(t, geminiCLI{}, session{args: resume, prompt: prompts[1], steps: []step{say("You are welcome.")}})
	summary := "<state_snapshot>The schema is up to date.</state_snapshot>"
	m.play(t, geminiCLI{compress: true}, session{args: resume, prompt: prompts[2], steps: []step{
		say(summary), say(summary), // the second checks the first
		say("Nothing.").onSeeing(summary).onSeeing(prompts[1]),
	}})

	var got []string
	for _, e := range geminiEvents(t, m, adapter.PromptEvent) {
		got = append(got, e.Text.String())
	}
	if !slices.Equal(got, prompts) {
		t.Errorf("got the prompts %q, want %q", got, prompts)
	}
	runs := geminiEvents(t, m, adapter.TrajectoryEvent)
	if len(runs) != 2 || runs[0].Parent != runs[1].ID && runs[1].Parent != runs[0].ID || runs[0].Cwd != m.project || runs[1].Cwd != m.project {
		t.Errorf("want a run and its sub-agent in %s, got %+v", m.project, runs)
	}
}

func geminiEvents(t *testing.T, m *machine, kind adapter.EventType) (events []adapter.Event) {
	t.Helper()
	for line := range strings.Lines(m.knack(t, "adapter", "read", filepath.Join(m.home, geminiLogs))) {
		var e adapter.Event
		if must(t, json.Unmarshal([]byte(line), &e)); e.Type == kind {
			events = append(events, e)
		}
	}
	return events
}
