package fence

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/adapter"
)

var (
	homeName = lazy.MustCompile(`(^|[\s"'=:(<>])(?:~|\$HOME|\$\{HOME\})"?(/|$|[\s;&|)])`)
	bareWord = lazy.MustCompile("(?:\\b[A-Za-z]:[\\\\/])?(?:" + regexp.QuoteMeta(redact.Mask) + "|[^\\s\"'`;&|<>()=:,{}\\[\\]])+")
	quoted   = []lazy.Regexp{lazy.MustCompile(`"([^"\n]*/[^"\n]*)"`), lazy.MustCompile(`'([^'\n]*/[^'\n]*)'`)}
	// gluedFlag is a flag with its path, as in -I../lib, and scriptFlag one that a shell's script follows.
	gluedFlag  = lazy.MustCompile(`^-[A-Za-z]([./].*)`)
	scriptFlag = lazy.MustCompile(`(?:sh -\w*c|\beval)$`)
	searches   = lazy.MustCompile(`(?i)grep|\b(?:rg|ag|ack)\b`)
)

const longestPath = 1024

// finder collects the places of one event.
type finder struct {
	places []Place
	// absolute says that one of them was given by its whole path.
	absolute bool
	// script holds the commands, if the event ran any.
	script []shell.Command
}

// placesOf returns where an event ran, and all that it names which may be a path. The shell is in dir.
func (f Fence) placesOf(dir string, e domain.Event) finder {
	var found finder
	switch e.Type {
	case adapter.CommandEvent:
		script := f.expandHome(e.Command)
		for _, variant := range variants(script, dir) {
			found.addNamed(dir, variant)
		}
		dir = found.addScript(dir, script)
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
	dir, f.script = start, shell.Parse(script)
	for _, c := range f.script {
		if c.Dir != shell.Elsewhere {
			dir = join(start, c.Dir)
			f.enter(dir)
		}
		f.addArguments(dir, c.Words)
	}
	for _, quotes := range quoted {
		for _, m := range quotes.FindAllStringSubmatch(script, -1) {
			f.add(dir, m[1])
		}
	}
	// The commands leave out redirections, here-documents and assignments, and all of another shell's script.
	f.addWords(dir, script)
	return dir
}

// addNamed adds the places of a script that may not have run just so, or not on this machine. None counts as entered.
func (f *finder) addNamed(dir, script string) {
	var inner finder
	inner.addScript(dir, script)
	for _, place := range inner.places {
		f.places = append(f.places, Place{Path: place.Path})
	}
}

// addArguments adds what the words of one command may name.
func (f *finder) addArguments(dir string, words []shell.Word) {
	var base, previous, before string // base is the folder that -C has named
	for _, word := range words {
		f.add(dir, word.Text)
		f.addWords(dir, word.Text)
		if m := gluedFlag.FindStringSubmatch(word.Text); m != nil {
			f.add(dir, m[1])
		}
		if !word.Quoted || !strings.Contains(word.Text, " ") {
			f.addPattern(dir, word.Text)
		}
		switch {
		case previous == "-C":
			base = join(dir, word.Text)
		case scriptFlag.MatchString(before + " " + previous):
			f.addNamed(dir, word.Text)
		case base != "":
			f.add(base, word.Text)
		}
		before, previous = previous, word.Text
	}
}

// addPattern adds what the shell makes of a word's braces and wildcards. A bare * names no folder in particular.
func (f *finder) addPattern(dir, word string) {
	if len(word) > longestPath || !strings.Contains(word, "/") || !strings.ContainsAny(word, "{*?") {
		return
	}
	for _, pattern := range append(expandBraces(word), word) {
		if pattern = join(dir, pattern); isAbsolute(pattern) {
			for _, path := range Folders(pattern) {
				f.places = append(f.places, Place{Path: path})
			}
		}
	}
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
