package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
)

// These tables hold what any model knows. A command that is not in them is taken to be the project's own.
var (
	// knownCommands maps a program to the sub-commands that mean the same in every project; "." is the program alone.
	knownCommands = map[string]map[string]bool{
		"go":      observe.Set(`build clean doc env fmt get install list mod run test tool vet`),
		"gofmt":   observe.Set(`.`),
		"cargo":   observe.Set(`add build check clean clippy doc fmt install metadata package test tree update`),
		"rustup":  observe.Set(`. component show toolchain`),
		"pytest":  observe.Set(`.`),
		"pip":     observe.Set(`install uninstall`),
		"pip3":    observe.Set(`install uninstall`),
		"python":  observe.Set(`pip py_compile compileall pytest unittest venv json.tool`),
		"python3": observe.Set(`pip py_compile compileall pytest unittest venv json.tool`),
		"npm":     observe.Set(`. audit ci i install outdated pack uninstall update`),
		"pnpm":    observe.Set(`add i install pack remove`),
		"yarn":    observe.Set(`. add install remove`),
		"bun":     observe.Set(`add build install remove`),
		"uv":      observe.Set(`add lock pip remove sync venv`),
		"poetry":  observe.Set(`add install lock remove`),
		"bundle":  observe.Set(`add install`),
		"mvn":     observe.Set(`clean compile install package test`),
		"dotnet":  observe.Set(`build restore test`),
		"swift":   observe.Set(`build package test`),
		"docker":  observe.Set(`exec images logs ps pull rm stop`),
		"brew":    observe.Set(`install`),
		"gh":      observe.Set(`api auth issue label pr repo run search workflow`),
	}
	knownFlags = observe.Set(`-run -k -x -w -l -D -o -short -race -cover -bench -benchmem -Dtest --lib --all --workspace --test --release
		--check --filter --locked --frozen-lockfile --no-frozen-lockfile`)

	// toolsOf maps each ecosystem to its common tools. Two checks of different ecosystems do not stand in for each other.
	toolsOf = map[string]map[string]bool{
		"node":   observe.Set(`biome eslint jest mocha oxlint playwright prettier tsc vitest`),
		"python": observe.Set(`basedpyright black flake8 isort mypy pylint pyright pytest ruff ty unittest`),
		"go":     observe.Set(`go gofmt goimports golangci-lint staticcheck`),
		"rust":   observe.Set(`cargo rustfmt`),
		"swift":  observe.Set(`swift swiftformat swiftlint xcodebuild`),
		"":       observe.Set(`pre-commit prek shellcheck`),
	}
	nodeRunners   = observe.Set(`bun bunx node npm npx nx pnpm turbo yarn`)
	pythonRunners = observe.Set(`hatch nox pdm poe poetry python python3 tox uv uvx`)
	// buildSystems take the names of tasks, as the task runners of package observe do.
	buildSystems = observe.Set(`gradle gradlew mvn mvnw nx turbo`)

	// scopeFlags maps a program to the flags by which it picks one part of a workspace.
	scopeFlags = map[string]map[string]bool{
		"pnpm": observe.Set(`--filter -F -C --dir`), "bun": observe.Set(`--filter -F --cwd`), "turbo": observe.Set(`--filter -F`),
		"npm": observe.Set(`-w --workspace --prefix`), "yarn": observe.Set(`--cwd`), "tsc": observe.Set(`-p --project`),
		"cargo": observe.Set(`-p --package --manifest-path`), "mvn": observe.Set(`-pl`), "mvnw": observe.Set(`-pl`),
		"uv": observe.Set(`--package --directory`), "swift": observe.Set(`--package-path`), "make": observe.Set(`-C`), "mise": observe.Set(`-C --cd`),
	}
	// filterFlags pick tests by name.
	filterFlags = observe.Set(`-run -k -t -g -Dtest --grep --filter --tests --test --testNamePattern --test-name-pattern
		--testPathPattern --testPathPatterns -only-testing`)

	gitExtensions = observe.Set(`submodule lfs subtree cliff`)
	// rehearsals are the flags with which a command only says what it would do.
	rehearsals = observe.Set(`--dry-run --collect-only --co --list --listTests --no-run -list -showBuildSettings -showdestinations -version -V -h`)
	// outward holds the words of commands that change something beyond the checkout.
	outward = observe.Set(`deploy merge push upload ssh scp rsync`)
)

// isBackground reports whether a step is no way of getting a project's task done.
func isBackground(s *observe.Step) bool {
	if s.Reads() || s.Edits() || s.Asks() || s.Outside || observe.Utilities[s.Program()] {
		return true
	}
	words, program := strings.Fields(s.Head), s.Words[0]
	if i := slices.Index(words, "git"); i >= 0 && (i+1 == len(words) || !gitExtensions[words[i+1]]) {
		return true
	}
	checksSyntax := observe.IsInterpreter(s.Program()) && len(s.Words) > 1 && slices.Contains([]string{"-n", "-l", "--check"}, s.Words[1].Text)
	return len(words) == 0 || program.Expands || isMachineValue(program.Text) || strings.Contains(s.Head, "/tmp/") || s.Inspects() || checksSyntax ||
		(strings.Contains(s.Head, "<id>") && !s.Sends()) || (len(words) == 1 && observe.IsInterpreter(s.Program())) ||
		slices.ContainsFunc(s.Args, func(a observe.Arg) bool { return rehearsals[a.Flag] })
}

// isMachineValue reports whether a value is a place on one machine, or is not known from the command.
func isMachineValue(value string) bool {
	return strings.HasPrefix(value, "/") || strings.HasPrefix(value, "~") || strings.Contains(value, "$")
}

// isKnown reports whether a head is one that any model knows.
func isKnown(head string) bool {
	words := slices.DeleteFunc(strings.Fields(head), func(word string) bool { return word == "-m" })
	// An endpoint is learnt by trial and error.
	return !strings.Contains(head, "<id>") && knownCommands[words[0]][append(words, ".")[1]]
}

// commonTool reports whether a word names a common tool, and gives its ecosystem.
func commonTool(word string) (ecosystem string, ok bool) {
	for ecosystem, tools := range toolsOf {
		if tools[path.Base(word)] {
			return ecosystem, true
		}
	}
	return "", false
}

// ecosystemOf returns the ecosystem of a head, or "" if it may do the work of any, as make does.
func ecosystemOf(words []string) string {
	for _, word := range words {
		ecosystem, _ := commonTool(word)
		switch program := path.Base(word); {
		case ecosystem != "":
			return ecosystem
		case nodeRunners[program]:
			return "node"
		case pythonRunners[program] && !slices.Contains(words, "pre-commit") && !slices.Contains(words, "prek"):
			return "python"
		}
	}
	return ""
}
