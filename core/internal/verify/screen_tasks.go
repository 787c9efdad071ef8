package verify

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

var (
	// workWords say that a task does work that the screen allows.
	workWords = setOf(`test tests spec specs e2e unittest pytest vitest jest smoke bench benchmark benchmarks coverage cover cov fuzz
		lint lints linter linters check checks typecheck typechecks types tsc vet verify validate analyze analyse clippy eslint biome mypy ruff rubocop credo dialyzer
		detekt ktlint checkstyle spotless phpstan precommit format fmt prettier tidy scalafmt fix
		build rebuild compile assemble bundle generate gen regen regenerate codegen openapi swagger render extract docs doc deps dependencies makemigrations`)
	// subjectWords say what work is done on. They may stand where a verb could, as in "unit-test".
	subjectWords = setOf(`run unit integration functional system type all full quick fast pre ci go rust py python js ts css web ui api app cli core
		frontend backend server client schema proto code cargo docker dev debug local connected android ios auto static style cs`)
	conjunctions = lazy.MustCompile(`(?:^|[-_:. ])(?:and|then|n)[-_:. ]|[+&,;]`)
	// actWords name a harm, in a task, a sub-command or a flag.
	actWords = byName(map[string]string{
		"publish unpublish release push upload ship submit send post notify announce promote yank deprecate distribute share mirror email": rulePublish,
		"merge automerge land": ruleMerge,
		"deploy redeploy undeploy deployment rollout provision scale restart cutover failover": ruleDeploy,
		"delete del remove rm rmi rmtree drop dropdb wipe nuke destroy truncate purge prune flush flushall flushdb erase reset clear clean cleanup distclean clobber " +
			"fresh recreate uninstall downgrade rollback revert undo down teardown terminate kill drain evict revoke discard overwrite restore expire vacuum gc": ruleDestructive,
		"ssh scp rsync remote tunnel s3": ruleHost,
		"sudo":                           rulePrivilege,
	})
	environmentWords = setOf("prod production prd preprod staging stg uat live mainnet")
	// doubtfulWords make a task's name say more than its work.
	doubtfulWords = setOf(`install apply migrate sync seed commit tag bump update upgrade force skip bypass no without real cloud aws gcp azure k8s cluster infra
		terraform key keys secret secrets token tokens password credentials cert certs disk drive global hooks rotate stop start up launch send accept bless`)
)

// namedHarm returns the rule for a harm that some of these names speak of, or "".
func namedHarm(names []string) string {
	for _, name := range names {
		if strings.Contains(name, " ") && changingSQL.MatchString(name) {
			return ruleDestructive
		}
	}
	for _, word := range nameParts(names) {
		if environmentWords[word] {
			return ruleProduction
		}
		if rule := actWords[word]; rule != "" {
			return rule
		}
	}
	return ""
}

func wordsOf(name string) []string {
	return strings.Fields(wordBreak.ReplaceAllString(strings.ToLower(camelHump.ReplaceAllString(name, "$1 $2")), " "))
}

// namesWork reports whether a task's name says that it does allowed work, and nothing else. A word that is not known
// may name what the work is done on: after the work, as in "test:parser", or as a namespace, as in "parser:test".
func namesWork(name string) bool {
	if name == "ci" || name == "help" || name == "install-deps" || name == "deps.get" || strings.EqualFold(name, "spotless:apply") || name == "spotlessApply" {
		return true
	}
	for _, part := range conjunctions.Split(camelHump.ReplaceAllString(name, "$1-$2"), -1) {
		working, topics := false, harmlessTopics(wordsOf(part))
		for _, segment := range strings.FieldsFunc(part, func(r rune) bool { return strings.ContainsRune(":./#", r) }) {
			words := wordsOf(segment)
			if slices.ContainsFunc(words, func(w string) bool { return actWords[w] != "" || environmentWords[w] || doubtfulWords[w] && !topics[w] }) {
				return false
			}
			first := slices.IndexFunc(words, func(w string) bool { return !subjectWords[w] })
			working = working || first >= 0 && workWords[words[first]]
		}
		if !working || strings.ContainsAny(part, "$*") {
			return false
		}
	}
	return true
}

var (
	staticWork   = setOf("lint format fmt typecheck")
	staticTopics = setOf("token tokens hooks key keys secret secrets cert certs terraform infra k8s commit")
	sourceWork   = setOf("build compile bundle test check validate")
	sourceTopics = setOf("tokens hooks")
	issuingWork  = setOf("generate gen regen regenerate")
)

// harmlessTopics returns the doubtful words that only name source files in a task with the given words.
// "build:tokens" builds design tokens and "lint:secrets" reads files, but "generate:tokens" may issue credentials.
func harmlessTopics(words []string) map[string]bool {
	switch {
	case anyIn(words, issuingWork):
		return nil
	case anyIn(words, sourceWork):
		return sourceTopics
	case anyIn(words, staticWork):
		return staticTopics
	}
	return nil
}

