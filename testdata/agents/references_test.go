//go:build agents && linux

package agents

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const styleRule = "Amounts are written in whole cents."

// askingClaude is Claude Code with nothing allowed in advance, as people run it.
type askingClaude struct{ claudeCode }

func (a askingClaude) prepare(t *testing.T, m *machine, modelURL string, s session) command {
	t.Helper()
	c := a.claudeCode.prepare(t, m, modelURL, s)
	c.args = []string{"--print", "--permission-mode", "manual"}
	return c
}

// openReference reads a skill's reference from the folder that the agent has told the model of.
func openReference(skill string) step {
	return func(tools toolbox, req request) (reply, error) {
		told := req.text()
		if found := regexp.MustCompile(`Base directory for this skill: (.+)`).FindStringSubmatch(told); found != nil {
			return tools.read(found[1] + "/references/style.md"), nil
		}
		r, err := codex{}.loadSkill(skill)[0](tools, req)
		if err != nil {
			return r, fmt.Errorf("the skill's folder is not named: %w", err)
		}
		r.call.script = strings.Replace(r.call.script, "SKILL.md", "references/style.md", 1)
		return r, nil
	}
}

func TestAgentsOpenASkillsReferences(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	m := newMachine(t)
	agents := []agent{askingClaude{}, codex{}}
	for _, s := range []session{roundVAT, shortenTerms} {
		m.play(t, codex{}, s)
		m.git(t, "commit", "--all", "--message", s.title)
	}
	ask(t, m, claudeCode{}) // which leaves its home folder
	m.knack(t, "learn", "--yes")
	ofProject := skillHolding(t, m, testsFix)
	m.write(t, ".knack/config.yaml", "watcher:\n  edit_settle_seconds: 0\n")
	writeFile(t, filepath.Join(m.project, ".agents/skills", ofProject, "references/style.md"), []byte(styleRule+"\n"))
	m.write(t, "invoices/SKILL.md", "---\nname: invoices\ndescription: Use it to write invoices.\n---\nSee references/style.md.\n")
	m.write(t, "invoices/references/style.md", styleRule+"\n")
	m.knack(t, "import", filepath.Join(m.home, "invoices"), "--yes")
	m.knack(t, "learn", "--yes")

	requireOpened := func(name string, skills ...string) {
		for _, a := range agents {
			t.Run(name+" "+a.name(), func(t *testing.T) {
				for _, skill := range skills {
					if told := ask(t, m, a, append(a.loadSkill(skill), openReference(skill))...); !strings.Contains(told, styleRule) {
						t.Errorf("the reference of %s did not reach the model", skill)
					}
				}
			})
		}
		requireCleanStatus(t, m)
	}
	requireOpened("without setup", ofProject)

	m.write(t, "work/shop/.gitignore", "__pycache__/\n!.claude/skills/**\n!.agents/skills/**\n")
	m.git(t, "commit", "--all", "--message", "Share skills")
	m.knack(t, "learn", "--yes")
	m.knack(t, "setup", "--yes")
	m.subfolder = "tests"
	requireOpened("in a subfolder", ofProject, "invoices")

	m.git(t, "worktree", "add", "../../second")
	ask(t, m, askingClaude{}, run("ls", "List the tests")) // after which the hook fills the worktree
	m.subfolder = "../second"
	requireOpened("in a new worktree", ofProject)
}
