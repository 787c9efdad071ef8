package cmdline

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/winshell"
)

// counterparts names the POSIX program that does what a cmdlet does, or the cmdlet's short name, so that one check serves both.
var counterparts = map[string]string{
	"get-content": "cat", "get-childitem": "ls", "select-string": "grep", "select-object": "head", "measure-object": "wc",
	"write-output": "echo", "write-host": "echo", "out-string": "cat", "out-host": "cat", "out-null": "cat",
	"test-path": "test", "resolve-path": "realpath", "get-location": "pwd", "pop-location": "popd", "get-command": "which", "start-sleep": "sleep",
	"invoke-expression": "iex", "invoke-webrequest": "iwr", "invoke-restmethod": "irm",
}

var windowsVariable = lazy.MustCompile(`(?i)\$env:(\w+)|%(\w\w+)%|\$(pwd|home)\b`)

// posixVariables writes a word's variables as a POSIX shell has them.
func posixVariables(word string) string {
	return windowsVariable.ReplaceAllStringFunc(word, func(variable string) string {
		switch name := strings.ToUpper(windowsVariable.ReplaceAllString(variable, "$1$2$3")); name {
		case "TEMP", "TMP":
			return "$TMPDIR"
		case "USERPROFILE":
			return "$HOME"
		case "CD":
			return "$PWD"
		default:
			return "$" + name
		}
	})
}

// FromWindows returns the calls of a script of PowerShell or cmd.exe, written as those of a POSIX shell:
// paths have slashes, and each call has the variables that were set before it.
func FromWindows(script winshell.Script) []Call {
	var calls, piped []Call
	var env []string
	for i, command := range script.Commands {
		if set := command.Set; set != nil {
			env = append(slices.Clip(env), strings.ToUpper(set.Name)+"="+posixVariables(set.Value.Text))
		}
		c := Call{Env: env, Piped: piped}
		for _, w := range command.Words {
			c.Words = append(c.Words, posixVariables(w.Text))
		}
		if len(c.Words) > 0 && counterparts[strings.ToLower(c.Words[0])] != "" {
			c.Words[0] = counterparts[strings.ToLower(c.Words[0])]
		}
		if c.Program() == "cd" && i < len(script.Commands)-1 {
			c.Env = nil // the calls after it have them
		}
		for _, r := range command.Redirects {
			c.Redirects = append(c.Redirects, r.Operator+posixVariables(r.Target))
		}
		if len(c.Words)+len(c.Redirects) > 0 || len(env) > 0 && i == len(script.Commands)-1 {
			calls = append(calls, c)
		}
		if piped = append(slices.Clip(piped), c); command.Then != "|" {
			piped = nil
		}
	}
	return calls
}

// ParseAny is like [Parse], and also reads PowerShell and cmd.exe.
func ParseAny(script string, loose func(line string) []Call) []Call {
	if calls, ok := ParseWindows(script); ok {
		return calls
	}
	return Parse(script, loose)
}

// ParseWindows returns the calls in a script, and false if it is not one of PowerShell or cmd.exe, or is too long to check as one.
func ParseWindows(script string) ([]Call, bool) {
	read, ok := winshell.Detect(script)
	if !ok || len(read.Commands) > Deepest {
		return nil, false
	}
	return FromWindows(read), true
}

// handedToWindows returns the calls of the script that a call hands to PowerShell or cmd.exe.
func (c Call) handedToWindows() []Call {
	text, dialect := winshell.Unwrap(c.Words)
	if dialect == winshell.POSIX {
		return nil
	}
	script, _ := winshell.Read(text, dialect)
	if len(script.Commands) > Deepest {
		return []Call{{TooDeep: true}}
	}
	return FromWindows(script)
}