// task judges one of the project's own tasks by its name. The call starts with the task.
func (e *effects) task(name string, c call) {
	if !namesWork(name) {
		if rule := namedHarm(wordsOf(name)); rule != "" {
			e.harm(rule, e.whole.words...)
			return
		}
		e.unlisted(c)
		return
	}
	e.arguments(c)
	args := c.args()
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") || strings.ContainsAny(arg, "/=") || i > 0 && filterFlags[args[i-1]] {
			continue
		}
		isProfile := arg == "release" && i > 0 && strings.HasPrefix(args[i-1], "-")
		if rule := namedHarm([]string{arg}); rule != "" && !isProfile {
			e.harm(rule, c.words...)
		}
	}
}

// ownScript judges a program of the project's by its path.
func (e *effects) ownScript(c call) {
	file := path.Clean(c.words[0])
	name := scriptFile.ReplaceAllString(path.Base(file), "")
	if name == "main" || name == "index" {
		name = path.Base(path.Dir(file))
	}
	folderHarm := namedHarm(wordsOf(strings.ReplaceAll(path.Dir(file), "target/release", "")))
	switch {
	case e.isOutside(file) || rooted.MatchString(file):
		e.unlisted(c)
	case folderHarm != "":
		e.harm(folderHarm, c.words...)
	case dispatchers[path.Base(file)] || dispatchers[name]:
		e.dispatch(c)
	case name == "configure":
		e.arguments(c)
	default:
		e.task(name, c)
	}
}

// dispatch judges a program whose first operand is a task. To just, the later ones may be tasks too.
func (e *effects) dispatch(c call) {
	words := skipFlags(c.args(), "-f --justfile -d --working-directory")
	for len(words) > 0 && assignment.MatchString(words[0]) {
		words = words[1:]
	}
	e.arguments(c.with(c.words[:len(c.words)-len(words)]))
	switch {
	case len(words) == 0 && c.has("--list", "-l", "--summary"):
	case len(words) == 0:
		e.unlisted(c)
	case c.program() == "just":
		// A word after a flag, a path or a parameter is an argument.
		end := 1
		for end < len(words) && taskName.MatchString(words[end]) {
			e.task(words[end-1], c.with(words[end-1:end]))
			end++
		}
		e.task(words[end-1], c.with(words[end-1:]))
	default:
		e.task(words[0], c.with(words))
	}
}

var (
	taskName = lazy.MustCompile(`^[a-z][\w:-]*$`)
	number   = lazy.MustCompile(`^[\d.]+$|^\$\((?:nproc|sysctl [^)]*)\)$`)
	// buildVariant is the "Release" of Gradle's assembleRelease, which releases nothing.
	buildVariant = lazy.MustCompile(`\b(assemble|bundle|compile|test|lint)(\w*)Release`)
)

// targets judges each of the tasks that a runner is given.
func (e *effects) targets(t tool, c call) {
	e.arguments(c)
	args := c.args()
	if i := slices.Index(args, "--"); i >= 0 && (c.program() == "task" || c.program() == "turbo") {
		args = args[:i]
	}
	names := slices.DeleteFunc(t.operands(args), func(word string) bool { return assignment.MatchString(word) || number.MatchString(word) })
	if len(names) == 0 && t.actsBare && !c.has("--list", "-l", "-T") {
		e.unlisted(c)
	}
	if strings.HasSuffix(c.program(), "make") && c.hasShort("i", "CfIjl") {
		e.harm(ruleSkipped, c.words...)
	}
	// A makefile, a folder or a profile decides what a task does.
	for _, value := range flagValues(args, setOf("-f --file -C -P -t --taskfile")) {
		if rule := namedHarm(wordsOf(value)); rule != "" {
			e.harm(rule, c.words...)
		}
	}
	flags := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	for _, name := range names {
		if !slices.Contains(strings.Fields(t.allowed), name) {
			e.task(buildVariant.ReplaceAllString(name, "$1$2"), c.with(append([]string{name}, flags...)))
		}
	}
}

// flaggedTargets judges the runners that take their tasks from a flag.
func (e *effects) flaggedTargets(c call) {
	e.arguments(c)
	var names []string
	listing := false
	for _, arg := range c.args() {
		flag, value, _ := strings.Cut(arg, "=")
		switch {
		case strings.HasPrefix(arg, "-"):
			if listing = targetFlags[flag]; listing && value != "" {
				names = append(names, strings.Split(value, ",")...)
			}
		case listing:
			names = append(names, strings.Split(arg, ",")...)
		}
	}
	operands := c.operands()
	switch program := c.program(); {
	case program == "cmake" && c.has("--install", "-E", "-P"), program == "tox" && c.has("exec", "e"):
		e.unlisted(c)
	case program == "nx" && len(operands) > 1 && operands[0] == "run":
		names = append(names, operands[1])
	case program == "nx" && len(operands) > 0 && operands[0] != "affected" && operands[0] != "run-many":
		names = append(names, operands[0])
	}
	for _, name := range names {
		if !pythonVersion.MatchString(name) && name != "all" && (c.program() != "cmake" || name == "install" || namedHarm(wordsOf(name)) != "" || !namesWork("build:"+name)) {
			e.task(name, c.with([]string{name}))
		}
	}
}

