//go:build agents && linux

package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/adapter"
)

// openCode2 takes the settings of version 1. Its package also installs it as opencode2, so both fit on one PATH.
type openCode2 struct{ openCode }

func (openCode2) name() string { return "opencode-2" }

// command runs with a server of its own. The background service would outlive the test.
func (openCode2) command(args ...string) command {
	return command{program: "opencode2", args: append(args, "--standalone"), env: openCodeOffline}
}

func (o openCode2) prepare(t *testing.T, m *machine, modelURL string, s session) command {
	t.Helper()
	c := o.command(o.openCode.prepare(t, m, modelURL, s).args...)
	c.stdin = s.prompt
	return c
}

func (openCode2) shell(command, _ string) reply { return calling("shell", object{"command": command}) }

func (openCode2) read(path string) reply { return calling("read", object{"path": path}) }

func (openCode2) edit(path, before, after string) reply {
	return calling("edit", object{"path": path, "oldString": before, "newString": after})
}

func (openCode2) loadSkill(name string) []step {
	return []step{call("skill", object{"id": name}).onSeeing("<name>" + name + "</name>")}
}

// callKnack writes a script, which is the only way in which version 2 offers an MCP server's tools.
func (openCode2) callKnack(tool string, args object) step {
	return call("execute", object{"code": fmt.Sprintf("return await tools.knack.%s(%s)", tool, toJSON(args))})
}

// export writes what `opencode session export` prints for each session, under exports/.
func (o openCode2) export(t *testing.T, m *machine, dir string) {
	t.Helper()
	db := openSQLite(t, filepath.Join(m.home, openCodeDB))
	execSQL(t, db, "UPDATE session_message SET data = json_set(data, '$.text', '[removed]') WHERE type = 'system'")
	for _, id := range column(t, db, "SELECT id FROM session_v2") {
		writeFile(t, filepath.Join(dir, "exports", id+".json"), []byte(m.anonymous(m.run(t, o.command("session", "export", id)))))
	}
}

func (o openCode2) exportDatabase(t *testing.T, m *machine, dir string) {
	t.Helper()
	execSQL(t, openSQLite(t, filepath.Join(m.home, openCodeDB)), `UPDATE instruction_blob SET value = '"[removed]"'; DELETE FROM kv`)
	o.openCode.exportDatabase(t, m, dir)
}

// asOpenCode returns a PATH on which "opencode" is version 2.
func (openCode2) asOpenCode(t *testing.T, m *machine) string {
	t.Helper()
	bin := filepath.Join(m.root, "bin")
	must(t, os.Mkdir(bin, 0o700))
	must(t, os.Symlink(filepath.Join(installDir(), "bin", "opencode2"), filepath.Join(bin, "opencode")))
	return "PATH=" + bin + ":" + searchPath()
}

func TestOpenCode2ServesAsTheModelWithAStoredSignIn(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	m, o := newMachine(t), openCode2{}
	model := newModel(t, o, session{steps: []step{say(nothingToLearn)}})
	knack := m.backEnd(t, o, model.url)
	signIn := o.command("auth", "import")
	signIn.stdin = `[{"id": "cred_1", "integrationID": "scripted", "label": "Test", "active": true, "value": {"type": "key", "key": "dummy-stored"}}]`
	m.run(t, signIn)
	// Only the stored sign-in names a key now.
	settings, err := os.ReadFile(filepath.Join(m.home, openCodeSettings))
	must(t, err)
	m.write(t, openCodeSettings, strings.Replace(string(settings), `"apiKey":"dummy-key",`, "", 1))
	model.requireKey("dummy-stored")

	if out := knack("doctor"); !strings.Contains(out, " answers") {
		t.Fatalf("the doctor says:\n%s", out)
	}
	if left := column(t, openSQLite(t, filepath.Join(m.home, openCodeDB)), "SELECT id FROM session_v2"); len(left) > 0 {
		t.Errorf("the call left the sessions %q", left)
	}
}

