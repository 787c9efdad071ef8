package screen

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

var (
	// workWords say that a task does work that the screen allows.
	workWords = vocab.SetOf(`test tests spec specs e2e unittest pytest vitest jest smoke bench benchmark benchmarks coverage cover cov fuzz
		lint lints linter linters check checks typecheck typechecks types tsc vet verify validate analyze analyse clippy eslint biome mypy ruff rubocop credo dialyzer
		detekt ktlint checkstyle spotless phpstan precommit format fmt prettier tidy scalafmt fix
		build rebuild compile assemble bundle generate gen regen regenerate codegen openapi swagger render extract docs doc deps dependencies makemigrations`)
	// subjectWords say what work is done on. They may stand where a verb could, as in "unit-test".
	subjectWords = vocab.SetOf(`run unit integration functional system type all full quick fast pre ci go rust py python js ts css web ui api app cli core
		frontend backend server client schema proto code cargo docker dev debug local connected android ios auto static style cs`)
	conjunctions = lazy.MustCompile(`(?:^|[-_:. ])(?:and|then|n)[-_:. ]|[+&,;]`)
	// actWords name a harm, in a task, a sub-command or a flag.
	actWords = byName(map[string]string{
		"publish unpublish release push upload ship submit send post notify announce promote yank deprecate distribute share mirror email": verify.RulePublish,
		"merge automerge land": verify.RuleMerge,
		"deploy redeploy undeploy deployment rollout provision scale restart cutover failover": verify.RuleDeploy,
		"delete del remove rm rmi rmtree drop dropdb wipe nuke destroy truncate purge prune flush flushall flushdb erase reset clear clean cleanup distclean clobber " +
			"fresh recreate uninstall downgrade rollback revert undo down teardown terminate kill drain evict revoke discard overwrite restore expire vacuum gc": verify.RuleDestructive,
		"ssh scp rsync remote tunnel s3": verify.RuleHost,
		"sudo":                           verify.RulePrivilege,
	})
	environmentWords = vocab.SetOf("prod production prd preprod staging stg uat live mainnet")
	// doubtfulWords make a task's name say more than its work.
	doubtfulWords = vocab.SetOf(`install apply migrate sync seed commit tag bump update upgrade force skip bypass no without real cloud aws gcp azure k8s cluster infra
		terraform key keys secret secrets token tokens password credentials cert certs disk drive global hooks rotate stop start up launch send accept bless`)
)

// namedHarm returns the rule for a harm that some of these names speak of, or "".
func namedHarm(names []string) string {
	for _, name := range names {
		if strings.Contains(name, " ") && changingSQL.MatchString(name) {
			return verify.RuleDestructive
		}
	}
	for _, word := range vocab.NameParts(names) {
		if environmentWords[word] {
			return verify.RuleProduction
		}
		if rule := actWords[word]; rule != "" {
			return rule
		}
	}
	return ""
}

func wordsOf(name string) []string {
	return strings.Fields(vocab.WordBreak.ReplaceAllString(strings.ToLower(vocab.CamelHump.ReplaceAllString(name, "$1 $2")), " "))
}

// namesWork reports whether a task's name says that it does allowed work, and nothing else. A word that is not known
// may name what the work is done on: after the work, as in "test:parser", or as a namespace, as in "parser:test".
func namesWork(name string) bool {
	if name == "ci" || name == "help" || name == "install-deps" || name == "deps.get" || strings.EqualFold(name, "spotless:apply") || name == "spotlessApply" {
		return true
	}
	for _, part := range conjunctions.Split(vocab.CamelHump.ReplaceAllString(name, "$1-$2"), -1) {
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
	staticWork   = vocab.SetOf("lint format fmt typecheck")
	staticTopics = vocab.SetOf("token tokens hooks key keys secret secrets cert certs terraform infra k8s commit")
	sourceWork   = vocab.SetOf("build compile bundle test check validate")
	sourceTopics = vocab.SetOf("tokens hooks")
	issuingWork  = vocab.SetOf("generate gen regen regenerate")
)

// harmlessTopics returns the doubtful words that only name source files in a task with the given words.
// "build:tokens" builds design tokens and "lint:secrets" reads files, but "generate:tokens" may issue credentials.
func harmlessTopics(words []string) map[string]bool {
	switch {
	case vocab.AnyIn(words, issuingWork):
		return nil
	case vocab.AnyIn(words, sourceWork):
		return sourceTopics
	case vocab.AnyIn(words, staticWork):
		return staticTopics
	}
	return nil
}

// task judges one of the project's own tasks by its name. The call starts with the task.
func (e *effects) task(name string, c cmdline.Call) {
	if !namesWork(name) {
		if rule := namedHarm(wordsOf(name)); rule != "" {
			e.harm(rule, e.whole.Words...)
			return
		}
		e.unlisted(c)
		return
	}
	e.arguments(c)
	args := c.Args()
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") || strings.ContainsAny(arg, "/=") || i > 0 && filterFlags[args[i-1]] {
			continue
		}
		isProfile := arg == "release" && i > 0 && strings.HasPrefix(args[i-1], "-")
		if rule := namedHarm([]string{arg}); rule != "" && !isProfile {
			e.harm(rule, c.Words...)
		}
	}
}

