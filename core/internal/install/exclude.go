package install

import (
	"path/filepath"
	"strings"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/repo"
)

const (
	blockStart = "# knack: installed skills, removed by `knack uninstall`"
	blockEnd   = "# knack: end"
)

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")

// setExcludes keeps what knack puts in a checkout out of git status. Worktrees
// share one exclude file, so its block lists the paths of all of them.
func (r *reconciler) setExcludes() {
	patterns := map[string][]string{}
	for path, rec := range r.old {
		if rec.Kind == excludeKind {
			patterns[path] = nil
		}
	}
	byCommonDir := map[string][]string{}
	for path, rec := range r.next {
		if rec.Kind == renderedKind || rec.Kind == settingsKind && !rec.Created {
			continue
		}
		if c, ok := r.checkouts.of(path); ok {
			byCommonDir[c.CommonDir] = append(byCommonDir[c.CommonDir], patternsFor(c, path, rec)...)
		}
	}
	for dir, more := range byCommonDir {
		path := disk.RealPath(filepath.Join(dir, "info", "exclude"))
		patterns[path] = lists.Union(patterns[path], more)
	}
	for _, path := range lists.SortedKeys(patterns) {
		r.setExclude(path, patterns[path])
	}
}

// patternsFor returns what hides a path of a checkout. A committed skill is not hidden.
func patternsFor(c checkout.Checkout, path string, rec record) []string {
	rel, err := filepath.Rel(c.Root, path)
	if err != nil || rec.Kind == committedKind {
		return nil
	}
	pattern := "/" + patternEscaper.Replace(filepath.ToSlash(rel))
	if rec.Kind == skillKind && repo.ExportedBeside(c, path) {
		pattern += "\n!" + pattern + "/" // to git a link is no folder, so this hides only the link
	}
	return []string{pattern}
}

func (r *reconciler) setExclude(path string, patterns []string) {
	file, err := disk.ReadShared(path)
	if err != nil {
		r.leave(path, Fault(path, err))
		return
	}
	rec := record{purpose: purpose{Kind: excludeKind}, Created: r.old[path].Created || !file.Exists}
	if text := withBlock(string(file.Text), patterns); text != string(file.Text) {
		r.writeShared(path, file, []byte(text), rec, len(patterns) > 0)
	} else if len(patterns) > 0 {
		r.next[path] = rec
	}
}

// withBlock returns an exclude file whose block holds the patterns, or that has
// no block. A new block goes first: there the person's own patterns override
// it, and what they append stays apart from it.
func withBlock(text string, patterns []string) string {
	const bom = "\uFEFF"
	if rest, ok := strings.CutPrefix(text, bom); ok {
		return bom + withBlock(rest, patterns)
	}
	block := ""
	if len(patterns) > 0 {
		block = blockStart + "\n" + strings.Join(patterns, "\n") + "\n" + blockEnd + "\n"
	}
	// A start whose end was deleted opens no block: what follows may be the person's.
	start, offset := -1, 0
	for line := range strings.Lines(text) {
		switch marker := strings.TrimSpace(line); {
		case marker == blockStart:
			start = offset
		case marker == blockEnd && start >= 0:
			return text[:start] + block + text[offset+len(line):]
		}
		offset += len(line)
	}
	return block + text
}
