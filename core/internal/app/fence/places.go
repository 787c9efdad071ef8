package fence

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/sdk/adapter"
)

var (
	homeName = lazy.MustCompile(`(^|[\s"'=:(<>])(?:~|\$HOME|\$\{HOME\})"?(/|$|[\s;&|)])`)
	bareWord = lazy.MustCompile("(?:\\b[A-Za-z]:[\\\\/])?[^\\s\"'`;&|<>()=:,{}\\[\\]]+")
	searches = lazy.MustCompile(`(?i)grep|\b(?:rg|ag|ack)\b`)
)

// finder collects the places of one event.
type finder struct {
	places []Place
	// absolute says that one of them was given by its whole path.
	absolute bool
}

// placesOf returns where an event ran, and all that it names which may be a path. The shell is in dir.
func (f Fence) placesOf(dir string, e domain.Event) finder {
	var found finder
	switch e.Type {
	case adapter.CommandEvent:
		dir = found.addScript(dir, f.expandHome(e.Command))
	case adapter.EditEvent:
		found.add(dir, f.expandHome(e.Path))
	default:
		found.addInput(dir, f.expandHome(e.Input))
	}
	// A search of a folder above prints lines of the files below, each after its file's path.
	if searches.MatchString(e.Name + " " + e.Command) {
		for line := range strings.Lines(e.Output) {
			if file, _, ok := strings.Cut(line, ":"); ok && strings.Contains(file, "/") {
				found.add(dir, file)
			}
		}
	}
	return found
}

func (f Fence) expandHome(text string) string {
	if !strings.Contains(text, "~") && !strings.Contains(text, "HOME") {
		return text
	}
	var b strings.Builder
	end := 0
	for _, m := range homeName.FindAllStringSubmatchIndex(text, -1) {
		b.WriteString(text[end:m[3]])
		b.WriteString(filepath.ToSlash(f.Home))
		if end = m[4]; text[end-1] == '"' {
			end--
		}
	}
	return b.String() + text[end:]
}

// addScript returns the folder in which the script's last command ran.
func (f *finder) addScript(start, script string) (dir string) {
	f.enter(start)
	dir = start
	for _, c := range shell.Parse(script) {
		if c.Dir != shell.Elsewhere {
			dir = join(start, c.Dir)
			f.enter(dir)
		}
		for _, word := range c.Words {
			f.add(dir, word.Text)
			f.addWords(dir, word.Text)
		}
	}
	// The commands leave out redirections, here-documents and assignments, and all of another shell's script.
	f.addWords(dir, script)
	return dir
}

// addInput takes a tool's input, which is a path, a JSON object, or what is left of one after clipping.
func (f *finder) addInput(dir, input string) {
	f.addWords(dir, input)
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(input), &fields) != nil {
		f.add(dir, input)
	}
	for _, field := range fields {
		var text string
		if json.Unmarshal(field, &text) == nil {
			f.add(dir, text)
		}
	}
}

// addWords adds each word of a text that has a path's separator.
func (f *finder) addWords(dir, text string) {
	if !strings.ContainsAny(text, `/\`) {
		return
	}
	for _, word := range bareWord.FindAllString(text, -1) {
		if strings.ContainsAny(word, `/\`) {
			f.add(dir, word)
		}
	}
}

func (f *finder) add(dir, name string) {
	const longestPath = 1024
	if name == "" || len(name) > longestPath || strings.Contains(name, "\n") {
		return
	}
	if path := join(dir, name); isAbsolute(path) {
		f.places, f.absolute = append(f.places, Place{Path: path}), f.absolute || isAbsolute(name)
	}
}

func (f *finder) enter(dir string) {
	if isAbsolute(dir) {
		f.places = append(f.places, Place{Path: dir, Entered: true})
	}
}

func isAbsolute(path string) bool { return filepath.IsAbs(path) || strings.HasPrefix(path, "/") }

func join(dir, name string) string {
	switch {
	case name == "":
		return dir
	case isAbsolute(name):
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}
