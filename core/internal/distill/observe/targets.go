package observe

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/shell"
)

// Target is a file or a folder that a step was run on.
type Target struct {
	// Path is relative to the project, if it is in it.
	Path string
	// Listed is the path, or the folder of it, that the output has on a line of its own.
	Listed string
	// Word is the path as the command spells it.
	Word string
}

// Targets returns the paths among a step's words. If the output lists some of them, it returns only those.
func (s *Step) Targets() []Target {
	var all, listed []Target
	for _, w := range s.Words[1:] {
		if isFlag(w.Text) || w.Text == "" || strings.Contains(w.Text, "://") {
			continue
		}
		word, _, _ := strings.Cut(strings.TrimSuffix(w.Text, "/..."), "::") // Go's packages below a folder, and pytest's test in a file
		t := Target{Path: s.resolve(word), Word: path.Clean(word)}
		if t.Listed = s.listed(t); t.Listed != "" {
			listed = append(listed, t)
		} else if looksLikePath(word) && !strings.HasSuffix(s.Head, " "+w.Text) {
			all = append(all, t)
		}
	}
	if len(listed) > 0 {
		return listed
	}
	return all
}

func looksLikePath(word string) bool {
	ext := path.Ext(word)
	return !strings.ContainsAny(word, " \n=|") && (strings.Contains(word, "/") || (ext != "" && !strings.ContainsAny(ext[1:min(2, len(ext))], "0123456789")))
}

func (s *Step) resolve(word string) string {
	if path.IsAbs(word) {
		return path.Clean(word)
	}
	return path.Join(s.Dir, word)
}

// listed looks for the target or a folder of it, which a tool may spell from the working folder or from the top.
func (s *Step) listed(t Target) string {
	if s.Call.Passed {
		return ""
	}
	for _, line := range s.Call.Lines() {
		if strings.Contains(line, " ") && line != t.Word {
			continue
		}
		for _, listed := range []string{path.Clean(line), s.resolve(line)} {
			if listed != "." && Under(listed, t.Path) {
				return listed
			}
		}
	}
	return ""
}

// Overrides reports whether a flag makes a tool work on a file that it would leave alone.
func Overrides(flag string) bool {
	return flag == "-f" || flag == "--sparse" || strings.HasPrefix(flag, "--force") || strings.HasPrefix(flag, "--no-ignore")
}

// Under reports whether a path is the given one or lies below it.
func Under(folder, p string) bool {
	return folder == "." || p == folder || strings.HasPrefix(p, folder+"/")
}

// covers reports whether a fix for one path holds for another. One for a folder does not hold for the hidden files in it.
func covers(limit, p string) bool {
	return p == limit || (Under(limit, p) && !strings.Contains(p[len(limit):], "/."))
}

// Concerns reports whether a step's failure is about the given paths and no others. It is true if none are given.
func (s *Step) Concerns(paths []string) bool {
	if len(paths) == 0 {
		return true
	}
	inside, narrowed := false, false
	for _, t := range s.Targets() {
		switch {
		case slices.ContainsFunc(paths, func(limit string) bool { return covers(limit, t.Path) }):
			inside = true
		case t.Listed == "" && slices.ContainsFunc(paths, func(limit string) bool { return Under(t.Path, limit) }):
		case t.Listed != "" || Mentions(s.Call.Output(), t.Word):
			return false
		default:
			narrowed = true
		}
	}
	// A run on the whole project concerns them if its output says so.
	whole := !inside && !narrowed && slices.ContainsFunc(paths, func(limit string) bool { return strings.Contains(s.Call.Output(), limit) })
	if !whole && !slices.ContainsFunc(s.Words, standsForMany) {
		return inside
	}
	return (inside || whole) && !slices.ContainsFunc(s.Call.Lines(), func(line string) bool {
		isListed := !strings.Contains(line, " ") && (inside || looksLikePath(line))
		return isListed && !slices.ContainsFunc(paths, func(limit string) bool { return covers(limit, path.Clean(line)) })
	})
}

// standsForMany reports whether a word stands for files that the command does not name.
func standsForMany(w shell.Word) bool {
	return w.Expands || w.Text == "." || strings.ContainsAny(w.Text, "*?{")
}
