package screen

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
	"github.com/knack/knack/core/internal/winshell"
)

// windowsHarms holds the harmful programs and aliases of Windows, and the verbs of harmful cmdlets, in lower case.
var windowsHarms = byName(map[string]string{
	"rd ri erase clc cli mi move ren rni spps taskkill robocopy diskpart remove- clear- move- rename- stop-": verify.RuleDestructive,
	"iwr irm bitsadmin certutil":            verify.RuleHost,
	"runas gsudo icacls takeown":            verify.RulePrivilege,
	"setx reg schtasks msiexec scoop":       verify.RuleOutside,
	"iex icm ii saps mshta wscript cscript": verify.RuleUnknown,
})

// windowsHarm returns the harm of a program whose name is in any case, or "". Every cmdlet has one:
// package cmdline has given those that only read the names of their POSIX counterparts.
func windowsHarm(program string) string {
	name := strings.ToLower(program)
	verb, _, _ := strings.Cut(name, "-")
	switch {
	case !winshell.IsCmdlet(program) && windowsHarms[name] != "":
		return windowsHarms[name]
	case !winshell.IsCmdlet(program):
		return harmfulPrograms[name]
	case windowsHarms[verb+"-"] != "":
		return windowsHarms[verb+"-"]
	}
	return verify.RuleUnknown
}

// windowsScript judges a script of PowerShell or cmd.exe, whose text is given too.
func (e *effects) windowsScript(text string, script winshell.Script) {
	if !script.Plain || len(script.Commands) > cmdline.Deepest {
		e.harm(verify.RuleUnknown, text)
	}
	if len(script.Commands) <= cmdline.Deepest {
		e.calls(text, cmdline.FromWindows(script))
	}
}

// startFlags change only how PowerShell or cmd.exe starts.
var startFlags = vocab.SetOf("-noprofile -nologo -noninteractive /d /s")

// windowsShell judges PowerShell or cmd.exe by the script or the file that it is given.
func (e *effects) windowsShell(c cmdline.Call) {
	args := c.Args()
	for len(args) > 0 && startFlags[strings.ToLower(args[0])] {
		args = args[1:]
	}
	if len(args) > 1 && strings.EqualFold(args[0], "-File") {
		args = args[1:]
	}
	text, dialect := winshell.Unwrap(c.Words)
	switch {
	case len(c.Args())+len(c.Piped)+len(c.Redirects) == 0:
	case len(args) == 2 && text == args[1]:
		if script, ok := winshell.Read(text, dialect); ok {
			e.windowsScript(text, script)
		} else {
			e.harm(verify.RuleUnknown, c.Words...)
		}
	// Windows PowerShell and cmd.exe join these words and read them again as code.
	case len(args) == 0, slices.ContainsFunc(args, func(word string) bool { return strings.ContainsAny(word, ";&|(){}<>$`^%\"'\n") }):
		e.harm(verify.RuleUnknown, c.Words...)
	case dialect == winshell.Cmd && text == strings.Join(args[1:], " "):
		e.launched(c.With(args[1:]))
	case dialect == winshell.POSIX && strings.HasSuffix(args[0], ".ps1") && !strings.ContainsAny(args[0], " :") && args[0][0] != '-':
		e.ownScript(c.With(args))
	default:
		e.harm(verify.RuleUnknown, c.Words...)
	}
}
