package setup

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
)

// quotedWord matches a word as [shellWord] writes it on any system.
const quotedWord = `((?:'[^']*'|"[^"]*"|\\'|[^\s'"])+)`

var (
	hookLine = regexp.MustCompile(`^` + quotedWord + ` hook \S+(?: --home ` + quotedWord + `)?$`)
	// fullPath matches the start of a full path of any system, since settings travel between them.
	fullPath = regexp.MustCompile(`^(?:/|\\\\|[A-Za-z]:[/\\])`)
)

// foundLauncher is a way to start knack that a settings file has.
type foundLauncher struct {
	Launcher
	// line is the hook's line as the file spells it, if it was found in one.
	line string
}

// launchersIn returns the ways to start knack in a value of a settings file.
func launchersIn(value any) (found []foundLauncher) {
	switch value := value.(type) {
	case string:
		if match := hookLine.FindStringSubmatch(value); match != nil && namesKnack(unquote(match[1])) {
			return []foundLauncher{{Launcher{Program: unquote(match[1]), Home: unquote(match[2])}, value}}
		}
		if namesKnack(value) && fullPath.MatchString(value) {
			return []foundLauncher{{Launcher: Launcher{Program: value}}}
		}
	case []any:
		for i, item := range value {
			if i > 0 && value[i-1] == "--home" {
				continue
			}
			found = append(found, launchersIn(item)...)
		}
		setHome(found, value)
	case map[string]any:
		for _, key := range lists.SortedKeys(value) {
			found = append(found, launchersIn(value[key])...)
		}
		args, _ := value["args"].([]any)
		setHome(found, args)
	}
	return found
}

// setHome gives the launchers the home that a list of arguments names, if it does.
func setHome(launchers []foundLauncher, args []any) {
	if at := slices.Index(args, any("--home")); at >= 0 && at+1 < len(args) {
		for i := range launchers {
			launchers[i].Home, _ = args[at+1].(string)
		}
	}
}

func namesKnack(program string) bool {
	return strings.Contains(program[strings.LastIndexAny(program, `/\`)+1:], "knack")
}

// unquote undoes [shellWord].
func unquote(word string) string {
	if root, rest, found := strings.Cut(word, `/"`); found && !strings.ContainsAny(root, `"'`) {
		return root + "/" + strings.TrimSuffix(rest, `"`)
	}
	if len(word) < 2 || word[0] != word[len(word)-1] || word[0] != '"' && word[0] != '\'' {
		return word
	}
	return strings.NewReplacer(`'\''`, `'`, `'\\'`, `\`).Replace(word[1 : len(word)-1])
}

// portable reports whether the person wrote the launcher to work on all of their machines, as `knack` or `~/bin/knack`.
func (f foundLauncher) portable() bool { return !fullPath.MatchString(f.Program) }

// replaceableBy reports whether setup wrote f for own's home, or on another machine. That of another home on this machine is not.
func (f foundLauncher) replaceableBy(own Launcher) bool {
	missing := func(path string) bool { return !filepath.IsAbs(path) || disk.Absent(path) }
	return !f.portable() && (filepath.ToSlash(f.Home) == filepath.ToSlash(own.Home) || missing(f.Program) ||
		fullPath.MatchString(f.Home) && missing(f.Home))
}

// respell returns a copy of a value in which a hook's line is f's, since each system has its own quotes.
func (f foundLauncher) respell(value any) any {
	switch value := value.(type) {
	case string:
		if found := launchersIn(value); f.line != "" && len(found) == 1 && found[0].line != "" {
			return f.line
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = f.respell(item)
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for key, member := range value {
			members[key] = f.respell(member)
		}
		return members
	}
	return value
}
