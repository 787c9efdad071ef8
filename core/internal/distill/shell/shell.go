// Package shell takes a script apart into the simple commands that it runs.
package shell

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unique"

	"mvdan.cc/sh/v3/syntax"

	"github.com/knack/knack/core/internal/winshell"
)

// Word is one word of a command.
type Word struct {
	// Text is the word without its quotes. An expansion in it stays as it was written.
	Text   string
	Quoted bool
	// Expands says that the word's value is not known from the script.
	Expands bool

	// spelt is zero for a word of a POSIX shell. As a handle it keeps words small, and comparable.
	spelt unique.Handle[spelling]
}

// Variable is an assignment in a command's environment.
type Variable struct {
	Name  string
	Value Word
}

// Command is a simple command.
type Command struct {
	// Dir is where the script has changed to, "" if nowhere, or Elsewhere.
	Dir   string
	Env   []Variable
	Words []Word
	// Masked says that its failure would not be the script's, as before a pipe.
	Masked bool
	// Conditional says that it may not have run although the script succeeded.
	Conditional bool
	// Fed says that it reads a pipe or a here-document, and Writes that its output goes to a file.
	Fed, Writes bool
	// Shown is how much of its output is in the script's, and Log the file that it went to instead, if any.
	Shown Shown
	Log   string
	// Report is how the script tells the end of a masked command, if it does.
	Report Report
	// Dialect is the language of the script that it was in.
	Dialect winshell.Dialect

	// launcher is the command, such as "cmd /c", that its script was handed to.
	launcher string
}

// Shown is how much of a command's output can be seen. The larger, the less.
type Shown int

// The amounts of output.
const (
	All Shown = iota
	// Part is what is left of it after a pipe such as tail, or without its errors.
	Part
	// Matches are the lines that a filter such as grep picked.
	Matches
	// Nothing is shown of a command that writes to a file, or runs in the background.
	Nothing
)

// Elsewhere is the Dir of a command after a cd whose target is not known.
const Elsewhere = "?"

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// Parse returns a script's commands in order, less those that only set up the
// shell. It returns none if the script is not valid. The script may be for a
// POSIX shell, PowerShell or cmd.exe.
func Parse(script string) []Command { return parse(script, winshell.Detect) }

// ParsePowerShell is [Parse] for a script that is known to have been given to PowerShell.
func ParsePowerShell(script string) []Command { return parse(script, winshell.DetectInPowerShell) }

func parse(script string, detect func(string) (winshell.Script, bool)) []Command {
	w := walker{script: script}
	if windows, ok := detect(script); ok {
		w.windows(windows, Command{})
		return w.commands
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	w.statements(file.Stmts, Command{})
	return w.commands
}

type walker struct {
	script   string
	commands []Command
	state
}

// state is what one command leaves for the next, and a subshell keeps to itself.
type state struct {
	dir               string
	exported          []Variable
	errexit, pipefail bool
	// shells counts the Windows shells that the walk is inside.
	shells int
}

// Each method takes the circumstances of what it walks as a Command without words.

func (w *walker) statements(list []*syntax.Stmt, c Command) {
	for i, s := range list {
		each := c
		if i < len(list)-1 && !w.errexit {
			each.Masked, each.Report = true, w.statusReport(list[i+1:])
		}
		w.statement(s, each)
	}
}

func (w *walker) statement(s *syntax.Stmt, c Command) {
	if s == nil {
		return
	}
	w.redirect(s.Redirs, &c)
	if s.Background || s.Negated {
		c.Masked, c.Report = true, Report{}
	}
	if s.Background {
		c.Shown, c.Log = Nothing, "" // what it has printed so far does not say how it will end
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(cmd, c)
	case *syntax.BinaryCmd:
		w.binary(cmd, c)
	case *syntax.Block:
		w.statements(cmd.Stmts, c)
	case *syntax.Subshell:
		outer := w.state
		w.statements(cmd.Stmts, c)
		w.state = outer
	case *syntax.TimeClause:
		w.statement(cmd.Stmt, c)
	case *syntax.DeclClause:
		if cmd.Variant.Value == "export" {
			w.exported = slices.Concat(w.exported, w.variables(cmd.Args))
		}
	case *syntax.IfClause:
		w.branches(cmd, c)
	case *syntax.ForClause:
		c.Masked, c.Conditional, c.Report = true, true, Report{}
		w.statements(cmd.Do, c)
	case *syntax.WhileClause:
		c.Masked, c.Conditional, c.Report = true, true, Report{}
		w.statements(cmd.Do, c)
	}
}

func (w *walker) redirect(redirects []*syntax.Redirect, c *Command) {
	for _, r := range redirects {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			c.Fed = true
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
			c.redirectTo(w.word(r.Word).Text, r.N != nil && r.N.Value == "2")
		}
	}
}

