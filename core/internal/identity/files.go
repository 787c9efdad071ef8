package identity

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// fileSet holds files, relative to where a trajectory ran, that could tell one project from another.
type fileSet map[string]bool

// maxFiles is the size at which a trajectory's set stops growing.
const maxFiles = 300

// addNamed adds the files anywhere in text, which is a command or a tool's input.
func (files fileSet) addNamed(root, text string) {
	if len(files) >= maxFiles {
		return
	}
	text = slashed(text)
	if root != "" {
		text = strings.ReplaceAll(respelt(text, root), root+"/", " ")
	}
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		files.add(word)
	}
}

// addListed adds the files that begin a line of output, as in a search's hits or a compiler's errors. A path later in a line
// may be mere quoted text.
func (files fileSet) addListed(root, output string) {
	for line := range strings.Lines(output) {
		if len(files) >= maxFiles {
			return
		}
		if end := strings.IndexFunc(line, endsWord); end >= 0 {
			line = line[:end]
		}
		file, _, _ := strings.Cut(strings.TrimPrefix(respelt(slashed(line), root), root+"/"), ":")
		files.add(file)
	}
}

// conventional holds the file names, up to their first dot, that frameworks give to every project.
var conventional = []string{
	"__init__", "app", "application", "build", "cargo", "ci", "config", "conftest", "globals", "index", "layout", "lib",
	"main", "mod", "models", "package", "page", "readme", "release", "route", "routes", "schema", "server", "settings",
	"skill", "test", "tsconfig", "types", "urls", "utils", "views",
}

func (files fileSet) add(word string) {
	word = strings.TrimPrefix(word, "./")
	ext := path.Ext(word)
	if !strings.Contains(word, "/") || len(ext) < 2 || len(ext) > 6 || len(word) > 200 ||
		strings.ContainsAny(word[:1], "/.~-@") || strings.ContainsAny(word, "*$:{[`") || isDependency(word) {
		return
	}
	if name, _, _ := strings.Cut(path.Base(word), "."); !slices.Contains(conventional, strings.ToLower(name)) {
		files[word] = true
	}
}

// isDependency reports whether file belongs to a library, which unrelated projects have too.
func isDependency(file string) bool {
	for folder := range strings.SplitSeq(file, "/") {
		if folder == "node_modules" || folder == "vendor" || folder == "site-packages" {
			return true
		}
	}
	return false
}

func endsWord(r rune) bool {
	switch r {
	case '"', '\'', '(', ')', ',', ';', '=', '<', '>', '|':
		return true
	}
	return r <= ' '
}

// slashed turns Windows' separators, escaped as in JSON or not, into slashes.
func slashed(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\\`, "/"), `\`, "/")
}

// respelt writes each mention of a Windows folder in text with the case that root has.
func respelt(text, root string) string {
	if !domain.IsWindowsPath(root) {
		return text
	}
	out := []byte(text)
	for i := 0; i+len(root) <= len(text); i++ {
		if text[i+1] == root[1] && strings.EqualFold(text[i:i+len(root)], root) {
			copy(out[i:], root)
		}
	}
	return string(out)
}