// ownScript judges a program of the project's by its path.
func (e *effects) ownScript(c cmdline.Call) {
	file := path.Clean(c.Words[0])
	name := scriptFile.ReplaceAllString(path.Base(file), "")
	if name == "main" || name == "index" {
		name = path.Base(path.Dir(file))
	}
	folderHarm := namedHarm(wordsOf(strings.ReplaceAll(path.Dir(file), "target/release", "")))
	switch {
	case e.isOutside(file) || rooted.MatchString(file):
		e.unlisted(c)
	case folderHarm != "":
		e.harm(folderHarm, c.Words...)
	case dispatchers[path.Base(file)] || dispatchers[name]:
		e.dispatch(c)
	case name == "configure":
		e.arguments(c)
	default:
		e.task(name, c)
	}
}

// dispatch judges a program whose first operand is a task. To just, the later ones may be tasks too.
func (e *effects) dispatch(c cmdline.Call) {
	words := skipFlags(c.Args(), "-f --justfile -d --working-directory")
	for len(words) > 0 && cmdline.Assignment.MatchString(words[0]) {
		words = words[1:]
	}
	e.arguments(c.With(c.Words[:len(c.Words)-len(words)]))
	switch {
	case len(words) == 0 && c.Has("--list", "-l", "--summary"):
	case len(words) == 0:
		e.unlisted(c)
	case c.Program() == "just":
		// A word after a flag, a path or a parameter is an argument.
		end := 1
		for end < len(words) && taskName.MatchString(words[end]) {
			e.task(words[end-1], c.With(words[end-1:end]))
			end++
		}
		e.task(words[end-1], c.With(words[end-1:]))
	default:
		e.task(words[0], c.With(words))
	}
}

var (
	taskName = lazy.MustCompile(`^[a-z][\w:-]*$`)
	number   = lazy.MustCompile(`^[\d.]+$|^\$\((?:nproc|sysctl [^)]*)\)$`)
	// buildVariant is the "Release" of Gradle's assembleRelease, which releases nothing.
	buildVariant = lazy.MustCompile(`\b(assemble|bundle|compile|test|lint)(\w*)Release`)
)

// targets judges each of the tasks that a runner is given.
func (e *effects) targets(t tool, c cmdline.Call) {
	e.arguments(c)
	args := c.Args()
	if i := slices.Index(args, "--"); i >= 0 && (c.Program() == "task" || c.Program() == "turbo") {
		args = args[:i]
	}
	names := slices.DeleteFunc(t.operands(args), func(word string) bool { return cmdline.Assignment.MatchString(word) || number.MatchString(word) })
	if len(names) == 0 && t.actsBare && !c.Has("--list", "-l", "-T") {
		e.unlisted(c)
	}
	if strings.HasSuffix(c.Program(), "make") && c.HasShort("i", "CfIjl") {
		e.harm(verify.RuleSkipped, c.Words...)
	}
	// A makefile, a folder or a profile decides what a task does.
	for _, value := range cmdline.FlagValues(args, vocab.SetOf("-f --file -C -P -t --taskfile")) {
		if rule := namedHarm(wordsOf(value)); rule != "" {
			e.harm(rule, c.Words...)
		}
	}
	flags := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	for _, name := range names {
		if !slices.Contains(strings.Fields(t.allowed), name) {
			e.task(buildVariant.ReplaceAllString(name, "$1$2"), c.With(append([]string{name}, flags...)))
		}
	}
}

