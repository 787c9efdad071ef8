package checkout

import (
	"encoding/json"
	"io/fs"
	"path"
	"strings"

	"github.com/tailscale/hujson"
)

// manifest is what matters here of a package.json or a deno.json.
type manifest struct {
	Scripts, Tasks                map[string]json.RawMessage
	Workspaces, Workspace         json.RawMessage
	Dependencies, DevDependencies map[string]json.RawMessage
}

func unmarshalWithComments(data []byte, into any) error {
	data, err := hujson.Standardize(append(data, '\n')) // which ends a last comment
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func readPackage(t *tree, dir string) (ts tasks, found bool) {
	var file manifest
	found = t.decode(json.Unmarshal, &file, dir, "package.json")
	for name, script := range file.Scripts {
		var body string
		_ = json.Unmarshal(script, &body) // people put lists of comments here too
		ts.add(name, body)
	}
	return ts, found
}

func readDeno(t *tree, dir string) (ts tasks, found bool) {
	var file manifest
	found = t.decode(unmarshalWithComments, &file, dir, "deno.json", "deno.jsonc")
	for name := range file.Tasks {
		ts.add(name, "")
	}
	return ts, found
}

func denoElsewhere(t *tree, dir, _, task string) bool {
	return t.search(dir, 4, func(name string, entry fs.DirEntry) bool {
		read := map[string]func(*tree, string) (tasks, bool){"package.json": readPackage, "deno.json": readDeno, "deno.jsonc": readDeno}[entry.Name()]
		if read == nil {
			return false
		}
		ts, _ := read(t, path.Dir(name))
		return ts.has(task)
	})
}

// usualScripts are names that projects give their scripts, and packages do not give their programs.
var usualScripts = setOf("test build lint dev start check format fmt typecheck type-check clean e2e generate")

// packageElsewhere looks in the other packages of a workspace, and at the programs that dependencies install.
func packageElsewhere(t *tree, dir, command, task string) bool {
	if task == "start" && t.has(path.Join(dir, "server.js")) {
		return true
	}
	// These three run an installed program if no script has the name.
	runsPrograms := (command == "pnpm" || command == "yarn" || command == "bun") && !strings.Contains(task, ":")
	for ; ; dir = path.Dir(dir) {
		var file manifest
		t.decode(json.Unmarshal, &file, dir, "package.json")
		if runsPrograms && t.mayInstall(dir, file, task) {
			return true
		}
		isWorkspace := file.Workspaces != nil || t.has(path.Join(dir, "pnpm-workspace.yaml"))
		if isWorkspace && t.search(dir, 4, func(name string, entry fs.DirEntry) bool {
			if entry.Name() != "package.json" {
				return false
			}
			ts, _ := readPackage(t, path.Dir(name))
			return ts.has(task)
		}) {
			return true
		}
		if dir == "." {
			return false
		}
	}
}

// mayInstall reports whether the dependencies of the package in dir may bring a program of this name.
func (t *tree) mayInstall(dir string, file manifest, program string) bool {
	if file.Dependencies[program] != nil || file.DevDependencies[program] != nil {
		return true
	}
	if installed := path.Join(dir, "node_modules", ".bin"); t.isDir(installed) {
		return t.has(path.Join(installed, program))
	}
	return len(file.Dependencies)+len(file.DevDependencies) > 0 && !usualScripts[program]
}
