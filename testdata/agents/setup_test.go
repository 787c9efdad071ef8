//go:build agents && linux

package agents

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// A hookedAgent takes a hook and an MCP server.
type hookedAgent interface {
	agent
	// callKnack calls a tool of knack's server.
	callKnack(tool string, args object) step
	// consent is the arguments that stand for what a person would allow when asked.
	consent() []string
}

func (claudeCode) callKnack(tool string, args object) step { return call("mcp__knack__"+tool, args) }
func (claudeCode) consent() []string                       { return []string{"--allowedTools", "mcp__knack"} }

func (c codex) callKnack(tool string, args object) step {
	return func(toolbox, request) (reply, error) { return c.script("mcp__knack__"+tool, args), nil }
}
func (codex) consent() []string { return []string{"--dangerously-bypass-hook-trust"} }

func (openCode) callKnack(tool string, args object) step { return call("knack_"+tool, args) }
func (openCode) consent() []string                       { return nil }

const hintLead = "knack has a fix for this failure"

func TestAfterSetupEachAgentGetsAnothersFix(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	agents := []hookedAgent{claudeCode{}, codex{}, openCode{}, openCode2{}}
	for i, a := range agents {
		t.Run(a.name(), func(t *testing.T) {
			m := newMachine(t)
			for _, s := range []session{roundVAT, shortenTerms} {
				m.play(t, agents[(i+2)%len(agents)], s)
				m.git(t, "commit", "--all", "--message", s.title)
			}
			m.knack(t, "learn", "--yes")
			skill := skillHolding(t, m, testsFix)
			play := func(steps ...step) []request {
				return m.play(t, setUp{a}, session{title: "Running the tests", args: a.consent(), prompt: "Run the tests.", steps: steps})
			}

			ask(t, m, a) // which leaves the agent's home folder
			sent := play(
				run(failingTests, "Run the tests"),
				run(failingTests, "Run the tests again").onSeeing(hintLead),
				run(fixedTests, "Run the tests as hinted"),
				say("The tests pass.").onSeeing(testsPassed))
			requireHintAfterFailure(t, sent)
			if n := strings.Count(sent[3].text(), hintLead); n != 1 {
				t.Errorf("the model got %d hints for one cause", n)
			}
			requireUses(t, m, skill, 1)

			t.Run("mcp", func(t *testing.T) {
				sent := m.play(t, setUp{a}, session{title: "Looking it up", args: a.consent(), prompt: "How do I run the tests?", steps: []step{
					// OpenCode 2 does not wait for its MCP servers to connect, and a scripted model answers at once.
					run("sleep 3", "Think"),
					a.callKnack("search_skills", object{"query": testsError}),
					a.callKnack("get_skill", object{"name": skill}),
					say("With the sample rates.").onSeeing(testsFix),
				}})
				if before, after := strings.Count(sent[1].text(), skill), strings.Count(sent[2].text(), skill); after <= before {
					t.Errorf("search_skills did not name %s", skill)
				}
				requireUses(t, m, skill, 2)
			})
		})
	}
}

// requireHintAfterFailure looks at the requests before and after a failed command. The brief may have the fix in both.
func requireHintAfterFailure(t *testing.T, sent []request) {
	t.Helper()
	before, after := sent[0].text(), sent[1].text()
	if strings.Contains(before, hintLead) || !strings.Contains(after, hintLead) || strings.Count(after, testsFix) <= strings.Count(before, testsFix) {
		t.Error("the fix did not come with the request after the failure")
	}
}

// setUp is an agent with which knack is registered, after the settings for the scripted model have been written.
type setUp struct{ hookedAgent }

func (a setUp) prepare(t *testing.T, m *machine, modelURL string, s session) command {
	t.Helper()
	c := a.hookedAgent.prepare(t, m, modelURL, s)
	m.knack(t, "setup", "--yes")
	return c
}

// requireUses reads the new logs, and counts the sessions that used a skill.
func requireUses(t *testing.T, m *machine, skill string, want int) {
	t.Helper()
	m.knack(t, "learn", "--yes")
	type listed struct {
		Name string `json:"name"`
		Uses int    `json:"uses"`
	}
	var skills []listed
	must(t, json.Unmarshal([]byte(m.knack(t, "skill", "list", "--json")), &skills))
	if !slices.Contains(skills, listed{skill, want}) {
		t.Errorf("want %d uses of %s, got %+v", want, skill, skills)
	}
}
