package checkout

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// The limits keep one question about a huge checkout quick.
const (
	largestFile   = 1 << 20
	largestFolder = 5000 // entries
	mostFolders   = 1000 // that one tree lists
)

// tree reads a checkout to answer one question. Paths are relative to its top,
// with slashes. It follows no link out of the checkout, and opens no pipe or device.
type tree struct {
	root    *os.Root
	listed  int
	ignores map[string][]gitignore.Pattern // by folder, with those of the folders above
	// unsure is set when something could not be read, or a runner may get tasks
	// from elsewhere. What was not found may then exist all the same.
	unsure bool
}

func openTree(root string) (*tree, error) {
	if info, err := os.Stat(root); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fs.ErrNotExist
	}
	r, err := os.OpenRoot(root)
	return &tree{root: r, ignores: map[string][]gitignore.Pattern{}}, err
}

func (t *tree) close() { _ = t.root.Close() }

// stat returns nil if name is absent or cannot be read.
func (t *tree) stat(name string) fs.FileInfo {
	info, err := t.root.Stat(name)
	if err != nil {
		t.unsure = t.unsure || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
		return nil
	}
	return info
}

func (t *tree) has(name string) bool { return t.stat(name) != nil }

func (t *tree) isDir(name string) bool {
	info := t.stat(name)
	return info != nil && info.IsDir()
}

// read returns the text of a small regular file.
func (t *tree) read(name string) (text string, ok bool) {
	info := t.stat(name)
	if info == nil {
		return "", false
	}
	if info.Mode().IsRegular() && info.Size() <= largestFile {
		if data, err := t.root.ReadFile(name); err == nil {
			return strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n"), true
		}
	}
	t.unsure = true
	return "", false
}

// readFirst returns the text of the first of the named files that dir has.
func (t *tree) readFirst(dir string, names ...string) (text string, ok bool) {
	for _, name := range names {
		if text, ok = t.read(path.Join(dir, name)); ok {
			break
		}
	}
	return text, ok
}

// list returns a folder's entries, sorted by name.
func (t *tree) list(dir string) []fs.DirEntry {
	if !t.isDir(dir) {
		return nil
	}
	if t.listed++; t.listed > mostFolders {
		t.unsure = true
		return nil
	}
	f, err := t.root.Open(dir)
	if err != nil {
		t.unsure = true
		return nil
	}
	defer func() { _ = f.Close() }()
	entries, err := f.ReadDir(largestFolder)
	if err != nil && !errors.Is(err, io.EOF) || len(entries) == largestFolder {
		t.unsure = true
		return nil
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// search visits what is below dir, nearest first, until found returns true. It
// goes at most depth levels down, and enters no link and no generated folder.
func (t *tree) search(dir string, depth int, found func(name string, entry fs.DirEntry) bool) bool {
	for level := []string{dir}; depth > 0 && len(level) > 0; depth-- {
		var next []string
		for _, parent := range level {
			for _, entry := range t.list(parent) {
				name := path.Join(parent, entry.Name())
				if found(name, entry) {
					return true
				}
				if entry.IsDir() && !generatedNames[entry.Name()] {
					next = append(next, name)
				}
			}
		}
		level = next
	}
	return false
}

// generatedNames are the folders that git, a build or an install makes, whether or not git ignores them.
var generatedNames = setOf(`.git node_modules bower_components vendor .venv venv .tox .nox site-packages __pycache__
	.pytest_cache .mypy_cache .ruff_cache target dist build _build .build out obj coverage htmlcov .next .nuxt .output .svelte-kit
	.turbo .cache .gradle .terraform .dart_tool .direnv Pods DerivedData zig-out .zig-cache tmp`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// untracked reports whether name is ignored by git, is made by a build or an
// install, or holds a person's own settings. A fresh checkout has no such path.
func (t *tree) untracked(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if generatedNames[part] || part == ".env" || strings.Contains(part+".", ".local.") {
			return true
		}
	}
	// An absent path may have been a file or a folder.
	return t.ignored(name, false) || t.ignored(name, true)
}

// ignored reports whether git ignores name or a folder above it.
func (t *tree) ignored(name string, isDir bool) bool {
	if name == "." {
		return false
	}
	dir := path.Dir(name)
	return t.ignored(dir, true) || gitignore.NewMatcher(t.ignoresIn(dir)).Match(strings.Split(name, "/"), isDir)
}

func (t *tree) ignoresIn(dir string) []gitignore.Pattern {
	if patterns, ok := t.ignores[dir]; ok {
		return patterns
	}
	var patterns []gitignore.Pattern
	var scope []string
	text, _ := t.read(path.Join(dir, ".gitignore"))
	if dir != "." {
		patterns, scope = slices.Clone(t.ignoresIn(path.Dir(dir))), strings.Split(dir, "/")
	} else if common, ok := commonDir(t.root.Name()); ok {
		text = readText(filepath.Join(common, "info", "exclude")) + "\n" + text
	}
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, scope))
		}
	}
	t.ignores[dir] = patterns
	return patterns
}

// hasContent reports whether the checkout holds a file of the project. Hidden
// files do not count, nor does Markdown other than a README, since that is how
// agents' settings and instructions are kept.
func (t *tree) hasContent() bool {
	return t.search(".", 8, func(name string, entry fs.DirEntry) bool {
		hidden := strings.HasPrefix(name, ".") || strings.Contains(name, "/.")
		instructions := path.Ext(name) == ".md" && !strings.EqualFold(entry.Name(), "README.md")
		return entry.Type().IsRegular() && !hidden && !instructions && !t.ignored(name, false)
	})
}