func TestOneDatabaseHoldsBothVersionsOfOpenCode(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	m := newMachine(t)
	read := func() []adapter.Event {
		var events []adapter.Event
		for line := range strings.Lines(m.knack(t, "adapter", "read", filepath.Join(m.home, openCodeDB))) {
			var e adapter.Event
			must(t, json.Unmarshal([]byte(line), &e))
			events = append(events, e)
		}
		return events
	}
	m.play(t, openCode{}, roundVAT)
	before := read()
	m.play(t, openCode2{}, shortenTerms) // version 2 copies the old session meanwhile
	m.play(t, openCode2{}, session{args: []string{"--session", before[0].ID}, prompt: "Test it in the background.", steps: []step{
		call("shell", object{"command": failingTests, "background": true}).onSeeing("rounded half up"),
		run("sleep 3", ""),
		say("It fails.").onSeeing(testsError),
	}})

	var prompts []string
	failures := 0
	after := read()
	for _, e := range after {
		if e.Type == adapter.PromptEvent {
			prompts = append(prompts, e.Text.String())
		}
		if e.Status == adapter.Failed && e.Command == failingTests && strings.Contains(e.Output.String(), testsError) {
			failures++
		}
	}
	want := []string{roundVAT.prompt, "Test it in the background.", shortenTerms.prompt}
	slices.Sort(prompts)
	if slices.Sort(want); !slices.Equal(prompts, want) || failures != 3 {
		t.Errorf("got %d of 3 failures, and the prompts %q", failures, prompts)
	}
	for _, e := range before {
		if !strings.Contains(toJSON(after), toJSON(e)) {
			t.Errorf("the upgrade changed %s", toJSON(e))
		}
	}
}

// Without the permission that the other tests give, OpenCode refuses files outside the project.
func TestOpenCodeOpensASkillsReferences(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	const fact = "Rates change on the first of July."
	for _, a := range []agent{openCode{}, openCode2{}} {
		t.Run(a.name(), func(t *testing.T) {
			m := newMachine(t)
			ask(t, m, a) // which leaves the agent's home folder
			for day, id := range []string{"one", "two"} {
				s := logtest.Session{ID: id, Cwd: m.project, Day: day, Script: twoLessons}
				must(t, s.WriteClaudeCode(filepath.Join(m.home, ".claude")))
			}
			m.knack(t, "learn", "--yes")
			for folder, text := range map[string]string{m.project: fixedTests, m.home: quotedPattern} {
				skill := skillHolding(t, m, text)
				link := filepath.Join(folder, ".agents", "skills", skill)
				target, err := filepath.EvalSymlinks(link)
				if must(t, err); target == link {
					t.Fatalf("%s is not a link", link)
				}
				writeFile(t, filepath.Join(target, "references", "rates.md"), []byte(fact))
				m.play(t, askingFirst{a}, session{title: "Rates", prompt: "When do rates change?", steps: append(a.loadSkill(skill),
					readBesideSkill("references/rates.md"),
					say("In July.").onSeeing(fact),
				)})
			}
			requireCleanStatus(t, m)
		})
	}
}

// readBesideSkill reads a file in the folder that OpenCode named for the skill that it loaded.
func readBesideSkill(name string) step {
	return func(tools toolbox, req request) (reply, error) {
		_, rest, found := strings.Cut(req.text(), "Base directory for this skill: ")
		if !found {
			return reply{}, errors.New("the request names no skill's folder")
		}
		dir, _, _ := strings.Cut(rest, "\n")
		return tools.read(filepath.Join(dir, name)), nil
	}
}

// askingFirst is OpenCode with its default permissions.
type askingFirst struct{ agent }

func (a askingFirst) prepare(t *testing.T, m *machine, modelURL string, s session) command {
	t.Helper()
	c := a.agent.prepare(t, m, modelURL, s)
	data, err := os.ReadFile(filepath.Join(m.home, openCodeSettings))
	must(t, err)
	var settings object
	must(t, json.Unmarshal(data, &settings))
	delete(settings, "permission")
	m.write(t, openCodeSettings, toJSON(settings))
	return c
}
