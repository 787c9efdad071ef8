// Package cmdline reads shell code into the simple commands that it would run, for package verify and its screen.
package cmdline

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// Call is one simple command, with its words unquoted and nothing expanded.
type Call struct {
	// Env holds the assignments before the words, as NAME=value.
	Env, Words []string
	// Redirects holds each operator joined to its target, as in "2>/dev/null".
	Redirects []string
	Heredoc   string
	// Piped are the calls whose output is its input, and substituted those
	// whose output is in its words.
	Piped, Substituted []Call
	// TooDeep marks one that stands for code which was not read.
	TooDeep bool
}

// Program returns the name of the program, without its folder or ".exe".
func (c Call) Program() string {
	if len(c.Words) == 0 {
		return ""
	}
	return strings.TrimSuffix(path.Base(c.Words[0]), ".exe")
}

// Args returns the words after the program.
func (c Call) Args() []string { return c.Words[min(1, len(c.Words)):] }

// Operands returns the arguments that are not flags.
func (c Call) Operands() []string {
	return slices.DeleteFunc(slices.Clone(c.Args()), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

// Has reports whether one of the words is an argument, alone or with "=value".
func (c Call) Has(words ...string) bool {
	return slices.ContainsFunc(c.Args(), func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(words, name)
	})
}

// HasShort reports whether one of the letters is a short flag, alone or in a
// cluster. The rest of a cluster after one of takesValue is that flag's value.
func (c Call) HasShort(letters, takesValue string) bool {
	return slices.ContainsFunc(c.Args(), func(arg string) bool {
		if !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "--") {
			return false
		}
		if i := strings.IndexAny(arg, takesValue); i >= 0 {
			arg = arg[:i+1]
		}
		return strings.ContainsAny(arg, letters)
	})
}

// AnyText stands for a <name> parameter, which a shell would read as two redirections.
const AnyText = "\ue000"

var parameter = lazy.MustCompile(`<[A-Za-z](?:[\w./|:-]*|[\w-]*(?: [\w-]+){1,3})(?:\.\.\.|…)?>`)

// MarkParameters replaces each <name> in a command with [AnyText].
func MarkParameters(command string) string { return parameter.ReplaceAllString(command, AnyText) }

// Parse returns all the calls in a script, in order. A script that is not valid
// as a whole is read line by line, and each line that is not either goes to loose.
func Parse(script string, loose func(line string) []Call) []Call {
	script = strings.ReplaceAll(script, "\r\n", "\n")
	if calls, ok := ParseStrictly(script); ok {
		return calls
	}
	var calls []Call
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
		found, ok := ParseStrictly(line)
		if !ok {
			found = loose(line)
		}
		calls = append(calls, found...)
	}
	return calls
}

// ParseStrictly returns the calls in a script, and false if it is not valid shell.
func ParseStrictly(script string) ([]Call, bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	switch {
	case err != nil && !strings.Contains(err.Error(), "nesting is deeper than"): // the parser's own limit
		return nil, false
	case err != nil || depthOf(file) > Deepest:
		return []Call{{TooDeep: true}}, true
	}
	return source(script).calls(file, nil), true
}

// depthOf returns how deep statements are nested. Each link of a pipeline or an && list is a level.
func depthOf(root syntax.Node) (most int) {
	open := []int{0}
	syntax.Walk(root, func(node syntax.Node) bool {
		if node == nil {
			open = open[:len(open)-1]
			return true
		}
		depth := open[len(open)-1]
		if _, ok := node.(*syntax.Stmt); ok {
			depth++
		}
		open, most = append(open, depth), max(most, depth)
		return true
	})
	return most
}

var (
	separator = lazy.MustCompile(`&&|\|\|?|;`)
	// Assignment matches a word that sets a variable.
	Assignment = lazy.MustCompile(`^[A-Za-z_]\w*=`)
	unquote    = strings.NewReplacer(`"`, "", "'", "")
)

// SplitWords reads a line of a shell that the parser does not know.
func SplitWords(line string) []Call {
	var calls []Call
	for _, command := range separator.Split(unquote.Replace(line), -1) {
		c := Call{Words: strings.Fields(command), Piped: calls[max(0, len(calls)-1):]}
		for len(c.Words) > 0 && Assignment.MatchString(c.Words[0]) {
			c.Env, c.Words = append(c.Env, c.Words[0]), c.Words[1:]
		}
		calls = append(calls, c)
	}
	return calls
}

// source is the script that some syntax nodes came from.
type source string