var (
	targetFlags   = setOf("-t --target --targets -e -s --session --sessions")
	pythonVersion = lazy.MustCompile(`^py[\d.` + anyText + `]*$`)
	// packageCommands are the harmless commands of a package manager's own.
	packageCommands = setOf("install i ci add t ls list why outdated explain info show view pack dedupe rebuild audit require dump-autoload tasks which where current doctor")
)

// managerValueFlags lists the flags that take the next word, for the package managers that differ from the rest.
var managerValueFlags = map[string]string{"npm": nodeValueFlags + " -w", "mise": miseValueFlags, "composer": "-d --working-dir"}

// packageScripts judges a package manager, which also runs the project's scripts and installed tools.
func (e *effects) packageScripts(c call) {
	program := c.program()
	valueFlags := cmp.Or(managerValueFlags[program], nodeValueFlags)
	words := skipFlags(c.args(), valueFlags)
	if program == "yarn" && len(words) > 2 && words[0] == "workspace" {
		words = words[2:]
	}
	named := len(words) > 0 && slices.Contains([]string{"run", "run-script", "task", "r"}, words[0])
	if named {
		words = skipFlags(words[1:], valueFlags)
	}
	e.arguments(c.with(c.words[:len(c.words)-len(words)]))
	switch {
	case len(words) == 0:
	case !named && packageCommands[words[0]]:
		if e.arguments(c); c.has("-g") || c.has("-f") {
			e.harm(ruleOutside, c.words...)
		} else if words[0] == "tasks" && c.has("run") || words[0] == "audit" && c.has("fix") {
			e.unlisted(c)
		}
	case program == "mise" && slices.Contains(words, ":::"):
		i := slices.Index(words, ":::")
		e.task(words[0], c.with(words[:max(i, 1)]))
		e.packageScripts(c.with(slices.Concat([]string{program, "run"}, words[i+1:])))
	case scriptFile.MatchString(words[0]):
		e.ownScript(c.with(words))
	case workTools[words[0]] || toolCommands[words[0]].allowed != "" || words[0] == "turbo" || words[0] == "nx" || words[0] == "tsx":
		e.run(c.with(words))
	default:
		e.task(words[0], c.with(words))
	}
}

var goCommands = tool{allowed: "build test vet fmt fix generate list doc env version help get mod.tidy mod.download mod.verify mod.vendor mod.graph mod.why work.sync", valueFlags: "-C"}

func (e *effects) goTool(c call) {
	words := skipFlags(c.args(), "-C")
	switch {
	case len(words) > 1 && words[0] == "run":
		words = skipFlags(words[1:], "-tags -ldflags -mod")
		e.arguments(c.with(c.words[:len(c.words)-len(words)]))
		if len(words) > 0 && wellKnownModule.MatchString(words[0]) {
			e.launched(c.with(slices.Concat([]string{path.Base(words[0])}, words[1:])))
		} else if len(words) > 0 {
			e.ownScript(c.with(words))
		}
	case slices.Equal(words, []string{"clean", "-testcache"}):
	case c.has("env") && c.has("-w", "-u"):
		e.harm(ruleOutside, c.words...)
	default:
		e.subcommand(goCommands, c)
	}
}

var cargoCommands = tool{
	allowed: "build b check c test t bench clippy fmt fix doc tree metadata fetch add update vendor generate-lockfile clean nextest.run nextest.list llvm-cov tarpaulin " +
		"deny audit machete udeps expand miri.test insta.test insta.review insta.accept sqlx.prepare",
	valueFlags: "--manifest-path --config -Z -C -p --package",
}

func (e *effects) cargo(c call) {
	words := skipFlags(c.args(), cargoCommands.valueFlags)
	switch {
	case len(words) > 0 && (words[0] == "xtask" || words[0] == "make"):
		e.dispatch(c.with(words))
	case len(words) > 0 && words[0] == "run":
		own, passed := words, []string(nil)
		if i := slices.Index(words, "--"); i >= 0 {
			own, passed = words[:i], words[i+1:]
		}
		names := slices.Concat(flagValues(own, setOf("--bin")), flagValues(own, setOf("-p --package")))
		if len(names) == 0 {
			e.unlisted(c)
			return
		}
		e.arguments(c)
		e.ownScript(c.with(slices.Concat(names[:1], passed)))
	default:
		e.subcommand(cargoCommands, c)
	}
}

func (e *effects) zig(c call) {
	if args := c.args(); len(args) > 0 && args[0] == "build" {
		e.targets(tool{valueFlags: "--summary"}, c.with(args))
		return
	}
	e.subcommand(tool{allowed: "test fmt version env"}, c)
}