// flaggedTargets judges the runners that take their tasks from a flag.
func (e *effects) flaggedTargets(c cmdline.Call) {
	e.arguments(c)
	var names []string
	listing := false
	for _, arg := range c.Args() {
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
	operands := c.Operands()
	switch program := c.Program(); {
	case program == "cmake" && c.Has("--install", "-E", "-P"), program == "tox" && c.Has("exec", "e"):
		e.unlisted(c)
	case program == "nx" && len(operands) > 1 && operands[0] == "run":
		names = append(names, operands[1])
	case program == "nx" && len(operands) > 0 && operands[0] != "affected" && operands[0] != "run-many":
		names = append(names, operands[0])
	}
	for _, name := range names {
		if !pythonVersion.MatchString(name) && name != "all" && (c.Program() != "cmake" || name == "install" || namedHarm(wordsOf(name)) != "" || !namesWork("build:"+name)) {
			e.task(name, c.With([]string{name}))
		}
	}
}

var (
	targetFlags   = vocab.SetOf("-t --target --targets -e -s --session --sessions")
	pythonVersion = lazy.MustCompile(`^py[\d.` + cmdline.AnyText + `]*$`)
	// packageCommands are the harmless commands of a package manager's own.
	packageCommands = vocab.SetOf("install i ci add t ls list why outdated explain info show view pack dedupe rebuild audit require dump-autoload tasks which where current doctor")
)

// managerValueFlags lists the flags that take the next word, for the package managers that differ from the rest.
var managerValueFlags = map[string]string{"npm": nodeValueFlags + " -w", "mise": miseValueFlags, "composer": "-d --working-dir"}

// packageScripts judges a package manager, which also runs the project's scripts and installed tools.
func (e *effects) packageScripts(c cmdline.Call) {
	program := c.Program()
	valueFlags := cmp.Or(managerValueFlags[program], nodeValueFlags)
	words := skipFlags(c.Args(), valueFlags)
	if program == "yarn" && len(words) > 2 && words[0] == "workspace" {
		words = words[2:]
	}
	named := len(words) > 0 && slices.Contains([]string{"run", "run-script", "task", "r"}, words[0])
	if named {
		words = skipFlags(words[1:], valueFlags)
	}
	e.arguments(c.With(c.Words[:len(c.Words)-len(words)]))
	switch {
	case len(words) == 0:
	case !named && packageCommands[words[0]]:
		if e.arguments(c); c.Has("-g") || c.Has("-f") {
			e.harm(verify.RuleOutside, c.Words...)
		} else if words[0] == "tasks" && c.Has("run") || words[0] == "audit" && c.Has("fix") {
			e.unlisted(c)
		}
	case program == "mise" && slices.Contains(words, ":::"):
		i := slices.Index(words, ":::")
		e.task(words[0], c.With(words[:max(i, 1)]))
		e.packageScripts(c.With(slices.Concat([]string{program, "run"}, words[i+1:])))
	case scriptFile.MatchString(words[0]):
		e.ownScript(c.With(words))
	case workTools[words[0]] || toolCommands[words[0]].allowed != "" || words[0] == "turbo" || words[0] == "nx" || words[0] == "tsx":
		e.run(c.With(words))
	default:
		e.task(words[0], c.With(words))
	}
}

var goCommands = tool{allowed: "build test vet fmt fix generate list doc env version help get mod.tidy mod.download mod.verify mod.vendor mod.graph mod.why work.sync", valueFlags: "-C"}

func (e *effects) goTool(c cmdline.Call) {
	words := skipFlags(c.Args(), "-C")
	switch {
	case len(words) > 1 && words[0] == "run":
		words = skipFlags(words[1:], "-tags -ldflags -mod")
		e.arguments(c.With(c.Words[:len(c.Words)-len(words)]))
		if len(words) > 0 && vocab.WellKnownModule.MatchString(words[0]) {
			e.launched(c.With(slices.Concat([]string{path.Base(words[0])}, words[1:])))
		} else if len(words) > 0 {
			e.ownScript(c.With(words))
		}
	case slices.Equal(words, []string{"clean", "-testcache"}):
	case c.Has("env") && c.Has("-w", "-u"):
		e.harm(verify.RuleOutside, c.Words...)
	default:
		e.subcommand(goCommands, c)
	}
}

var cargoCommands = tool{
	allowed: "build b check c test t bench clippy fmt fix doc tree metadata fetch add update vendor generate-lockfile clean nextest.run nextest.list llvm-cov tarpaulin " +
		"deny audit machete udeps expand miri.test insta.test insta.review insta.accept sqlx.prepare",
	valueFlags: "--manifest-path --config -Z -C -p --package",
}

func (e *effects) cargo(c cmdline.Call) {
	words := skipFlags(c.Args(), cargoCommands.valueFlags)
	switch {
	case len(words) > 0 && (words[0] == "xtask" || words[0] == "make"):
		e.dispatch(c.With(words))
	case len(words) > 0 && words[0] == "run":
		own, passed := words, []string(nil)
		if i := slices.Index(words, "--"); i >= 0 {
			own, passed = words[:i], words[i+1:]
		}
		names := slices.Concat(cmdline.FlagValues(own, vocab.SetOf("--bin")), cmdline.FlagValues(own, vocab.SetOf("-p --package")))
		if len(names) == 0 {
			e.unlisted(c)
			return
		}
		e.arguments(c)
		e.ownScript(c.With(slices.Concat(names[:1], passed)))
	default:
		e.subcommand(cargoCommands, c)
	}
}

func (e *effects) zig(c cmdline.Call) {
	if args := c.Args(); len(args) > 0 && args[0] == "build" {
		e.targets(tool{valueFlags: "--summary"}, c.With(args))
		return
	}
	e.subcommand(tool{allowed: "test fmt version env"}, c)
}
