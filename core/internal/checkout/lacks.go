package checkout

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/knack/knack/core/internal/domain"
)

// Lacks reports whether the checkouts at roots show that something is gone: at
// least one has content, and none has the thing. An absent, empty or sparse
// checkout shows nothing. Nor does the absence of a path that git ignores or a
// build makes, a file that cannot be read, or a runner that may find the task elsewhere.
func Lacks(roots []string, need domain.Need) bool {
	shown := false
	for _, root := range roots {
		t, err := openTree(root)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return false
		}
		mayHave := t.mayHave(need) || t.unsure
		shown = shown || !mayHave && t.hasContent() && !isSparse(root)
		if t.close(); mayHave {
			return false
		}
	}
	return shown
}

func (t *tree) mayHave(need domain.Need) bool {
	if need.Task != "" {
		dir, ok := inProject(".", need.Dir)
		return !ok || t.mayHaveTask(dir, need.Runner, need.Task)
	}
	name, ok := inProject(".", literalStart(need.Path))
	return !ok || t.mayHavePath(name)
}

// inProject resolves name against dir. It is false unless the result is known to be inside the project.
func inProject(dir, name string) (string, bool) {
	joined := path.Join(".", dir, name)
	return joined, fs.ValidPath(joined) && !path.IsAbs(name) && !strings.HasPrefix(name, "~") && !strings.ContainsAny(name, "<>$`\\:")
}

// literalStart returns the folders of a path that come before its first placeholder, variable or "...".
func literalStart(name string) string {
	parts := strings.Split(name, "/")
	if i := slices.IndexFunc(parts, func(p string) bool { return strings.ContainsAny(p, "<$`…") || strings.Contains(p, "...") }); i >= 0 {
		parts = parts[:i]
	}
	return strings.Join(parts, "/")
}

func (t *tree) mayHavePath(name string) bool {
	if t.has(name) || t.untracked(name) || t.inEmptySubmodule(name) {
		return true
	}
	if !strings.ContainsAny(name, "*?[{") {
		return false
	}
	if !strings.Contains(name, "/") {
		name = "**/" + name // "*.sql" means such files anywhere
	}
	base, rest := doublestar.SplitPattern(name)
	depth := strings.Count(rest, "/") + 1
	if strings.Contains(rest, "**") {
		depth = mostFolders
	}
	return t.search(base, depth, func(found string, _ fs.DirEntry) bool {
		matches, err := doublestar.Match(name, found)
		return matches || err != nil
	})
}

// inEmptySubmodule reports whether name is in a submodule that has not been fetched.
func (t *tree) inEmptySubmodule(name string) bool {
	modules, _ := t.read(".gitmodules")
	for line := range strings.Lines(modules) {
		key, value, _ := strings.Cut(line, "=")
		if dir := unquote(value); strings.TrimSpace(key) == "path" && strings.HasPrefix(name+"/", dir+"/") && len(t.list(dir)) == 0 {
			return true
		}
	}
	return false
}

func (t *tree) mayHaveTask(dir, command, task string) bool {
	program, _, _ := strings.Cut(command, " ")
	i := slices.IndexFunc(runners, func(r runner) bool { return slices.Contains(r.programs, program) })
	if i < 0 || t.inEmptySubmodule(dir) {
		return true
	}
	if !t.has(dir) {
		return t.untracked(dir)
	}
	r := runners[i]
	for at := dir; ; at = path.Dir(at) {
		tasks, found := r.read(t, at)
		if tasks.has(task) || !found && t.untracked(path.Join(at, r.file)) {
			return true
		}
		if at == "." || r.looks == inFolder || r.looks == nearest && found {
			return r.elsewhere != nil && r.elsewhere(t, at, command, task)
		}
	}
}
