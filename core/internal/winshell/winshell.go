// Package winshell reads the scripts of Windows' shells, PowerShell and cmd.exe, into simple commands.
//
// Lessons and most logs do not say which shell a script is for, so [Detect] goes by the script's text.
// Only lists and pipelines of commands are taken apart. Other code is marked as opaque.
package winshell

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

// Dialect is the language of a script.
type Dialect int

// The dialects. This package does not read POSIX.
const (
	POSIX Dialect = iota
	PowerShell
	Cmd
)

// Script is a list of commands.
type Script struct {
	Dialect  Dialect
	Commands []Command
	// Plain says that Commands show all that the script runs, and that no other shell would divide it differently.
	Plain bool
}

// Command is a program with its arguments, an assignment to an environment variable, or opaque code.
type Command struct {
	// Words start with "cd" for each way of changing folder.
	Words     []Word
	Set       *Setting
	Opaque    bool
	Redirects []Redirect
	// Then is the operator after it: "&&", "||", "|", "&" for a background job, or else ";".
	Then string
}

// Word is one word of a command.
type Word struct {
	// Source is the word as it was typed. That of a program includes PowerShell's call operator.
	Source string
	// Value is the word without its quotes and escapes, and Text the same with slashes in a path.
	Value, Text string
	Quoted      bool
	// Expands says that it holds a variable or code, which stay as they were written.
	Expands bool
}

// Setting is an assignment to an environment variable.
type Setting struct {
	Name  string
	Value Word
	// Before and After are what was typed around the value, up to the operator that follows.
	Before, After string
	// Appends says that it adds to the variable. Value's Text then starts with the variable itself.
	Appends bool
}

// Redirect sends a stream to a file.
type Redirect struct {
	// Operator is as in a POSIX shell, such as "2>", and Target is "/dev/null" for discarded output.
	Operator, Target string
}

// Detect reads a script if it has a sign of PowerShell or cmd.exe, and none of a POSIX shell.
func Detect(script string) (Script, bool) { return detect(script, false) }

// DetectInPowerShell is [Detect] for a script that is known to have been given to PowerShell, and so needs no sign of it.
func DetectInPowerShell(script string) (Script, bool) { return detect(script, true) }

func detect(script string, marked bool) (Script, bool) {
	if strings.Contains(script, "<<") && !strings.Contains(script, "'@") {
		return Script{}, false
	}
	r := reader{script: script, dialect: PowerShell, marked: marked}
	commands, ok := r.commands()
	switch {
	case !ok || slices.ContainsFunc(commands, Command.isPOSIX):
		return Script{}, false
	case slices.ContainsFunc(commands, Command.isCmd):
		return Read(script, Cmd)
	case !r.marked && !slices.ContainsFunc(commands, Command.isPowerShell), posixEscape.MatchString(script) && !strings.Contains(script, "'@"):
		return Script{}, false
	}
	return r.finish(commands), true
}

// Read reads a script in a given dialect. It returns false if the script is not valid.
func Read(script string, dialect Dialect) (Script, bool) {
	r := reader{script: script, dialect: dialect}
	commands, ok := r.commands()
	if !ok {
		return Script{}, false
	}
	return r.finish(commands), true
}

var (
	posixEscape   = lazy.MustCompile(`\\"[^\s;|&]|'\\''| \\\r?\n|[ =]\$'\S`)
	assignment    = lazy.MustCompile(`^[A-Za-z_]\w*=`)
	backslashPath = lazy.MustCompile(`^(?:--?[\w-]+[=:])?(?:[A-Za-z]:\\|(?:\.{1,2}|~)\\[\w.\x{e000}]|[\w.-]+\\[\w\x{e000}])`)
	ownVariable   = lazy.MustCompile(`(?i)^[^"']*\$(?:env:\w|LASTEXITCODE\b|ErrorActionPreference\b)`)
	cmdlet        = lazy.MustCompile(`^[A-Z][a-z]+(?:To|From|Each)?-[A-Z][A-Za-z]+$|` +
		`^(?i:(?:get|set|new|add|remove|clear|copy|move|rename|push|pop|select|invoke|start|stop|out|write)-` +
		`(?:item|childitem|content|location|object|string|expression|webrequest|restmethod|command|process|file|null|host|output))$`)
	drive = lazy.MustCompile(`^[A-Za-z]:(?:[/\\]|$)`)

	posixWords = []string{"env", "export", "source", "unset", "then", "fi", "done", "esac", "[", "[["}
	// textTools take patterns, in which a backslash is no sign of a path.
	textTools     = []string{"echo", "printf", "grep", "egrep", "sed", "awk", "tr"}
	folderChanges = []string{"cd", "chdir", "sl", "set-location", "pushd", "push-location"}
)

// IsCmdlet reports whether a program is named as PowerShell's own commands are, such as Remove-Item.
func IsCmdlet(program string) bool {
	return strings.Contains(program, "-") && cmdlet.MatchString(program)
}

// HasDrive reports whether a path starts with a drive letter.
func HasDrive(p string) bool { return len(p) > 1 && p[1] == ':' && drive.MatchString(p) }

func (c Command) isPOSIX() bool {
	return len(c.Words) > 0 && (slices.Contains(posixWords, c.Words[0].Source) || assignment.MatchString(c.Words[0].Source))
}

func (c Command) isCmd() bool {
	if len(c.Words) < 2 {
		return false
	}
	switch first := c.Words[1]; strings.ToLower(c.Words[0].Source) {
	case "set":
		return assignment.MatchString(first.Value)
	case "cd":
		return len(c.Words) > 2 && strings.EqualFold(first.Value, "/d")
	case "call":
		return backslashPath.MatchString(first.Value)
	}
	return false
}

func (c Command) isPowerShell() bool {
	if len(c.Words) == 0 {
		return false
	}
	takesPaths := !slices.Contains(textTools, c.Words[0].Value)
	return IsCmdlet(c.Words[0].Source) || slices.ContainsFunc(c.Words, func(w Word) bool {
		return w.Expands && ownVariable.MatchString(w.Source) || takesPaths && strings.Contains(w.Source, `\`) && backslashPath.MatchString(w.Source)
	})
}

// Unwrap returns the script that a command such as `pwsh -Command SCRIPT` or `cmd /c SCRIPT` hands to a shell.
// The dialect is POSIX if the command is no such thing.
func Unwrap(words []string) (script string, dialect Dialect) {
	if len(words) < 3 {
		return "", POSIX
	}
	var flags []string
	switch strings.TrimSuffix(strings.ToLower(path.Base(slashed(words[0]))), ".exe") {
	case "powershell", "pwsh":
		dialect, flags = PowerShell, []string{"-c", "-command"}
	case "cmd":
		dialect, flags = Cmd, []string{"/c", "//c"} // Git Bash needs the second slash
	default:
		return "", POSIX
	}
	for i, word := range words[:len(words)-1] {
		switch word = strings.ToLower(word); {
		case slices.Contains(flags, word):
			return strings.Join(words[i+1:], " "), dialect
		case strings.HasSuffix(word, ".ps1"): // the rest is that script's
			return "", POSIX
		}
	}
	return "", POSIX
}

func slashed(p string) string { return strings.ReplaceAll(p, `\`, "/") }

// Quote returns text as one word of a dialect. If expands is set, the variables in it are left to work.
func Quote(text string, expands bool, dialect Dialect) string {
	switch {
	case dialect == Cmd:
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	case expands:
		return `"` + strings.NewReplacer("`", "``", `"`, "`\"").Replace(text) + `"`
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
