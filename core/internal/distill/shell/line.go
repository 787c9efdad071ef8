package shell

import (
	"path"
	"strings"

	"github.com/knack/knack/core/internal/winshell"
)

// Program returns the name of the program, without its folder or, in a Windows shell, ".exe".
func (c Command) Program() string {
	name := path.Base(c.Words[0].Text)
	if c.Dialect != winshell.POSIX {
		return strings.TrimSuffix(name, ".exe")
	}
	return name
}

// Then returns a command followed by the operator that leads to the next one in c's shell.
func (c Command) Then(command string) string {
	if c.Dialect == winshell.PowerShell {
		return command + ";" // Windows PowerShell has no "&&"
	}
	return command + " &&"
}

// Enter returns what goes before a command to run it in c's folder.
func (c Command) Enter() string {
	switch c.Dialect {
	case winshell.PowerShell:
		return c.Then("cd " + spelling{dialect: c.Dialect}.quote(c.Dir, false))
	case winshell.Cmd:
		return c.Then("cd " + spelling{dialect: c.Dialect}.quote(strings.ReplaceAll(c.Dir, "/", `\`), false))
	}
	return c.Then("cd " + Word{Text: c.Dir}.String())
}

// Line joins the parts of a command line. If c was handed to cmd.exe by another shell, so is the line.
func (c Command) Line(parts []string) string {
	line := strings.Join(parts, " ")
	switch {
	case c.launcher == "":
		return line
	case strings.ContainsAny(line, `"$`):
		return c.launcher + " " + winshell.Quote(line, false, winshell.PowerShell)
	}
	return c.launcher + ` "` + line + `"`
}

// Assign returns what goes before a command to give the variable a value, which is a word as typed or a <parameter>.
func (v Variable) Assign(value string) string {
	switch typed := v.Value.typed(); {
	case typed.before == "":
		return v.Name + "=" + value
	case typed.dialect == winshell.Cmd:
		return typed.before + value + typed.after + "&&"
	case strings.HasSuffix(value, ">"):
		return typed.before + "'" + value + "';" // PowerShell would run a bare word
	default:
		return typed.before + value + ";"
	}
}

// Same reports whether two words mean the same, however a Windows shell had them typed.
func (w Word) Same(other Word) bool {
	if w.typed().dialect == winshell.POSIX && other.typed().dialect == winshell.POSIX {
		return w == other
	}
	return w.Text == other.Text
}

// Same reports whether two assignments mean the same.
func (v Variable) Same(other Variable) bool { return v.Name == other.Name && v.Value.Same(other.Value) }
