// Package block tells whether a script runs a command that a person has blocked. It does no I/O.
package block

import (
	"errors"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/verify/cmdline"
)

// Pattern is a blocked command. It matches any call of the same program that has its sub-command, operands, flags and variables.
type Pattern struct {
	program              string
	operands, flags, env []string
}

// Parse reads the command to block, which must be one simple command.
func Parse(command string) (Pattern, error) {
	calls, valid := cmdline.ParseWindows(command)
	if !valid {
		calls, valid = cmdline.ParseStrictly(command)
	}
	switch {
	case !valid:
		return Pattern{}, errors.New("a shell could not read it")
	case len(calls) == 0 || len(calls[0].Words) == 0:
		return Pattern{}, errors.New("it names no program")
	case len(calls) > 1 || len(calls[0].Redirects) > 0:
		return Pattern{}, errors.New("it is not one simple command")
	case strings.HasPrefix(calls[0].Words[0], "-"):
		return Pattern{}, errors.New("it starts with a flag, and not with a program")
	}
	c := calls[0]
	p := Pattern{program: programOf(c), env: c.Env}
	for _, arg := range c.Args() {
		switch {
		case isFlag(arg):
			p.flags = append(p.flags, arg)
		case arg != "--":
			p.operands = append(p.operands, arg)
		}
	}
	return p, nil
}

// In reports whether a script would run the command, wherever it stands: after `cd`, in a pipe, a loop
// or a substitution, or behind a program such as `sudo` or `sh -c`. A script that no shell could read runs nothing.
func (p Pattern) In(script string) bool { return slices.ContainsFunc(callsIn(script), p.matches) }

// Program returns the name of the blocked program, in lower case.
func (p Pattern) Program() string { return p.program }

func (p Pattern) matches(c cmdline.Call) bool {
	if programOf(c) != p.program {
		return false
	}
	options := c.Args()
	if end := slices.Index(options, "--"); end >= 0 {
		options = options[:end]
	}
	return hasOperands(p.withoutFolder(c.Args()), p.operands, slices.Contains(takeTargets, p.program)) &&
		!slices.ContainsFunc(p.flags, func(flag string) bool { return !hasFlag(options, flag) }) &&
		!slices.ContainsFunc(p.env, func(variable string) bool { return !slices.Contains(c.Env, variable) })
}

// programOf returns a program's name as Windows and macOS find it, whatever its case.
func programOf(c cmdline.Call) string {
	name := strings.ToLower(c.Program())
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' && arg != "--" }

// takeTargets are the programs that run each of their operands, in any order, and so have no sub-command.
var takeTargets = []string{"make", "gmake", "rake", "ninja", "mvn", "mvnw", "gradle", "gradlew"}

// withoutFolder drops the folder after -C, which is how most programs are told where to work, unless the pattern names one.
func (p Pattern) withoutFolder(args []string) []string {
	if i := slices.Index(args, "-C"); i >= 0 && i+2 < len(args) && !slices.Contains(p.flags, "-C") {
		return slices.Concat(args[:i], args[i+2:])
	}
	return args
}

// hasOperands reports whether the first wanted word is the sub-command, unless anywhere is set, and the others follow it in order.
// Only flags may come before a sub-command, each with perhaps a value, as in `pip --cache-dir x install`.
func hasOperands(args, wanted []string, anywhere bool) bool {
	if len(wanted) == 0 {
		return true
	}
	for i, arg := range args {
		if sameOperand(arg, wanted[0]) {
			return holdsInOrder(args[i+1:], wanted[1:])
		}
		mayBeValue := i > 0 && isFlag(args[i-1]) && !strings.Contains(args[i-1], "=")
		if !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") && !mayBeValue && !anywhere {
			return false
		}
	}
	return false
}

func holdsInOrder(args, wanted []string) bool {
	for _, arg := range args {
		if len(wanted) > 0 && sameOperand(arg, wanted[0]) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// sameOperand takes "./dist/" for "dist".
func sameOperand(a, b string) bool {
	plain := func(word string) string {
		if len(word) > 1 {
			word = strings.TrimSuffix(word, "/")
		}
		return strings.TrimPrefix(word, "./")
	}
	return plain(a) == plain(b)
}

// hasFlag reports whether a flag is among the options, with any value. Short flags may be joined or apart, in any order.
func hasFlag(options []string, flag string) bool {
	if slices.ContainsFunc(options, func(option string) bool { return option == flag || strings.HasPrefix(option, flag+"=") }) {
		return true
	}
	if !isCluster(flag) {
		return false
	}
	var letters strings.Builder
	for _, option := range options {
		if isCluster(option) {
			letters.WriteString(option)
		}
	}
	return !strings.ContainsFunc(flag, func(letter rune) bool { return !strings.ContainsRune(letters.String(), letter) })
}

// isCluster reports whether a flag is a few letters after one hyphen. A longer one, such as -delete, is a word.
func isCluster(flag string) bool {
	const most = 4
	letters, short := strings.CutPrefix(flag, "-")
	return short && letters != "" && len(letters) <= most && !strings.ContainsFunc(letters, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
}
