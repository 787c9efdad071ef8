package fence

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/knack/knack/core/internal/lazy"
)

// A script is spelt out in at most maxVariants ways, and a pattern stands for at most maxMatches folders.
const maxVariants, maxMatches = 32, 2000

var (
	variable    = lazy.MustCompile(`\$(\w+)|\$\{(\w+)\}`)
	ownFolder   = lazy.MustCompile("\\$PWD\\b|\\$\\{PWD\\}|\\$\\(pwd\\)|`pwd`")
	topFolder   = lazy.MustCompile("(?:\\$\\(|`)git rev-parse --show-toplevel[)`]")
	braces      = lazy.MustCompile(`\{([^{}]*,[^{}]*)\}`)
	lastPartCut = lazy.MustCompile(`\$\{(\w+)%/[^/{}]+\}`) // as in ${PWD%/*}
	// substitution is a command substitution with no other inside it.
	substitution = lazy.MustCompile("\\$\\([^()`]*\\)|`[^()`]*`")
	stripQuotes  = strings.NewReplacer(`"`, "", "'", "")
)

// variants returns a script with the values of its own variables put in, once for each value that a loop gives one.
// It returns none if there is nothing to put in. The top of the checkout is taken to be top.
func variants(script, top string) (all []string) {
	if !strings.ContainsAny(script, "$`") {
		return nil
	}
	plain := topFolder.ReplaceAllStringFunc(ownFolder.ReplaceAllString(lastPartCut.ReplaceAllString(script, "$${$1}/.."), "."), func(string) string { return filepath.ToSlash(top) })
	values, most := valuesIn(plain), 1
	for _, list := range values {
		most = max(most, len(list))
	}
	for i := range min(most, maxVariants) {
		text := plain
		for range 3 { // a value may name another variable
			text = variable.ReplaceAllStringFunc(text, func(use string) string {
				if list := values[strings.Trim(use, "${}")]; len(list) > 0 && len(text) < 16*len(script) {
					return list[i%len(list)]
				}
				return use
			})
		}
		if text = substitute(text); text != script {
			all = append(all, text)
		}
	}
	return all
}

// valuesIn returns, by name, the short values that a script's assignments and loops give its variables.
func valuesIn(script string) map[string][]string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	values := map[string][]string{}
	note := func(name *syntax.Lit, words ...*syntax.Word) {
		const longest = 256
		for _, word := range words {
			if name == nil || word == nil {
				continue
			}
			if from, to := word.Pos().Offset(), min(word.End().Offset(), uint(len(script))); from < to && to-from <= longest {
				values[name.Value] = append(values[name.Value], stripQuotes.Replace(script[from:to]))
			}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			note(node.Name, node.Value)
		case *syntax.WordIter:
			note(node.Name, node.Items...)
		}
		return true
	})
	return values
}

// expandBraces turns a/{b,c} into a/b and a/c.
func expandBraces(word string) []string {
	words := []string{word}
	for i := 0; i < len(words) && len(words) < maxVariants; i++ {
		if m := braces.FindStringSubmatchIndex(words[i]); m != nil {
			for choice := range strings.SplitSeq(words[i][m[2]:m[3]], ",") {
				words = append(words, words[i][:m[0]]+choice+words[i][m[1]:])
			}
		}
	}
	return words[1:]
}

// Folders returns the paths that an absolute pattern may stand for, where each * or ? is in the name of a folder on this machine.
// What follows the last of those need not exist.
func Folders(pattern string) (paths []string) {
	dir, name := filepath.Dir(pattern), filepath.Base(pattern)
	if !strings.ContainsAny(pattern, "*?") || dir == pattern {
		return []string{pattern}
	}
	for _, parent := range Folders(dir) {
		if !strings.ContainsAny(name, "*?") {
			paths = append(paths, filepath.Join(parent, name))
			continue
		}
		entries, _ := os.ReadDir(parent) // the shell could not list it either
		for _, entry := range entries {
			hidden := strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(name, ".")
			if matches, _ := filepath.Match(name, entry.Name()); matches && !hidden && !entry.Type().IsRegular() && len(paths) < maxMatches {
				paths = append(paths, filepath.Join(parent, entry.Name()))
			}
		}
	}
	return paths
}

// substitute replaces each command substitution that only computes a path with that path, innermost first.
func substitute(script string) string {
	const deepest = 8
	for range deepest {
		before := script
		script = substitution.ReplaceAllStringFunc(script, func(text string) string {
			return cmp.Or(printedPath(strings.Trim(strings.TrimPrefix(text, "$"), "()`")), text)
		})
		if script == before {
			break
		}
	}
	return script
}

// printedPath returns the path that a script prints, or "" if that cannot be told without running it.
func printedPath(script string) (printed string) {
	dir := "."
	for _, command := range strings.FieldsFunc(stripQuotes.Replace(script), func(r rune) bool { return r == ';' || r == '&' || r == '|' }) {
		words := slices.DeleteFunc(strings.Fields(command), func(word string) bool { return word[0] == '-' || strings.Contains(word, ">") })
		if len(words) == 0 {
			continue
		}
		operand := cmp.Or(strings.Join(words[1:], " "), printed)
		switch path.Base(words[0]) {
		case "cd", "pushd":
			dir = join(dir, operand)
		case "pwd":
			printed = dir
		case "dirname":
			printed = join(dir, operand+"/..")
		case "basename":
			printed = path.Base(operand)
		case "realpath", "readlink", "echo":
			printed = join(dir, operand)
		default:
			return ""
		}
	}
	return filepath.ToSlash(printed)
}