func (c *Command) redirectTo(target string, onlyErrors bool) {
	c.Writes = c.Writes || !strings.HasPrefix(target, "/dev/")
	switch {
	case target == "/dev/stdout", target == "/dev/stderr":
	case onlyErrors:
		c.Shown = max(c.Shown, Matches) // what is left would not show an error
	default:
		c.Shown, c.Log = Nothing, target
	}
}

func (w *walker) branches(cmd *syntax.IfClause, c Command) {
	c.Masked = true
	for ; cmd != nil; cmd = cmd.Else {
		c.Report = Report{Success: w.message(cmd.Then...)}
		if cmd.Else != nil && len(cmd.Else.Cond) == 0 {
			c.Report.Failure = w.message(cmd.Else.Then...)
		}
		w.statements(cmd.Cond, c)
		c.Conditional, c.Report = true, Report{}
		w.statements(cmd.Then, c)
	}
}

func (w *walker) binary(cmd *syntax.BinaryCmd, c Command) {
	left, right := c, c
	switch cmd.Op {
	case syntax.AndStmt:
		if success := w.message(cmd.Y); success != "" && c.Masked {
			left.Report.Success = success
		}
	case syntax.OrStmt:
		right.Conditional = true
		if !exits(cmd.Y) {
			left.Masked, left.Report = true, Report{Failure: w.message(cmd.Y)}
		}
	case syntax.Pipe, syntax.PipeAll:
		right.Fed, left.Shown = true, max(c.Shown, w.passesOn(cmd.Y))
		if !w.pipefail {
			if left.Masked = true; !c.Report.ofPipe {
				left.Report = Report{}
			}
		}
	}
	w.statement(cmd.X, left)
	w.statement(cmd.Y, right)
}

// exits reports whether a statement ends the script with a failure.
func exits(s *syntax.Stmt) bool {
	switch cmd := s.Cmd.(type) {
	case *syntax.Block:
		return len(cmd.Stmts) > 0 && exits(cmd.Stmts[len(cmd.Stmts)-1])
	case *syntax.CallExpr:
		return len(cmd.Args) > 0 && cmd.Args[0].Lit() == "exit" && (len(cmd.Args) == 1 || cmd.Args[1].Lit() != "0") && len(cmd.Args) <= 2
	}
	return false
}

// passesOn returns how much of its input a stage of a pipe prints.
func (w *walker) passesOn(s *syntax.Stmt) Shown {
	var stage Command
	w.redirect(s.Redirs, &stage)
	call, ok := s.Cmd.(*syntax.CallExpr)
	switch {
	case stage.Shown == Nothing:
		return Nothing
	case !ok || len(call.Args) == 0:
		return Part
	}
	switch path.Base(call.Args[0].Lit()) {
	case "tee", "cat":
		return All
	case "grep", "egrep", "rg", "awk", "wc":
		return Matches
	}
	return Part
}

func (w *walker) call(cmd *syntax.CallExpr, c Command) {
	c.Dir, c.Env = w.dir, slices.Concat(w.exported, w.variables(cmd.Assigns))
	for _, arg := range cmd.Args {
		c.Words = append(c.Words, w.word(arg))
	}
	// A blank is no program, and neither is the flag that a broken line starts with.
	if c.unwrap(); len(c.Words) == 0 || strings.TrimSpace(c.Words[0].Text) == "" || strings.HasPrefix(strings.TrimSpace(c.Words[0].Text), "-") {
		return
	}
	switch args := c.Words[1:]; c.Words[0].Text {
	case "cd", "pushd":
		w.changeDir(args)
	case "set":
		w.setOptions(args)
	default:
		texts := make([]string, len(c.Words))
		for i, word := range c.Words {
			texts[i] = word.Text
		}
		if !w.nested(texts, c) {
			w.commands = append(w.commands, c)
		}
	}
}

