//go:build agents && linux

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const fixturesDir = "../logs"

// TestRecordFixtures plays what testdata/logs/README.md describes.
func TestRecordFixtures(t *testing.T) {
	onlyOnUpdate(t)
	t.Run("aider", func(t *testing.T) {
		m := newMachine(t)
		for _, s := range aiderFixtures {
			m.play(t, aider{}, s)
		}
		aider{}.export(t, m, emptyDir(t, fixturesDir, "aider"))
	})
	t.Run("claude-code", func(t *testing.T) {
		m := playFixtures(t, claudeCode{}, []string{"--continue"}, []string{"--continue", "--fork-session"},
			delegate("Agent", object{"subagent_type": "general-purpose", "run_in_background": false}))
		claudeCode{}.export(t, m, emptyDir(t, fixturesDir, "claude-code"))
	})
	t.Run("codex", func(t *testing.T) {
		m := playFixtures(t, codex{}, []string{"resume", "--last"}, nil, nil)
		codex{}.export(t, m, emptyDir(t, fixturesDir, "codex"))
	})
	t.Run("gemini-cli", func(t *testing.T) {
		m := playFixtures(t, geminiCLI{}, []string{"--resume", "latest"}, nil, geminiCLI{}.delegate())
		geminiCLI{}.export(t, m, emptyDir(t, "../../adapters/gemini-cli/testdata/recorded/in"))
	})
	t.Run("copilot-cli", func(t *testing.T) {
		a := &copilotCLI{}
		m := playFixtures(t, a, []string{"--continue"}, nil, a.delegate())
		a.export(t, m, emptyDir(t, "../../adapters/copilot-cli/testdata/recorded/in"))
	})
	t.Run("pi", func(t *testing.T) {
		m := playFixtures(t, pi{}, []string{"--continue"}, nil, nil)
		pi{}.export(t, m, emptyDir(t, "../../adapters/pi/testdata/recorded/in"))
	})
	t.Run("qwen-code", func(t *testing.T) {
		a := &qwenCode{}
		m := playFixtures(t, a, []string{"--continue"}, []string{"--continue", "--fork-session"}, a.delegate())
		a.export(t, m, emptyDir(t, "../../adapters/qwen-code/testdata/recorded/in"))
	})
	t.Run("opencode", func(t *testing.T) {
		m := playFixtures(t, openCode{}, []string{"--continue"}, []string{"--continue", "--fork"},
			delegate("task", object{"subagent_type": "general"}))
		dir := emptyDir(t, fixturesDir, "opencode")
		openCode{}.export(t, m, dir)
		openCode{}.exportDatabase(t, m, dir)
	})
	t.Run("opencode-2", func(t *testing.T) {
		m := playFixtures(t, openCode2{}, []string{"--continue"}, []string{"--continue", "--fork"},
			delegate("subagent", object{"agent": "general"}))
		dir := emptyDir(t, fixturesDir, "opencode-2")
		openCode2{}.export(t, m, dir)
		openCode2{}.exportDatabase(t, m, dir)
	})
}

const fixtureSkill = `---
name: shop-tests
description: Use when running the tests of shop.
---
<!-- knack:skill=shop-tests side=main sha=0123456789abcdef0123456789abcdef01234567 -->

Set ` + testsFix + ` before ` + failingTests + `.
`

// playFixtures plays a session that finds the fix and one that loads a skill.
// It then resumes the second, and forks it if there are arguments for that.
func playFixtures(t *testing.T, a agent, resume, fork []string, subAgent []step) *machine {
	t.Helper()
	m := newMachine(t)
	m.play(t, a, roundVAT)

	m.write(t, ".claude/skills/shop-tests/SKILL.md", fixtureSkill)
	m.write(t, ".agents/skills/shop-tests/SKILL.md", fixtureSkill)
	m.play(t, a, session{title: "Run the tests", prompt: "Do the tests pass?", steps: append(a.loadSkill("shop-tests"),
		run(fixedTests, "Run the tests").onSeeing(testsFix),
		say("They pass.").onSeeing(testsPassed),
	)})
	m.play(t, a, session{args: resume, prompt: "Is the schema up to date?", steps: append(subAgent,
		say("It is.").onSeeing("They pass."),
	)})
	if fork != nil {
		m.play(t, a, session{args: fork, prompt: "What is not committed?", steps: []step{
			run("git status --short", "List the changes").onSeeing("They pass."),
			say("Only " + invoiceFile + "."),
		}})
	}
	return m
}

// delegate returns the step that starts a sub-agent, then the sub-agent's own.
func delegate(tool string, args object) []step {
	args["description"], args["prompt"] = "Check the schema", "Compare schema.json with what the generator prints."
	return []step{
		call(tool, args),
		run("./scripts/gen-schema.sh | diff - schema.json", "Compare the schemas"),
		say("There is no difference."),
	}
}

func onlyOnUpdate(t *testing.T) {
	t.Helper()
	if !*update {
		t.Skip("records only with -update")
	}
}

// emptyDir removes the last recording at a path and returns the path.
func emptyDir(t *testing.T, elem ...string) string {
	t.Helper()
	dir := filepath.Join(elem...)
	must(t, os.RemoveAll(dir))
	return dir
}

var aiderFixtures = []session{
	{
		title: "fix: round VAT to the nearest cent",
		args:  []string{"--read", "README.md", invoiceFile},
		prompt: typed(
			"/run "+failingTests, "y",
			"Why does that fail?", "y", "y",
			"{", "Round VAT to the nearest cent.", "", "Halves go up:", "- 0.5 becomes 1", "}",
			"/run "+fixedTests, "n",
			"/exit",
		),
		steps: []step{
			run(fixedTests, "").saying("The tests want a VAT table that only the servers have. Use the sample one:").onSeeing(testsError),
			edit(invoiceFile, flooredVAT, roundedVAT).saying("Adding 50 before the division rounds halves up.").onSeeing(testsPassed),
		},
	},
	{
		title: "feat: shorten the payment terms",
		prompt: typed(
			"/read-only shop/rates.py",
			"/add "+invoiceFile,
			"/ask Where do the rates come from?",
			"Make invoices due after 14 days.", "n",
			"/test "+failingTests,
			"!git status --short",
		),
		steps: []step{
			// A heading and a quote in a reply look like the person's input and Aider's notices.
			say("#### Where the rates come from\n\nThe docstring says:\n\n> VAT rates, which a nightly job publishes on the servers.\n\nThey are read on every call."),
			edit(invoiceFile, "    due_days: int = 30", "    due_days: int = 14").saying("Then refresh the schema:\n\n" + aider{}.shell(writeSchema, "").text),
			say("That failure is not from this change: the VAT table is missing.").onSeeing(testsError),
		},
	},
}

func typed(lines ...string) string { return strings.Join(lines, "\n") }
