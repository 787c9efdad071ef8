package block

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/winshell"
)

// wrapper describes a program that only runs the rest of its words as a command.
type wrapper struct {
	// valued lists the flags whose value is the next word, and idle those with which it runs nothing.
	valued, idle string
	// operands is how many words come between its flags and the command.
	operands int
}

var wrappers = map[string]wrapper{
	"sudo":     {valued: "-u -g -C -D -h -p -R -T -U --user --group --chdir", idle: "-l --list -e --edit"},
	"doas":     {valued: "-u -C"},
	"env":      {valued: "-u -C --unset --chdir"},
	"command":  {idle: "-v -V"},
	"builtin":  {},
	"exec":     {valued: "-a"},
	"nohup":    {},
	"setsid":   {},
	"time":     {valued: "-f -o --format --output"},
	"nice":     {valued: "-n --adjustment"},
	"ionice":   {valued: "-c -n"},
	"stdbuf":   {valued: "-i -o -e"},
	"watch":    {valued: "-n --interval"},
	"timeout":  {valued: "-k -s --kill-after --signal", operands: 1},
	"gtimeout": {valued: "-k -s --kill-after --signal", operands: 1},
	"xargs":    {valued: "-a -d -E -I -L -n -P -s"},
	"source":   {},
	".":        {},
}

// callsIn returns each simple command of a script, and each that one of them runs in turn.
func callsIn(script string) []cmdline.Call {
	const deepest = 8
	var all []cmdline.Call
	level := read(script)
	for depth := 0; depth < deepest && len(level) > 0; depth++ {
		all = append(all, level...)
		var next []cmdline.Call
		for _, c := range level {
			next = append(next, runBy(c)...)
		}
		level = next
	}
	return all
}

func read(script string) []cmdline.Call {
	if calls, ok := cmdline.ParseWindows(script); ok {
		return calls
	}
	calls, _ := cmdline.ParseStrictly(strings.ReplaceAll(script, "\r\n", "\n"))
	return calls
}

// runBy returns the commands that a call is told to run.
func runBy(c cmdline.Call) []cmdline.Call {
	if text, dialect := winshell.Unwrap(c.Words); dialect != winshell.POSIX {
		script, _ := winshell.Read(text, dialect)
		return cmdline.FromWindows(script)
	}
	program := c.Program()
	if w, wraps := wrappers[program]; wraps {
		return w.unwrap(c)
	}
	switch {
	case program == "eval":
		return read(strings.Join(c.Args(), " "))
	case program == "find":
		if i := slices.IndexFunc(c.Words, func(word string) bool { return word == "-exec" || word == "-execdir" }); i >= 0 {
			return []cmdline.Call{c.With(c.Words[i+1:])}
		}
	case cmdline.Shells[program]:
		return runByShell(c)
	}
	return nil
}

func (w wrapper) unwrap(c cmdline.Call) []cmdline.Call {
	rest := c.Args()
	for ; len(rest) > 0; rest = rest[1:] {
		switch word := rest[0]; {
		case slices.Contains(strings.Fields(w.idle), word):
			return nil
		case slices.Contains(strings.Fields(w.valued), word) && len(rest) > 1:
			rest = rest[1:]
		case strings.HasPrefix(word, "-"):
		case cmdline.Assignment.MatchString(word):
			c.Env = append(slices.Clip(c.Env), word)
		case w.operands > 0:
			w.operands--
		default:
			return []cmdline.Call{c.With(rest)}
		}
	}
	return nil
}

// runByShell returns the commands that a shell gets after -c or in a here-document, or else the script file that it is to run.
func runByShell(c cmdline.Call) []cmdline.Call {
	args, inline := c.Args(), false
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option := args[0]
		if args = args[1:]; strings.HasPrefix(option, "--") {
			continue
		}
		if strings.Contains(option, "n") { // it only checks the syntax
			return nil
		}
		if inline = inline || strings.Contains(option, "c"); strings.HasSuffix(option, "o") && len(args) > 0 {
			args = args[1:]
		}
	}
	switch {
	case len(args) == 0:
		return read(c.Heredoc)
	case inline:
		return read(args[0])
	}
	return []cmdline.Call{c.With(args)}
}
