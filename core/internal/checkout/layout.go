package checkout

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
)

// layoutBytes is the most that [Layout] returns.
const layoutBytes = 2500

// Layout describes a checkout as it is today, in at most 2,500 bytes: its top
// folders and files, more where it keeps scripts and packages, and each runner's
// tasks. What is ignored or generated is left out. It is "" for an absent or empty checkout.
func Layout(root string) string {
	t, err := openTree(root)
	if err != nil {
		return ""
	}
	defer t.close()
	if !t.hasContent() {
		return ""
	}
	t.listed = 0
	rows := t.survey()
	var text string
	for _, d := range details {
		if text = d.render(rows); len(text) <= layoutBytes {
			return text
		}
	}
	const more = "…\n"
	return text[:strings.LastIndex(text[:layoutBytes-len(more)], "\n")+1] + more
}

// row is a line of a layout: a folder with its entries, or a runner's file with its tasks.
type row struct {
	label  string
	names  []string
	bodies map[string]string
	top    bool
}

var (
	scriptFolders = setOf("scripts script bin tools tasks xtask xtasks hack ci cmd src .husky .githooks")
	manifests     = setOf("package.json Cargo.toml go.mod pyproject.toml deno.json composer.json pom.xml build.gradle build.gradle.kts Gemfile mix.exs Makefile")
	// Other hidden folders are mostly those of editors and agents.
	shownHidden = setOf(".github .husky .githooks")
)

// survey returns the rows, the most useful first.
func (t *tree) survey() []row {
	const mostFoldersShown, mostPackages = 40, 24
	top := t.shown(".")
	rows := append([]row{{label: "./", names: entryNames(top), top: true}}, t.taskRows(".")...)
	var packages []string
	for _, dir := range subfolders(".", top, mostFoldersShown) {
		entries := t.shown(dir)
		inner := slices.DeleteFunc(subfolders(dir, entries, mostPackages), func(sub string) bool { return !isPackage(t.list(sub)) })
		switch {
		case isPackage(entries):
			packages = append(packages, dir)
		case len(inner) > 0:
			packages = append(packages, inner...)
		case !scriptFolders[dir]:
			continue
		}
		rows = append(rows, row{label: dir + "/", names: entryNames(entries)})
	}
	for _, dir := range packages[:min(len(packages), mostPackages)] {
		rows = append(rows, t.taskRows(dir)...)
		scripts := path.Join(dir, "scripts")
		rows = append(rows, row{label: scripts + "/", names: entryNames(t.shown(scripts))})
	}
	return slices.DeleteFunc(rows, func(r row) bool { return len(r.names) == 0 })
}

// shown returns the entries of dir that belong in a layout.
func (t *tree) shown(dir string) []fs.DirEntry {
	return slices.DeleteFunc(t.list(dir), func(e fs.DirEntry) bool {
		name := e.Name()
		hiddenFolder := e.IsDir() && strings.HasPrefix(name, ".") && !shownHidden[name]
		return hiddenFolder || generatedNames[name] && (e.IsDir() || name == ".git") || t.ignored(path.Join(dir, name), e.IsDir())
	})
}

func subfolders(dir string, entries []fs.DirEntry, most int) []string {
	var dirs []string
	for _, e := range entries {
		if e.IsDir() && len(dirs) < most {
			dirs = append(dirs, path.Join(dir, e.Name()))
		}
	}
	return dirs
}

func isPackage(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return manifests[e.Name()] })
}

// entryNames returns folders, then files, then hidden files, since a long row loses its end.
func entryNames(entries []fs.DirEntry) []string {
	var folders, files, hidden []string
	for _, e := range entries {
		switch {
		case e.IsDir():
			folders = append(folders, e.Name()+"/")
		case strings.HasPrefix(e.Name(), "."):
			hidden = append(hidden, e.Name())
		default:
			files = append(files, e.Name())
		}
	}
	return slices.Concat(folders, files, hidden)
}

func (t *tree) taskRows(dir string) []row {
	var rows []row
	for _, r := range runners {
		ts, _ := r.read(t, dir)
		rows = append(rows, row{label: path.Join(dir, r.file) + " tasks", names: ts.names(), bodies: ts.bodies, top: dir == "."})
	}
	return rows
}

// detail says how much of a row is shown: so many names, and so many bytes of each task's command.
type detail struct{ topNames, topBody, names, body int }

// details are tried in order until the layout fits.
var details = []detail{{80, 80, 40, 60}, {80, 50, 24, 30}, {60, 40, 16, 0}, {60, 24, 10, 0}, {50, 0, 8, 0}, {30, 0, 6, 0}}

func (d detail) render(rows []row) string {
	var text strings.Builder
	for _, r := range rows {
		most, bodyBytes := d.names, d.body
		if r.top {
			most, bodyBytes = d.topNames, d.topBody
		}
		var items []string
		for _, name := range r.names[:min(len(r.names), most)] {
			item := clipWords(name, 60)
			if body := r.bodies[name]; body != "" && bodyBytes > 0 {
				item += " (" + clipWords(body, bodyBytes) + ")"
			}
			items = append(items, item)
		}
		if more := len(r.names) - most; more > 0 {
			items = append(items, fmt.Sprintf("and %d more", more))
		}
		fmt.Fprintf(&text, "%s: %s\n", clipWords(r.label, 100), strings.Join(items, ", "))
	}
	return text.String()
}

// clipWords puts text on one line and keeps the whole words that fit. Part of a word could be part of a secret that no rule would mask.
func clipWords(text string, most int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	size := -1
	for i, word := range words {
		if size += 1 + len(word); size > most {
			return strings.Join(append(words[:i], "…"), " ")
		}
	}
	return strings.Join(words, " ")
}
