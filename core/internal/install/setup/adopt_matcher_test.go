package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

func TestAHookFromWindowsForFewerToolsIsAdopted(t *testing.T) {
	var m adapter.Manifest
	manifest := `{"name": "notes", "setup": {"settings": [{"paths": [["~/n.json"]], "syntax": "json", "entries": [
		{"runs": "hook", "key": ["hooks"], "item": true, "value": {"matcher": "Bash|PowerShell", "command": "{command}"}}]}]}}`
	if err := json.Unmarshal([]byte(manifest), &m); err != nil {
		t.Fatal(err)
	}
	home := place.Resolved(t.TempDir())
	path := filepath.Join(home, "n.json")
	if err := os.WriteFile(path, []byte(`{"hooks": [{"matcher": "Bash", "command": "C:/\"Users/Ann Lee/knack.exe\" hook notes"}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	l := ledger{Files: map[string]registration{}}
	l.adopt(place.Env{Home: home, Getenv: func(string) string { return "" }}, []adapter.Manifest{m}, Launcher{Program: "/bin/knack"})
	if got := l.Files[path].Entries; len(got) != 1 {
		t.Errorf("adopted %v, want the one hook", got)
	}
}
