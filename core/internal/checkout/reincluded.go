package checkout

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Reincludes reports whether any of the checkout's .gitignore files has a "!" pattern as its last match for a path, which
// need not exist. Such a pattern overrides .git/info/exclude.
func (c Checkout) Reincludes(file string) bool {
	rel, err := filepath.Rel(c.Root, file)
	if err != nil || !filepath.IsLocal(rel) {
		return false
	}
	dir := c.Root
	for rest := filepath.ToSlash(rel); rest != ""; {
		reincluded := false
		for line := range strings.Lines(readText(filepath.Join(dir, ".gitignore"))) {
			pattern, negated := strings.CutPrefix(strings.TrimRight(line, " \r\n"), "!")
			// The path may become a link or a folder, so a pattern for folders counts only if it re-includes.
			pattern, foldersOnly := strings.CutSuffix(pattern, "/")
			if (negated || !foldersOnly) && ignorePatternMatches(pattern, rest) {
				reincluded = negated
			}
		}
		if reincluded {
			return true
		}
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		dir = filepath.Join(dir, name)
	}
	return false
}

// ignorePatternMatches reports whether a .gitignore pattern matches a path, which is relative to that file's folder.
func ignorePatternMatches(pattern, rel string) bool {
	if !strings.Contains(pattern, "/") {
		rel = path.Base(rel)
	}
	// Unlike git, doublestar expands braces, and has "a/**" match "a" itself.
	pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(pattern, "/"))
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	matched, _ := doublestar.Match(pattern, rel) // git skips a malformed pattern too
	return matched
}
