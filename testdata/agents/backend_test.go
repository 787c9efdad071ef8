//go:build agents && linux

package agents

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

// nothingToLearn is a valid reply with no lines.
const nothingToLearn = `{"skills": []}`

func TestAnAgentServesAsTheModel(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	for _, a := range []agent{claudeCode{}, codex{}, openCode{}, openCode2{}} {
		t.Run(a.name(), func(t *testing.T) {
			m := newMachine(t)
			model := newModel(t, a, session{steps: slices.Repeat([]step{say(nothingToLearn)}, 20)})
			knack := m.backEnd(t, a, model.url)

			if out := knack("doctor"); !strings.Contains(out, " answers") {
				t.Fatalf("the doctor says:\n%s", out)
			}
			probes, _ := model.finish()
			var status client.Status
			must(t, json.Unmarshal([]byte(knack("status", "--json")), &status))
			if spent := status.Model.Today; len(probes) != 1 || spent.Input != len(probes[0])/4 || spent.Output == 0 {
				t.Errorf("after %d requests, knack counts %+v", len(probes), spent)
			}

			const private = "the heron lands at dusk"
			notes := filepath.Join(m.root, "notes.txt")
			writeFile(t, notes, []byte(private))
			m.write(t, ".agents/skills/heron/SKILL.md", "---\nname: heron\ndescription: Birds.\n---\n"+private)
			must(t, logtest.Session{ID: "one", Cwd: m.project, Script: `> Test as $heron and @` + notes + ` say.
				! ./scripts/test.sh
				FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'
				> No. From now on, never use the real rates in tests.
				$ RATES_FILE=tests/rates.json ./scripts/test.sh
				OK`}.WriteClaudeCode(filepath.Join(m.home, ".claude")))
			knack("learn", "--yes")

			requests, _ := model.finish()
			var sent strings.Builder
			for _, req := range requests {
				sent.WriteString(req.text())
				requireNoTools(t, a, req)
			}
			for text, want := range map[string]bool{"notes.txt": true, "heron and": true, private: false} {
				if strings.Contains(sent.String(), text) != want {
					t.Errorf("want %q sent: %t", text, want)
				}
			}
			var learnt struct{ Trajectories int }
			if must(t, json.Unmarshal([]byte(knack("learn", "--yes", "--json")), &learnt)); learnt.Trajectories != 1 {
				t.Errorf("knack read %d trajectories, want only the person's", learnt.Trajectories)
			}
			requireInNoFile(t, m.root, `Answer with {`, nothingToLearn, toJSON(nothingToLearn))
		})
	}
}

// backEnd makes an agent knack's model, and returns what runs knack.
func (m *machine) backEnd(t *testing.T, a agent, modelURL string) func(args ...string) string {
	t.Helper()
	c := a.prepare(t, m, modelURL, session{})
	if o, ok := a.(openCode2); ok {
		c.program, c.env = "opencode", append(c.env, o.asOpenCode(t, m))
	}
	m.write(t, ".knack/config.yaml", "llm: {command: "+c.program+"}\n")
	if a == (codex{}) {
		// knack has Codex ignore its settings, so a wrapper names the scripted model.
		wrapper := filepath.Join(m.root, "bin", "codex")
		writeFile(t, wrapper, fmt.Appendf(nil, "#!/bin/sh\nshift\nexec %q exec -c model_provider=scripted -c '%s' \"$@\"\n",
			filepath.Join(installDir(), "bin", "codex"),
			`model_providers.scripted={name="scripted", base_url="`+modelURL+`/v1", env_key="SCRIPTED_API_KEY", wire_api="responses"}`))
		must(t, os.Chmod(wrapper, 0o700))
		c.env = append(c.env, "PATH="+filepath.Dir(wrapper)+":"+searchPath())
	}
	return func(args ...string) string {
		t.Helper()
		return m.run(t, command{program: "knack", args: args, env: c.env})
	}
}

// requireNoTools allows Codex the tools that it has no switch for, of which none is a shell.
func requireNoTools(t *testing.T, a agent, req request) {
	t.Helper()
	var body struct{ Tools []json.RawMessage }
	must(t, json.Unmarshal(req, &body))
	if a != (codex{}) && len(body.Tools) > 0 {
		t.Errorf("the request offers %s", body.Tools)
	}
	if shell := regexp.MustCompile(`(tools: \{ |"name":")(exec_command|shell\w*|write_stdin)`).Find(req); shell != nil {
		t.Errorf("the request offers %s", shell)
	}
}

// requireInNoFile looks everywhere below root but in knack's own folder.
func requireInNoFile(t *testing.T, root string, texts ...string) {
	t.Helper()
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".knack":
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		data, err := os.ReadFile(path)
		for _, text := range texts {
			if strings.Contains(string(data), text) {
				t.Errorf("%s holds %q", path, text)
			}
		}
		return err
	}))
}
