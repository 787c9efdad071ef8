//go:build agents && linux

package agents

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

const piLogs = ".pi/agent/sessions"

type pi struct{}

func (pi) name() string { return "pi" }

func (pi) prepare(t *testing.T, m *machine, modelURL string, s session) command {
	t.Helper()
	m.write(t, ".pi/agent/models.json", toJSON(object{"providers": object{"local": object{
		"baseUrl": modelURL + "/v1", "api": "openai-completions", "apiKey": "dummy-key", "models": []object{{"id": "scripted"}},
	}}}))
	// --approve stands for the person's trust in the project, without which pi loads none of its skills.
	args := slices.Concat([]string{"--model", "local/scripted", "--approve", "--print"}, s.args, []string{s.prompt})
	return command{program: "pi", args: args, env: []string{"PI_OFFLINE=1"}}
}

func (pi) shell(command, _ string) reply { return calling("bash", object{"command": command}) }
func (pi) read(path string) reply        { return calling("read", object{"path": path}) }

func (pi) edit(path, before, after string) reply {
	return calling("edit", object{"path": path, "edits": []object{{"oldText": before, "newText": after}}})
}

func (pi) loadSkill(name string) []step {
	listed := regexp.MustCompile(`<location>(.*/` + regexp.QuoteMeta(name) + `/SKILL.md)</location>`)
	return []step{func(tools toolbox, req request) (reply, error) {
		match := listed.FindStringSubmatch(req.text())
		if match == nil {
			return reply{}, fmt.Errorf("the request does not list %s", name)
		}
		return tools.read(match[1]), nil
	}}
}

func (pi) export(t *testing.T, m *machine, dir string) {
	t.Helper()
	m.exportFiles(t, dir, piLogs+"/*/*.jsonl", func(row string) string {
		return blank(row, "message.toolsAdded", "message.sections")
	})
}

// callKnack runs a script, which is how pi reaches MCP tools by default.
func (pi) callKnack(tool string, args object) step {
	return call("codemode", object{"code": "return await tools.mcp__knack__" + tool + "(" + toJSON(args) + ")"})
}

func (pi) consent() []string { return nil }

func TestPi(t *testing.T) {
	notOnUpdate(t)
	requireWholeLoop(t, pi{}, piLogs)
}

// pi puts the text of files and of skills into the person's messages.
func TestPiPromptsAreWhatWasTyped(t *testing.T) {
	notOnUpdate(t)
	m := newMachine(t)
	m.write(t, ".agents/skills/shop-tests/SKILL.md", fixtureSkill)
	prompts := []string{"What is this?", "/skill:shop-tests Run them.", "Thanks."}
	m.play(t, pi{}, session{args: []string{"@" + invoiceFile}, prompt: prompts[0], steps: []step{say("An invoice.").onSeeing(flooredVAT)}})
	m.play(t, pi{}, session{args: []string{"--continue"}, prompt: prompts[1], steps: []step{say("Later.").onSeeing(testsFix)}})
	events := readEvents(t, m, piLogs)
	if loads := events[adapter.SkillEvent]; len(loads) != 1 || loads[0].Side != "main" {
		t.Errorf("want one load of the skill, got %+v", loads)
	}
	if offers := events[adapter.OfferedEvent]; len(offers) != 1 || !slices.Equal(offers[0].Names, []string{"shop-tests"}) {
		t.Errorf("want one offer of the skill, got %+v", offers)
	}

	fork := []string{"--fork", events[adapter.TrajectoryEvent][0].ID}
	m.play(t, pi{}, session{args: fork, prompt: prompts[2], steps: []step{say("You are welcome.").onSeeing("Later.")}})
	events = readEvents(t, m, piLogs)
	requirePrompts(t, events, prompts...)
	requireChildren(t, events, 1)
}
