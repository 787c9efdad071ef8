//go:build agents && linux

package agents

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

type openCode struct{}

func (openCode) name() string { return "opencode" }

const (
	openCodeDB       = ".local/share/opencode/opencode.db"
	openCodeSettings = ".config/opencode/opencode.json"
)

var openCodeOffline = []string{
	"OPENCODE_DISABLE_AUTOUPDATE=1",
	"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
	"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
	"OPENCODE_DISABLE_MODELS_FETCH=1",
	"OPENCODE_DISABLE_SHARE=1",
	"npm_config_offline=true",
}

func (openCode) prepare(t *testing.T, m *machine, modelURL string, s session) command {
	t.Helper()
	limits := object{"limit": object{"context": 200_000, "output": 8_000}}
	m.write(t, openCodeSettings, toJSON(object{
		"model":             "scripted/scripted",
		"small_model":       "scripted/" + sideModel,
		"enabled_providers": []string{"scripted"},
		"permission":        object{"*": "allow"},
		"provider": object{"scripted": object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": object{"baseURL": modelURL + "/v1", "apiKey": "dummy-key"},
			"models":  object{"scripted": limits, sideModel: limits},
		}},
	}))
	// As an argument, the prompt would be stored inside quotes.
	return command{program: "opencode", args: append([]string{"run"}, s.args...), stdin: s.prompt, env: openCodeOffline}
}

func (openCode) shell(command, description string) reply {
	return calling("bash", object{"command": command, "description": description})
}

func (openCode) read(path string) reply {
	return calling("read", object{"filePath": path})
}

func (openCode) edit(path, before, after string) reply {
	return calling("edit", object{"filePath": path, "oldString": before, "newString": after})
}

func (openCode) loadSkill(name string) []step {
	return []step{call("skill", object{"name": name}).onSeeing("<name>" + name + "</name>")}
}

// export writes what `opencode export` prints for each session, under exports/.
func (openCode) export(t *testing.T, m *machine, dir string) {
	t.Helper()
	db := openSQLite(t, filepath.Join(m.home, openCodeDB))
	for _, id := range column(t, db, "SELECT id FROM session") {
		out := m.run(t, command{program: "opencode", args: []string{"export", id}, env: openCodeOffline})
		if !json.Valid([]byte(out)) {
			t.Fatalf("opencode export %s printed no JSON:\n%s", id, out)
		}
		writeFile(t, filepath.Join(dir, "exports", id+".json"), []byte(m.anonymous(out)))
	}
}

// exportDatabase copies the sessions as OpenCode keeps them. It spoils the original.
func (openCode) exportDatabase(t *testing.T, m *machine, dir string) {
	t.Helper()
	db := openSQLite(t, filepath.Join(m.home, openCodeDB))
	execSQL(t, db, "UPDATE event SET data = '{}'") // every earlier revision of every row
	m.exportSQLite(t, db, filepath.Join(dir, openCodeDB))
}
