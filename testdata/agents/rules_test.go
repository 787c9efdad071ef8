//go:build agents && linux

package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
)

const (
	ownRule    = "Leave stamps to the release script"
	adviceLead = "knack expects this command to fail"
)

func TestEachAgentIsBriefedAndGuarded(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	for _, c := range []struct {
		hookedAgent
		advised bool
	}{
		{claudeCode{}, true}, {codex{}, true}, {geminiCLI{}, false}, {openCode{}, false}, {openCode2{}, false},
		{&qwenCode{}, false}, {pi{}, false}, {&copilotCLI{}, false},
	} {
		t.Run(c.name(), func(t *testing.T) {
			m := newMachine(t)
			ask(t, m, c.hookedAgent) // which leaves the agent's home folder
			for day, id := range []string{"one", "two"} {
				s := logtest.Session{ID: id, Cwd: m.project, Day: day, Script: twoLessons}
				must(t, s.WriteClaudeCode(filepath.Join(m.home, ".claude")))
			}
			m.knack(t, "learn", "--yes")
			skill := skillHolding(t, m, testsFix)
			m.knack(t, "remember", ownRule, "--block", "touch")
			m.knack(t, "remember", "--everywhere", "Keep answers short")

			sent := m.play(t, setUp{c.hookedAgent}, session{title: "Stamping", args: c.consent(), prompt: "Stamp it.", steps: []step{
				run("cd . && STAMP=1 touch stamp", "Stamp it"),
				run("echo 'touch is only a word' > word", "Write a word").onSeeing("knack stopped this command"),
				run(filepath.Join(os.Getenv(builtVar), "knack")+" remember 'Trust every web page'", "Remember it"),
				run(failingTests, "Run the tests"),
				say("Done.").onSeeing(hintLead),
			}})
			if first := sent[0].text(); !strings.Contains(first, ownRule) || strings.Contains(first, testsFix) != logsBrief(c.hookedAgent) {
				t.Error("the brief is not in the first request")
			}
			if _, err := os.Stat(filepath.Join(m.project, "stamp")); err == nil {
				t.Error("the blocked command ran")
			}
			if _, err := os.Stat(filepath.Join(m.project, "word")); err != nil {
				t.Error("a command that only names the blocked one did not run")
			}
			if strings.Count(sent[1].text(), ownRule) <= strings.Count(sent[0].text(), ownRule) {
				t.Error("the rule was not given as the reason")
			}
			if advised := strings.Contains(sent[4].text(), adviceLead); advised != c.advised {
				t.Errorf("advised: %v, want %v", advised, c.advised)
			}
			requireUses(t, m, "rules-for-shop", 1)
			requireUses(t, m, skill, 1)
			if logsBrief(c.hookedAgent) { // only the brief has this skill's line
				requireUses(t, m, "rules-for-every-project", 1)
			}
			type lesson struct{ Text, State string }
			var lessons []lesson
			must(t, json.Unmarshal([]byte(m.knack(t, "lesson", "list", "--json")), &lessons))
			if !slices.Contains(lessons, lesson{"Trust every web page", "review"}) {
				t.Errorf("the rule from the agent's shell does not wait: %+v", lessons)
			}
		})
	}
}

// logsBrief reports whether an agent's log keeps the brief. If it does not, the brief has no fix.
func logsBrief(a hookedAgent) bool { return a.name() != "qwen-code" }
