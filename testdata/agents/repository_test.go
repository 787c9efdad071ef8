//go:build agents && linux

package agents

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
)

const exportedRule = "always keep prices in whole cents"

func TestACloneWithNoKnackHasTheExportedSkillsAndRules(t *testing.T) {
	notOnUpdate(t)
	author := newMachine(t)
	for day, id := range []string{"one", "two"} {
		s := logtest.Session{ID: id, Cwd: author.project, Day: day, Script: "> From now on, " + exportedRule + ".\n" + twoLessons}
		must(t, s.WriteClaudeCode(filepath.Join(author.home, ".claude")))
	}
	author.knack(t, "learn", "--yes")
	skill := skillHolding(t, author, fixedTests)
	// Gemini CLI gets the rules only in a repository that has a GEMINI.md.
	writeFile(t, filepath.Join(author.project, "GEMINI.md"), []byte("Be brief.\n"))
	author.knack(t, "export", "--repo", ".")
	author.git(t, "add", "--all")
	author.git(t, "commit", "--message", "Share what the agents have learnt")

	// Knack has never run in this home.
	teammate := newMachine(t)
	clone := filepath.Join(teammate.home, "work", "clone")
	teammate.git(t, "clone", author.project, clone)
	teammate.project = clone
	for _, a := range []agent{claudeCode{}, codex{}, geminiCLI{}, openCode{}} {
		t.Run(a.name(), func(t *testing.T) {
			sent := teammate.play(t, a, session{title: "Running the tests", prompt: "How do I run the tests?", steps: append(a.loadSkill(skill), say("I know now."))})
			first, last := sent[0].text(), sent[len(sent)-1].text()
			if !strings.Contains(first, skill) {
				t.Errorf("the first request does not list %s", skill)
			}
			if n := strings.Count(first, exportedRule); n != 1 {
				t.Errorf("the first request has the rule %d times, want once", n)
			}
			if strings.Contains(first, fixedTests) || !strings.Contains(last, fixedTests) {
				t.Error("the fix did not come with loading the skill")
			}
			if strings.Contains(last, quotedPattern) {
				t.Error("a lesson about the author's shell reached the clone")
			}
		})
	}
}
