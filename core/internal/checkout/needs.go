package checkout

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// Needs returns what one simple command needs from a checkout: the folder that
// it runs in, and its script or its tasks. Dir is that folder, relative to the
// project. Words may hold <placeholders>. What is in doubt is left out.
func Needs(dir string, words []string) []domain.Need {
	dir, ok := inProject(".", dir)
	if !ok {
		return nil
	}
	needs := pathNeed(".", dir)
	words, wrapped := unwrap(words)
	if len(words) == 0 {
		return needs
	}
	program, args := words[0], words[1:]
	// Under a wrapper, "task" is a Python program of the same name.
	if syntax, ok := runnerSyntax[program]; ok && (program != "task" || !wrapped) {
		return append(needs, syntax.needs(dir, program, args)...)
	}
	return append(needs, pathNeed(dir, scriptOf(program, args, wrapped))...)
}

func pathNeed(dir, name string) []domain.Need {
	if name = literalStart(name); name != "" {
		if name, ok := inProject(dir, name); ok && name != "." {
			return []domain.Need{{Path: name}}
		}
	}
	return nil
}

var (
	assignment = regexp.MustCompile(`^\w+=`)
	// wrappers run the command that follows them.
	wrappers = map[string]bool{
		"env": true, "time": true, "nohup": true, "exec": true, "npx": true, "bunx": true, "corepack": true,
		"uv run": true, "poetry run": true, "pipenv run": true, "pdm run": true, "bundle exec": true, "pnpm exec": true,
	}
	wrapperSwitches = setOf("-q --quiet -y --yes --frozen --locked --no-sync --no-project --all-extras --dev --script --")
	wrapperOptions  = setOf("--with --extra --group --python --env-file")
)

// unwrap drops leading assignments, and wrappers such as "uv run". Wrapped says whether it dropped one of two words.
func unwrap(words []string) (_ []string, wrapped bool) {
	for len(words) > 1 {
		switch first, dashes := words[0], slices.Index(words, "--"); {
		case wrappers[first+" "+words[1]]:
			words, wrapped = words[2:], true
		case assignment.MatchString(first), wrappers[first], wrapperSwitches[first]:
			words = words[1:]
		case wrapperOptions[first], first == "timeout":
			words = words[2:]
		case first == "mise" && (words[1] == "x" || words[1] == "exec") && dashes > 0 &&
			!slices.ContainsFunc(words[:dashes], func(w string) bool { return strings.HasPrefix(w, "-") }):
			words = words[dashes+1:]
		default:
			return words, wrapped
		}
	}
	return words, wrapped
}

var (
	interpreter = regexp.MustCompile(`^(?:(?:ba|z|da|fi)?sh|python[\d.]*|node|tsx|ts-node|ruby|perl|php|pwsh|Rscript|lua|source|\.)$`)
	scriptName  = regexp.MustCompile(`\.(?:(?:ba|z|fi)?sh|py|[cm]?[jt]sx?|rb|pl|php|ps1|R|lua|go)$`)
	// interpreterSwitches take no value for any of the interpreters.
	interpreterSwitches = setOf("-x -u -v -eu -ex -eux --")
)

// scriptOf returns the script or folder that a command needs, or "".
func scriptOf(program string, args []string, wrapped bool) string {
	switch {
	case (program == "cd" || program == "pushd") && len(args) == 1 && args[0] != "-":
		return args[0]
	case program == "go" && len(args) > 1 && args[0] == "run" && (strings.HasPrefix(args[1], "./") || scriptName.MatchString(args[1])):
		return args[1]
	case interpreter.MatchString(path.Base(program)):
		for len(args) > 0 && interpreterSwitches[args[0]] {
			args = args[1:]
		}
		// A shell adds no extension to a path, as node does.
		isShell := strings.HasSuffix(program, "sh") || program == "source" || program == "."
		if len(args) > 0 && !strings.HasPrefix(args[0], "-") && (scriptName.MatchString(args[0]) || isShell && strings.Contains(args[0], "/")) {
			return args[0]
		}
	case strings.HasPrefix(program, "@"), strings.HasPrefix(program, "-"), assignment.MatchString(program): // a package, or no program
	case strings.Contains(program, "/"), wrapped && scriptName.MatchString(program):
		return program
	}
	return ""
}
