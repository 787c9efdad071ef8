package checkout

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// SSHHost returns the HostName that .ssh/config in a person's home folder gives a remote's host, or "" if it gives none.
// It follows Include, and passes over Match blocks, whose conditions may run commands.
func SSHHost(home, alias string) string {
	if home == "" {
		return ""
	}
	return hostIn(filepath.Join(home, ".ssh", "config"), home, alias, 0)
}

func hostIn(file, home, alias string, depth int) string {
	const deepest, largest = 3, 1 << 20
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largest || depth > deepest {
		return ""
	}
	text, _ := os.ReadFile(file) // a file that cannot be read names no host
	applies := true
	for line := range strings.Lines(string(text)) {
		words := strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' || r == '=' || r == '"' || r == '\ufeff' })
		if len(words) < 2 {
			continue
		}
		switch key := strings.ToLower(words[0]); {
		case key == "host", key == "match":
			applies = key == "host" && matchesHost(words[1:], alias)
		case key == "hostname" && applies:
			return strings.ReplaceAll(strings.ToLower(words[1]), "%h", alias)
		case key == "include" && applies:
			for _, included := range includedFiles(words[1:], home) {
				if host := hostIn(included, home, alias, depth+1); host != "" {
					return host
				}
			}
		}
	}
	return ""
}

func matchesHost(patterns []string, alias string) (matches bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(strings.ToLower(pattern), "!")
		if ok, _ := path.Match(pattern, alias); ok && negated {
			return false
		} else if ok {
			matches = true
		}
	}
	return matches
}

func includedFiles(patterns []string, home string) (files []string) {
	for _, pattern := range patterns {
		if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome {
			pattern = filepath.Join(home, rest)
		} else if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(home, ".ssh", pattern)
		}
		found, _ := filepath.Glob(pattern) // a malformed pattern names no file
		files = append(files, found...)
	}
	return files
}
