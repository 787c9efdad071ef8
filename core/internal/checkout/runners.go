package checkout

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// runner is a program that runs the tasks which a file in the checkout defines.
type runner struct {
	programs []string
	// file is the usual name of that file.
	file  string
	looks lookup
	// read returns the tasks that a folder defines, and whether it has the runner's file.
	read func(t *tree, dir string) (_ tasks, found bool)
	// elsewhere, if set, reports whether the command may run a task that read did not give.
	elsewhere func(t *tree, dir, command, task string) bool
}

// lookup says where a runner looks for its file.
type lookup int

const (
	inFolder lookup = iota // only where it is run
	nearest                // there or above, as far as the first that it finds
	allAbove               // there and in every folder above
)

var runners = []runner{
	{[]string{"npm", "pnpm", "yarn", "bun"}, "package.json", nearest, readPackage, packageElsewhere},
	{[]string{"make"}, "Makefile", inFolder, readMakefile, makeElsewhere},
	{[]string{"just"}, "justfile", nearest, readJustfile, nil},
	{[]string{"mise"}, "mise.toml", allAbove, readMise, nil},
	{[]string{"task"}, "Taskfile.yml", nearest, readTaskfile, nil},
	{[]string{"deno"}, "deno.json", allAbove, readDeno, denoElsewhere},
	{[]string{"composer"}, "composer.json", nearest, readComposer, nil},
}

// tasks is what a runner's file defines.
type tasks struct {
	// bodies holds each task by name, with its command if that is worth showing.
	bodies map[string]string
	// others are aliases, and patterns in which "*" stands for any text.
	others []string
}

func (ts *tasks) add(name, body string) {
	if strings.Contains(name, "*") {
		ts.others = append(ts.others, name)
		return
	}
	if ts.bodies == nil {
		ts.bodies = map[string]string{}
	}
	ts.bodies[name] = body
}

func (ts *tasks) names() []string { return slices.Sorted(maps.Keys(ts.bodies)) }

func (ts *tasks) has(task string) bool {
	_, named := ts.bodies[task]
	return named || slices.ContainsFunc(ts.others, func(pattern string) bool {
		start, rest, wild := strings.Cut(pattern, "*")
		return pattern == task || wild && strings.HasPrefix(task, start) && strings.HasSuffix(task, rest[strings.LastIndex(rest, "*")+1:])
	})
}

// decode reads the first of the named files that dir has. One that does not parse makes the tree unsure.
func (t *tree) decode(unmarshal func([]byte, any) error, into any, dir string, names ...string) (found bool) {
	text, found := t.readFirst(dir, names...)
	if found && unmarshal([]byte(text), into) != nil {
		t.unsure = true
	}
	return found
}

var (
	justRecipe = regexp.MustCompile(`(?m)^@?([\w-]+)(?:[ \t]+[\w$*+][^\n]*?)?[ \t]*:(?:[^=]|\z)`)
	justAlias  = regexp.MustCompile(`(?m)^alias[ \t]+([\w-]+)`)
	justModule = regexp.MustCompile(`(?m)^mod\??[ \t]+([\w-]+)`)
	justOpen   = regexp.MustCompile(`(?m)^(?:import\??[ \t]+['"x]|!include|set[ \t]+fallback)`)
)

func readJustfile(t *tree, dir string) (ts tasks, found bool) {
	text, found := t.readFirst(dir, "justfile", "Justfile", ".justfile", "JUSTFILE", ".Justfile")
	for _, m := range justRecipe.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " ")+"\n", -1) {
		ts.add(m[1], "")
	}
	for _, m := range justAlias.FindAllStringSubmatch(text, -1) {
		ts.others = append(ts.others, m[1])
	}
	for _, m := range justModule.FindAllStringSubmatch(text, -1) {
		ts.add(m[1], "")
		ts.add(m[1]+"::*", "")
	}
	t.unsure = t.unsure || justOpen.MatchString(text)
	return ts, found
}

