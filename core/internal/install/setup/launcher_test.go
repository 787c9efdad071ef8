package setup

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

func TestAnEntryCanRunOnlyKnack(t *testing.T) {
	for entry, want := range map[string]string{
		`"runs": "mcp", "value": {"cmd": "{program}", "args": "{args}", "type": "stdio"}`: `x: {"args":["mcp","--rules"],"cmd":"/my bin/knack","type":"stdio"}`,
		`"runs": "hook", "value": {"command": "{command}"}`:                               `x: {"command":"'/my bin/knack' hook notes"}`,
		`"value": 1`: "x: 1",
		`"runs": "hook", "value": {"command": "{command} && make"}`:       "may run only knack",
		`"runs": "mcp", "value": {"command": ["make", "{program}"]}`:      "may run only knack",
		`"runs": "mcp", "value": {"command": "{argv}", "pre": "./other"}`: "may run only knack",
		`"runs": "mcp", "value": {"command": "{args}"}`:                   "may run only knack",
		`"value": {"keyHelper": "other"}`:                                 "may run only knack",
		`"value": {"command": "{command}"}`:                               "may run only knack",
	} {
		var m adapter.Manifest
		manifest := `{"name": "notes", "setup": {"settings": [{"paths": [["~/n.yaml"]], "syntax": "yaml", "entries": [{"key": ["x"], ` + entry + `}]}]}}`
		if err := json.Unmarshal([]byte(manifest), &m); err != nil {
			t.Fatal(err)
		}
		var got string
		if files, err := (Launcher{Program: "/my bin/knack"}).registrations(m); err != nil {
			got = err.Error()
		} else {
			got = describe(files[0].Entries[0])
		}
		if !strings.HasSuffix(got, want) {
			t.Errorf("%s gave %s, want %s", entry, got, want)
		}
	}
}
