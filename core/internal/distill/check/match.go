package check

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// gap stands for a placeholder or an ellipsis. A shell would read <name> as two redirections.
const gap = "\ue000"

var ellipsis = lazy.MustCompile(`…|(^|[^/.])\.\.\.`)

func markGaps(text string) string {
	return ellipsis.ReplaceAllString(domain.Placeholder.ReplaceAllString(text, gap), "${1}"+gap)
}

// Step is a simple command of a line, with <value> for each placeholder.
type Step struct {
	// Dir is its folder, relative to the project.
	Dir   string
	Words []string
}

// Steps returns the simple commands of a line's command. A folder that the line does not name is the one where
// the command last passed, and a step whose folder is not known is left out.
func (c *Checker) Steps(command string) []Step {
	var steps []Step
	for _, p := range patternsOf(command) {
		passes := passed(c.runsOf(p))
		if len(passes) > 0 && p.dir == "" && !slices.ContainsFunc(passes, func(s *observe.Step) bool { return s.Dir == "" }) {
			p.dir = passes[len(passes)-1].Dir
		}
		if p.dir == shell.Elsewhere || path.IsAbs(p.dir) || strings.Contains(p.dir, gap) {
			continue
		}
		step := Step{Dir: p.dir, Words: []string{p.program}}
		for _, word := range p.words {
			step.Words = append(step.Words, strings.ReplaceAll(word, gap, "<value>"))
		}
		steps = append(steps, step)
	}
	return steps
}

// pattern is one simple command of a line, with gaps for what varies.
type pattern struct {
	dir, program string
	env          []shell.Variable
	// words are those after the program, with each flag apart from its value.
	words []string
}

// patternsOf returns a command's steps, less those that only filter another's output.
func patternsOf(command string) []pattern {
	var patterns []pattern
	for _, c := range shell.Parse(markGaps(command)) {
		if c.Fed && filters[c.Words[0].Text] {
			continue
		}
		if c.Words[0].Text == "git" && len(c.Words) > 3 && c.Words[1].Text == "-C" { // steps have no such option either
			c.Words = slices.Delete(c.Words, 1, 3)
		}
		patterns = append(patterns, pattern{c.Dir, c.Words[0].Text, c.Env, wordsOf(c.Words[1:])})
	}
	return patterns
}

var filters = observe.Set(`awk cat cut grep head jq od rg sed sort tail tr uniq wc xxd`)

