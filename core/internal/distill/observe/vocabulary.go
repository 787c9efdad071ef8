package observe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/winshell"
)

// The lists here name what is the same in every project. What a project's own
// tools and tasks are is learnt from its logs.

// Set returns the words of a text as a set.
func Set(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	readers = Set(`: [ ag awk base64 basename bat cat cmp column comm curl cut date df diff dirname du echo egrep env exit false fd
		file find grep head hexdump hostname id jq less ls lsof md5 md5sum nl od pgrep popd printenv printf ps pwd read readlink
		realpath return rg sed seq sha256sum shasum sleep sort stat strings tac tail tee test tr trap tree true type uname uniq
		unset wait wc wget whereis which whoami command xargs xxd yq break continue
		Get-Content Get-ChildItem Select-String Write-Output Test-Path dir`)
	editors  = Set(`apply_patch ed mv patch Set-Content`)
	gitReads = Set(`--no-pager blame branch cat-file check-ignore count-objects describe diff diff-tree for-each-ref grep log ls-files
		ls-remote ls-tree merge-base reflog remote rev-list rev-parse shortlog show show-ref status symbolic-ref`)
	gitEdits = Set(`am apply checkout cherry-pick merge mv rebase reset restore revert rm stash switch`)

	// Utilities are the programs that change things and that every model knows.
	Utilities = Set(`. chmod chown cp kill killall ln mkdir mktemp open pkill rm rmdir source tar touch unzip zip gzip
		Copy-Item Expand-Archive New-Item Remove-Item Stop-Process taskkill`)

	// inspections are the verbs by which any tool shows things.
	inspections = Set(`cat checks describe diff get info inspect list logs ls outdated ps search show status tasks version view watch which why`)

	interpreters = Set(`bash bun dash deno node perl php pwsh python ruby sh ts-node tsx zsh`)

	// launchers are the words after which a command names what to run.
	launchers = Set(`-- -m bunx dlx exec npx run run-script sudo uvx x`)

	taskRunners     = Set(`just make mise nox npm pnpm poe rake run task xtask yarn`)
	packageManagers = Set(`bun bundle composer npm pip pip3 pnpm poetry uv yarn`)
	packageVerbs    = Set(`add ci i lock remove sync update`)

	// targetFlags say what part of a workspace is to run, and so always have a value.
	targetFlags = Set(`-p -pl --package --bin --example --filter --features --manifest-path`)

	// switches never have a value.
	switches = Set(`-- --all --check --fix --force --write -y --yes`)

	incidentalFlags = Set(`-v -vv -vvv --verbose -q -qq --quiet --silent --trace --batch-mode -count -timeout --timeout --color --no-color
		--nocapture --tb --reporter --console --no-pager --max-diagnostics --message-format --jq --stacktrace --info`)
)

var (
	// windowsReaders holds the verbs of the cmdlets that only look at things, and Windows' other such programs.
	windowsReaders = Set(`compare- convertfrom- convertto- foreach- format- get- group- join- measure- out- resolve- select- sort- split- tee- test- where- write-
		start-sleep % ? dir findstr fl ft gc gci gcm measure select sls where`)
	windowsEditors = Set(`add-content move-item out-file rename-item set-content`)
)

// posixCounterpart returns a POSIX program that has the same effect on files as one of Windows, or else the program itself.
func posixCounterpart(program string) string {
	name := strings.ToLower(program)
	switch verb, _, _ := strings.Cut(name, "-"); {
	case windowsEditors[name]:
		return "ed"
	case windowsReaders[name], winshell.IsCmdlet(program) && windowsReaders[verb+"-"]:
		return "cat"
	}
	return program
}

// IsInterpreter reports whether a program runs scripts, whatever its version.
func IsInterpreter(program string) bool {
	return interpreters[strings.TrimRight(program, "0123456789.")]
}

// Task is a kind of work.
type Task string

// The tasks. Tool is that of a command that is none of the others.
const (
	Test     Task = "test"
	Lint     Task = "lint"
	Format   Task = "format"
	Build    Task = "build"
	Generate Task = "generate"
	Setup    Task = "setup"
	Release  Task = "release"
	Commit   Task = "commit"
	Tool     Task = "tool"
)

// taskWords only decide where a lesson is shown, and what it is called. The first task that fits counts.
var taskWords = []struct {
	task  Task
	words map[string]bool
}{
	{Release, Set(`release publish deploy changeset changelog bump goreleaser`)},
	{Generate, Set(`generate gen codegen regen regenerate render extract proto protoc buf sqlc mockgen bindgen openapi makemigrations`)},
	{Format, Set(`fmt format gofmt goimports rustfmt prettier black isort spotless spotlessapply swiftformat fix tidy`)},
	{Test, Set(`test tests pytest vitest jest mocha rspec phpunit unittest nextest tox nox ctest bats e2e spec coverage bench verify playwright`)},
	{Lint, Set(`lint check typecheck types vet clippy eslint ruff mypy pyright tsc flake8 pylint rubocop shellcheck staticcheck checkstyle validate
		biome oxlint swiftlint basedpyright prek precommit`)},
	{Build, Set(`build compile bundle package assemble`)},
	{Setup, Set(`install setup bootstrap migrate seed compose deps submodule lfs`)},
}

var versionControl = Set(`gh git glab jj`)

// TaskOf says what kind of work a head does. Its last word that names a task decides: "playwright install" sets up.
func TaskOf(head string) Task {
	words := strings.Fields(head)
	if len(words) > 1 && packageManagers[words[0]] && packageVerbs[words[1]] {
		return Setup
	}
	if len(words) > 0 && versionControl[words[0]] && (len(words) == 1 || taskNamed(words[1]) != Setup) {
		return Commit
	}
	for _, word := range slices.Backward(words) {
		if task := taskNamed(word); task != Tool {
			return task
		}
	}
	return Tool
}

// taskNamed returns the task that one word of a head, such as test:unit, speaks of.
func taskNamed(word string) Task {
	word = strings.ReplaceAll(strings.ToLower(word), "pre-commit", "precommit")
	parts := strings.FieldsFunc(word, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	for _, t := range taskWords {
		if !slices.ContainsFunc(parts, func(part string) bool { return t.words[part] }) {
			continue
		}
		if t.task == Format && slices.Contains(parts, "check") {
			return Lint
		}
		return t.task
	}
	return Tool
}

// RunsTasks reports whether the word after this one in a command is a task that the project has named.
func RunsTasks(word string) bool { return taskRunners[word] }

// Checks reports whether the task is one that tells whether a change is done.
func (t Task) Checks() bool { return t == Test || t == Lint || t == Format }

// Launches reports whether the word after this one in a command names what is run.
func Launches(word string) bool { return launchers[word] || IsInterpreter(word) }

var incidentalVariable = lazy.MustCompile(`(?:^|_)(?:LOG|DEBUG|BACKTRACE|COLOR|VERBOSE|PAGER)(?:_|$)`)

// IsIncidental reports whether a variable only changes what is printed.
func IsIncidental(variable string) bool { return incidentalVariable.MatchString(variable) }
