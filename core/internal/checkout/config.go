package checkout

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// config is what we need of a repository's config file. Includes are not followed.
type config struct {
	urls     map[string]string // the first of each remote
	worktree string            // set for a submodule
	sparse   bool
}

func readConfig(commonDir string) config {
	return parseConfig(readText(filepath.Join(commonDir, "config")))
}

// isSparse reports whether git leaves some tracked files out of the checkout at root.
func isSparse(root string) bool {
	own, ok := GitDir(root)
	if !ok {
		return false
	}
	common, _ := commonDir(root)
	return parseConfig(readText(filepath.Join(common, "config")) + "\n" + readText(filepath.Join(own, "config.worktree"))).sparse
}

func parseConfig(text string) config {
	c := config{urls: map[string]string{}}
	var section, subsection string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			header, line, _ = strings.Cut(header, "]")
			section, subsection = splitHeader(header)
		}
		key, value, _ := strings.Cut(line, "=")
		switch section + "." + strings.ToLower(strings.TrimSpace(key)) {
		case "remote.url":
			c.urls[subsection] = cmp.Or(c.urls[subsection], unquote(value))
		case "core.worktree":
			c.worktree = unquote(value)
		case "core.sparsecheckout":
			c.sparse = !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(unquote(value)))
		}
	}
	return c
}

func (c config) remote() string {
	if len(c.urls) == 1 {
		for _, url := range c.urls {
			return url
		}
	}
	return cmp.Or(c.urls["origin"], c.urls["upstream"])
}

// splitHeader reads both `remote "origin"` and the older `remote.origin`.
func splitHeader(header string) (section, subsection string) {
	if i := strings.IndexAny(header, " \t."); i >= 0 {
		header, subsection = header[:i], unquote(header[i+1:])
	}
	return strings.ToLower(header), subsection
}

// unquote drops a value's quotes, escapes and trailing comment.
func unquote(value string) string {
	var text strings.Builder
	quoted := false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(value):
			i++
			text.WriteByte(value[i])
		case (c == '#' || c == ';') && !quoted:
			return strings.TrimSpace(text.String())
		default:
			text.WriteByte(c)
		}
	}
	return strings.TrimSpace(text.String())
}
