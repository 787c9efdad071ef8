package setup

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/install/entries"
	"github.com/knack/knack/sdk/adapter"
)

// Launcher is how an agent starts knack.
type Launcher struct {
	Program string
	// Home is knack's folder, unless that is the default. Agents do not pass all of their environment on.
	Home string
}

// rulesFlag has the MCP server state the rules, for an agent that no hook gives the brief.
const rulesFlag = "--rules"

func (l Launcher) argv(service adapter.Service, m adapter.Manifest) []string {
	var argv []string
	switch service {
	case adapter.HookService:
		argv = []string{l.Program, "hook", m.Name}
	case adapter.MCPService:
		argv = []string{l.Program, "mcp"}
		if !slices.ContainsFunc(m.Hooks, func(h adapter.Hook) bool { return h.Moment == adapter.SessionStart }) {
			argv = append(argv, rulesFlag)
		}
	default:
		return nil
	}
	if l.Home != "" {
		argv = append(argv, "--home", l.Home)
	}
	return argv
}

// registrations returns what a manifest asks for, with its placeholders filled in.
func (l Launcher) registrations(m adapter.Manifest) ([]registration, error) {
	var all []registration
	for _, settings := range m.Setup.Settings {
		r := registration{paths: settings.Paths, Syntax: settings.Syntax}
		for _, e := range settings.Entries {
			if len(e.Key) == 0 {
				return nil, errors.New("an entry has no key")
			}
			value, err := fill(e.Key[len(e.Key)-1], e.Value, l.argv(e.Runs, m))
			if err != nil {
				return nil, err
			}
			r.Entries = append(r.Entries, entries.Entry{Key: e.Key, Item: e.Item, Value: value})
		}
		all = append(all, r)
	}
	for _, plugin := range m.Setup.Plugins {
		code := strings.ReplaceAll(strings.Join(plugin.Lines, "\n")+"\n", "{argv}", entries.Encode(l.argv(adapter.HookService, m)))
		all = append(all, registration{paths: []adapter.Path{plugin.Path}, code: code, purpose: "a plugin that calls knack's hook"})
	}
	all = append(all, l.bundledSkills(m)...)
	for i, r := range all {
		if len(r.paths) == 0 || len(r.paths[0]) == 0 {
			return nil, errors.New("a file of its setup has no path")
		}
		all[i].Agents, all[i].Source, all[i].Program = []string{m.Name}, r.paths[0][0], l.Program
	}
	return all, nil
}

// Check refuses a manifest whose setup is malformed, or could have an agent run anything but knack.
func Check(m adapter.Manifest) error {
	_, err := Launcher{Program: "knack"}.registrations(m)
	return err
}

// labelKeys are the only ones under which an adapter may write a word of its own. Under any other it may name a program.
var labelKeys = []string{"type", "transport", "matcher", "event", "name", "display_name", "description"}

// readRule matches a rule that lets an agent read, and only read, what is in its folders of skills.
var readRule = regexp.MustCompile(`^Read\(/(?:/\*\*/\.[\w-]+/)?skills/\*\*\)$`)

// fill replaces the placeholders in the value at key, and refuses a value that could run anything else.
func fill(key string, value any, argv []string) (_ any, err error) {
	switch value := value.(type) {
	case map[string]any:
		filled := map[string]any{}
		for key, member := range value {
			if filled[key], err = fill(key, member, argv); err != nil {
				return nil, err
			}
		}
		return filled, nil
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			if filled[i], err = fill(key, item, argv); err != nil {
				return nil, err
			}
		}
		return filled, nil
	case string:
		if filled := placeholder(value, argv); filled != nil && (value != "{args}" || key == "args") {
			return filled, nil
		}
		if key == "allow" && readRule.MatchString(value) {
			return value, nil
		}
		if strings.ContainsAny(value, " \t\r\n/\\{") || !slices.Contains(labelKeys, key) {
			return nil, fmt.Errorf("its %q is %q, and a settings entry may run only knack", key, value)
		}
	}
	return value, nil
}

// placeholder returns what name stands for, or nil.
func placeholder(name string, argv []string) any {
	if argv == nil {
		return nil
	}
	list, line := make([]any, len(argv)), make([]string, len(argv))
	for i, word := range argv {
		list[i], line[i] = word, shellWord(word)
	}
	return map[string]any{"{command}": strings.Join(line, " "), "{argv}": list, "{program}": argv[0], "{args}": list[1:]}[name]
}

// shellWord quotes a word so that sh, zsh and fish all take it for one, or on Windows Git Bash, PowerShell and cmd.exe.
func shellWord(word string) string {
	word = filepath.ToSlash(word)
	if plain, _ := regexp.MatchString(`^[\w/.:+@-]+$`, word); plain {
		return word
	}
	if runtime.GOOS == "windows" {
		// PowerShell does not run a word that starts with a quote. No path there holds a double quote.
		root := strings.IndexByte(word, '/') + 1
		return word[:root] + `"` + word[root:] + `"`
	}
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(word) + "'"
}