func (src source) calls(root syntax.Node, piped []Call) []Call {
	var calls []Call
	syntax.Walk(root, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if ok {
			calls = append(calls, src.statement(stmt, piped)...)
		}
		return !ok
	})
	return calls
}

func (src source) statement(stmt *syntax.Stmt, piped []Call) []Call {
	c := Call{Piped: piped}
	var inner []Call
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		c.Env = src.assignments(cmd.Assigns)
		for _, word := range cmd.Args {
			c.Words = append(c.Words, src.word(word))
		}
		c.Substituted = src.calls(cmd, nil)
	case *syntax.DeclClause:
		c.Words = append([]string{cmd.Variant.Value}, src.assignments(cmd.Args)...)
		c.Substituted = src.calls(cmd, nil)
	case *syntax.BinaryCmd:
		inner = src.statement(cmd.X, piped)
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			piped = slices.Clip(inner)
		}
		inner = append(inner, src.statement(cmd.Y, piped)...)
	default:
		inner = src.calls(cmd, piped)
	}
	for _, r := range stmt.Redirs {
		c.Redirects = append(c.Redirects, string(src[r.Pos().Offset():r.OpPos.Offset()])+r.Op.String()+src.word(r.Word))
		c.Heredoc += src.word(r.Hdoc)
		c.Substituted = append(c.Substituted, src.calls(r, nil)...)
	}
	if len(c.Env)+len(c.Words)+len(c.Redirects) > 0 {
		inner = append(inner, c)
	}
	return append(inner, c.Substituted...)
}

func (src source) assignments(assigns []*syntax.Assign) []string {
	var words []string
	for _, a := range assigns {
		switch {
		case a.Name == nil:
			words = append(words, src.word(a.Value))
		case a.Naked:
			words = append(words, a.Name.Value)
		default:
			words = append(words, a.Name.Value+"="+src.word(a.Value))
		}
	}
	return words
}

func (src source) word(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return src.parts(w.Parts, bareEscape)
}

var (
	bareEscape   = lazy.MustCompile(`\\(.)`)
	quotedEscape = lazy.MustCompile("\\\\([$`\"\\\\])")
	needlessCurl = lazy.MustCompile(`^\$\{(\w+)\}$`)
)

func (src source) parts(parts []syntax.WordPart, escape lazy.Regexp) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(escape.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			b.WriteString(singleQuoted(part))
		case *syntax.DblQuoted:
			b.WriteString(src.parts(part.Parts, quotedEscape))
		default:
			end := min(part.End().Offset(), uint(len(src)))
			b.WriteString(needlessCurl.ReplaceAllString(string(src[min(part.Pos().Offset(), end):end]), "$$$1"))
		}
	}
	return b.String()
}

func singleQuoted(q *syntax.SglQuoted) string {
	if q.Dollar {
		if value, _, err := expand.Format(&expand.Config{}, q.Value, nil); err == nil {
			return value
		}
	}
	return q.Value
}

// Shells are the programs that run shell code.
var Shells = vocab.SetOf("sh bash zsh dash ksh fish")

// scripts returns the shell code that a call is given to run.
func (c Call) scripts() []string {
	if c.Program() == "eval" {
		return []string{strings.Join(c.Args(), " ")}
	}
	shell := slices.IndexFunc(c.Words, func(word string) bool { return Shells[path.Base(word)] })
	if shell < 0 {
		return nil
	}
	if rest := (Call{Words: c.Words[shell:]}); rest.HasShort("c", "") {
		return rest.Operands()
	}
	return []string{c.Heredoc}
}

// WithNested returns the calls, each followed by those of the scripts it runs.
func WithNested(calls []Call, loose func(string) []Call) []Call {
	const mostShells = 4
	var all []Call
	var visit func(calls []Call, depth int)
	visit = func(calls []Call, depth int) {
		for _, c := range calls {
			all = append(append(all, c), c.handedToWindows()...)
			for _, script := range c.scripts() {
				if depth < mostShells {
					visit(Parse(script, loose), depth+1)
				} else if script != "" {
					all = append(all, Call{TooDeep: true})
				}
			}
		}
	}
	visit(calls, 0)
	return all
}

// ShellPrompt matches the "$ " that documents put before a command.
var ShellPrompt = lazy.MustCompile(`(?m)^[ \t]*\$ `)

// Deepest bounds the nesting of Markdown and of shell code. The time to check either grows with its square.
const Deepest = 200

// With returns the call with other words.
func (c Call) With(words []string) Call {
	c.Words = words
	return c
}