func wordsOf(words []shell.Word) []string {
	var texts []string
	for _, w := range words {
		if flag, value, joined := strings.Cut(w.Text, "="); joined && isFlag(flag) {
			texts = append(texts, flag, value)
		} else {
			texts = append(texts, w.Text)
		}
	}
	return texts
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' && !strings.Contains(word, " ") }

func (c *Checker) stepsByProgram() map[string][]*observe.Step {
	steps := map[string][]*observe.Step{}
	for _, session := range c.Project.Sessions {
		for _, call := range session.Calls {
			for _, s := range call.Steps {
				name := path.Base(s.Words[0].Text)
				steps[name] = append(steps[name], s)
			}
		}
	}
	return steps
}

// runsOf returns the steps that ran a pattern, whether or not they passed. They may have further flags and variables.
func (c *Checker) runsOf(p pattern) []*observe.Step {
	var found []*observe.Step
	for _, s := range c.steps()[path.Base(p.program)] {
		if p.matches(s) {
			found = append(found, s)
		}
	}
	return found
}

func (p pattern) matches(s *observe.Step) bool {
	if !p.isProgramOf(s) || !p.isFolderOf(s) || slices.ContainsFunc(p.env, func(v shell.Variable) bool { return !sets(s, v) }) || s.Asks() != p.asks() {
		return false
	}
	// Flags may come in any order, and other words keep theirs. A word after a flag may be its value, and so may move with it.
	got, next := wordsOf(s.Words[1:]), 0
	for i, want := range p.words {
		if strings.Trim(want, gap) == "" {
			continue
		}
		from := next
		floats := isFlag(want) || i > 0 && isFlag(p.words[i-1])
		if floats {
			from = 0
		}
		at := slices.IndexFunc(got[from:], func(word string) bool { return sameWord(want, word) })
		if at < 0 || !floats && p.skipsHead(s, got[from:from+at], i) {
			return false
		}
		if !floats {
			next = from + at + 1
		}
	}
	return true
}

// skipsHead reports whether the words of a step that come before the pattern's ith hold a sub-command that the pattern lacks, as "npm lint" does.
func (p pattern) skipsHead(s *observe.Step, skipped []string, i int) bool {
	return slices.ContainsFunc(skipped, func(word string) bool {
		isOptional := word == "run" && (runIsOptional[p.program] || p.program == "npm" && p.words[i] == "test")
		return !isOptional && !isFlag(word) && slices.Contains(strings.Fields(s.Head), word) &&
			!slices.ContainsFunc(p.words[:i], func(want string) bool { return sameWord(want, word) })
	})
}

var runIsOptional = observe.Set(`bun mise pnpm yarn`)

var (
	quoted      = lazy.MustCompile(`'[^']*'|"[^"]*"`)
	redirection = lazy.MustCompile(`>[>|]? *([^\s&>|;]+)`)
)

// writesAsSeen reports whether each file that a command redirects output to was also one in a call of the steps.
func writesAsSeen(command string, steps []*observe.Step) bool {
	targets := func(script string) (files []string) {
		unquoted := quoted.ReplaceAllStringFunc(script, func(text string) string { return strings.NewReplacer(">", "", `"`, "", "'", "").Replace(text) })
		for _, m := range redirection.FindAllStringSubmatch(unquoted, -1) {
			files = append(files, m[1])
		}
		return files
	}
	return !slices.ContainsFunc(targets(markGaps(command)), func(want string) bool {
		return want != "/dev/null" && !slices.ContainsFunc(steps, func(s *observe.Step) bool {
			return slices.ContainsFunc(targets(s.Call.Script), func(got string) bool { return sameWord(want, got) })
		})
	})
}

func (p pattern) asks() bool {
	return slices.Contains(p.words, "--help") || slices.Contains(p.words, "--version") || len(p.words) > 0 && (p.words[0] == "help" || p.words[0] == "version")
}

func (p pattern) isProgramOf(s *observe.Step) bool {
	got := s.Words[0].Text
	return sameWord(p.program, got) || strings.Contains(p.program, "/") && strings.HasSuffix(got, strings.TrimPrefix(p.program, "."))
}

func (p pattern) isFolderOf(s *observe.Step) bool {
	return p.dir == "" || p.dir == shell.Elsewhere || strings.Contains(p.dir, gap) || p.dir == "." || p.dir == s.Dir || strings.HasSuffix(s.Dir, "/"+strings.TrimLeft(p.dir, "./"))
}

func sets(s *observe.Step, v shell.Variable) bool {
	return slices.ContainsFunc(s.Env, func(other shell.Variable) bool {
		return other.Name == v.Name && sameWord(v.Value.Text, other.Value.Text)
	})
}

// sameWord reports whether a word of a line stands for one of a step. A message or a query need only have no word that the step's lacks.
func sameWord(want, got string) bool {
	plain := func(word string) string { return strings.TrimSuffix(strings.TrimPrefix(word, "./"), "/") }
	want, got = plain(want), plain(got)
	switch {
	case want == got:
		return true
	case strings.ContainsAny(want, " {"):
		return !slices.ContainsFunc(strings.FieldsFunc(want, func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool { return !strings.Contains(got, word) })
	case !strings.Contains(want, gap):
		return false
	}
	parts := strings.Split(want, gap)
	rest, ok := strings.CutPrefix(got, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

func passed(steps []*observe.Step) []*observe.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s *observe.Step) bool { return !s.Passed() })
}

// pieces returns a pattern's command with each of its flags and variables alone, or nothing if it has fewer than two.
func (p pattern) pieces() []pattern {
	lead := slices.IndexFunc(p.words, isFlag)
	if lead < 0 {
		lead = len(p.words)
	}
	var pieces []pattern
	for _, v := range p.env {
		pieces = append(pieces, pattern{p.dir, p.program, []shell.Variable{v}, p.words[:lead]})
	}
	for _, word := range p.words[lead:] {
		if isFlag(word) {
			pieces = append(pieces, pattern{dir: p.dir, program: p.program, words: slices.Clone(p.words[:lead])})
		}
		last := &pieces[len(pieces)-1]
		last.words = append(last.words, word)
	}
	if len(pieces) < 2 {
		return nil
	}
	return pieces
}

// missingVariable returns a variable that every passing run had and the pattern lacks, if the command failed without it.
func (p pattern) missingVariable(runs []*observe.Step) string {
	passes := passed(runs)
	for _, v := range passes[0].Env {
		has := func(env []shell.Variable) bool {
			return slices.ContainsFunc(env, func(other shell.Variable) bool { return other.Name == v.Name })
		}
		if !has(p.env) && !slices.ContainsFunc(passes, func(s *observe.Step) bool { return !has(s.Env) }) &&
			slices.ContainsFunc(runs, func(s *observe.Step) bool { return s.Call.Failed && !has(s.Env) }) {
			return v.Name
		}
	}
	return ""
}