func (w *walker) setOptions(args []Word) {
	on := false
	for _, arg := range args {
		switch text := arg.Text; {
		case text == "--":
			return
		case strings.HasPrefix(text, "-"), strings.HasPrefix(text, "+"):
			if on = text[0] == '-'; strings.Contains(text, "e") {
				w.errexit = on
			}
		case text == "errexit":
			w.errexit = on
		case text == "pipefail":
			w.pipefail = on
		}
	}
}

func (w *walker) changeDir(args []Word) {
	switch {
	case len(args) == 0 || args[0].Expands || args[0].Text == "-" || strings.HasPrefix(args[0].Text, "~"):
		w.dir = Elsewhere
	case path.IsAbs(args[0].Text):
		w.dir = path.Clean(args[0].Text)
	case winshell.HasDrive(args[0].Text):
		w.dir = path.Clean(strings.ReplaceAll(args[0].Text, `\`, "/"))
	case w.dir != Elsewhere:
		w.dir = path.Join(w.dir, args[0].Text)
	}
}

// unwrap takes off the programs that only run the rest of the command.
func (c *Command) unwrap() {
	for len(c.Words) > 1 && !strings.HasPrefix(c.Words[1].Text, "-") {
		switch c.Words[0].Text {
		case "nohup", "exec", "command", "nice":
			c.Words = c.Words[1:]
		case "timeout", "gtimeout":
			c.Words = c.Words[2:]
		case "env":
			for c.Words = c.Words[1:]; len(c.Words) > 0; c.Words = c.Words[1:] {
				value := c.Words[0]
				name, text, assigns := strings.Cut(value.Text, "=")
				if !assigns {
					break
				}
				value.Text = text
				c.Env = append(c.Env, Variable{name, value})
			}
		default:
			return
		}
	}
}

func (w *walker) variables(assigns []*syntax.Assign) []Variable {
	var variables []Variable
	for _, a := range assigns {
		if a.Name != nil && !a.Naked {
			variables = append(variables, Variable{a.Name.Value, w.word(a.Value)})
		}
	}
	return variables
}

func (w *walker) word(word *syntax.Word) Word {
	var result Word
	if word != nil {
		w.parts(word.Parts, &result, false)
	}
	return result
}

func (w *walker) parts(parts []syntax.WordPart, word *Word, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.Text += unescape(part.Value, quoted)
			word.Quoted = word.Quoted || strings.Contains(part.Value, `\`)
		case *syntax.SglQuoted:
			word.Text, word.Quoted = word.Text+part.Value, true
		case *syntax.DblQuoted:
			word.Quoted = true
			w.parts(part.Parts, word, true)
		default:
			start, end := int(part.Pos().Offset()), min(int(part.End().Offset()), len(w.script))
			word.Text, word.Expands = word.Text+w.script[min(start, end):end], true
		}
	}
}

func unescape(literal string, quoted bool) string {
	if !strings.Contains(literal, `\`) {
		return literal
	}
	var b strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("\"\\$`", literal[i+1]) >= 0) {
			i++
		}
		b.WriteByte(literal[i])
	}
	return b.String()
}

// String returns the word as it could be typed.
func (w Word) String() string {
	if w.typed().dialect != winshell.POSIX {
		return w.typed().spell(w)
	}
	plain := w.Text != "" && !strings.ContainsAny(w.Text, " \t\n\"'\\|&;<>()#!`")
	switch {
	case plain && (!w.Quoted || !strings.ContainsAny(w.Text, "*?[]{}$^~")):
		return w.Text
	case w.Expands && !w.Quoted:
		return w.Text
	case w.Expands:
		return `"` + w.Text + `"`
	}
	return "'" + strings.ReplaceAll(w.Text, "'", `'\''`) + "'"
}