func readTaskfile(t *tree, dir string) (ts tasks, found bool) {
	var file struct{ Tasks, Includes map[string]yaml.Node }
	found = t.decode(yaml.Unmarshal, &file, dir, "Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml",
		"Taskfile.dist.yml", "Taskfile.dist.yaml", "taskfile.dist.yml", "taskfile.dist.yaml")
	for name, node := range file.Tasks {
		var task struct{ Aliases []string }
		_ = node.Decode(&task) // a task may be a bare command or a list
		ts.add(name, "")
		ts.others = append(ts.others, task.Aliases...)
	}
	t.unsure = t.unsure || len(file.Includes) > 0
	return ts, found
}

func readComposer(t *tree, dir string) (ts tasks, found bool) {
	var file struct {
		Scripts map[string]json.RawMessage
		Aliases map[string][]string `json:"scripts-aliases"`
		Config  struct {
			Plugins json.RawMessage `json:"allow-plugins"`
		}
	}
	found = t.decode(json.Unmarshal, &file, dir, "composer.json")
	for name := range file.Scripts {
		ts.add(name, "")
		ts.others = append(ts.others, file.Aliases[name]...)
	}
	t.unsure = t.unsure || strings.Contains(string(file.Config.Plugins), "true") // a plugin can add commands
	return ts, found
}

var (
	miseFolders = []string{".", "mise", ".mise", ".config", ".config/mise", ".config/mise/conf.d", ".mise/conf.d", "mise/conf.d"}
	miseConfig  = regexp.MustCompile(`^(?:\.config/)?\.?mise(?:/config|/conf\.d/[^/]+)?(?:\.[\w.-]+)?\.toml$`)
	miseTasks   = []string{"mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"}
	miseAlias   = regexp.MustCompile(`(?m)^(?:#|//) ?\[?(?i:mise)\]? +alias(?:es)? *=(.*)`)
	taskName    = regexp.MustCompile(`[\w:.-]+`)
)

func readMise(t *tree, dir string) (ts tasks, found bool) {
	sources := slices.Clone(miseTasks)
	for _, folder := range miseFolders {
		for _, entry := range t.list(path.Join(dir, folder)) {
			var file struct {
				Tasks  map[string]any
				Config struct{ Includes []string } `toml:"task_config"`
			}
			if name := path.Join(folder, entry.Name()); miseConfig.MatchString(name) && t.decode(toml.Unmarshal, &file, dir, name) {
				found, sources = true, append(sources, file.Config.Includes...)
				ts.addMiseTable(file.Tasks)
			}
		}
	}
	for _, source := range sources {
		source, ok := inProject(dir, source)
		switch {
		case !ok || strings.ContainsAny(source, "*{"):
			t.unsure = true
		case path.Ext(source) == ".toml":
			var table map[string]any
			t.decode(toml.Unmarshal, &table, ".", source)
			ts.addMiseTable(table)
		default:
			ts.addMiseFiles(t, source)
		}
	}
	return ts, found || len(ts.bodies) > 0
}

// addMiseTable takes tasks by name. Each is a command, a list of commands or a table.
func (ts *tasks) addMiseTable(table map[string]any) {
	for name, task := range table {
		ts.add(name, "")
		fields, _ := task.(map[string]any)
		aliases, _ := fields["alias"].([]any)
		for _, alias := range append(aliases, fields["alias"]) {
			if alias, ok := alias.(string); ok {
				ts.others = append(ts.others, alias)
			}
		}
	}
}

// addMiseFiles takes each file below dir as a task: test/unit.sh is test:unit.
func (ts *tasks) addMiseFiles(t *tree, dir string) {
	for _, entry := range t.list(dir) {
		if entry.IsDir() && generatedNames[entry.Name()] { // such as the group "build", which search does not enter
			ts.add(entry.Name()+"*", "")
		}
	}
	t.search(dir, 5, func(file string, entry fs.DirEntry) bool {
		if entry.IsDir() {
			return false
		}
		name := strings.ReplaceAll(strings.TrimPrefix(file, dir+"/"), "/", ":")
		ts.add(strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(file)), ":_default"), "")
		ts.others = append(ts.others, name)
		text, _ := t.read(file)
		if m := miseAlias.FindStringSubmatch(text[:min(len(text), 2048)]); m != nil {
			ts.others = append(ts.others, taskName.FindAllString(m[1], -1)...)
		}
		return false
	})
}
