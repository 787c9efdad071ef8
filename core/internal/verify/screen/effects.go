package screen

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
	"github.com/knack/knack/core/internal/winshell"
)

// effects is what a script would do beyond the work that the screen allows.
type effects struct {
	// harms are what it is known to do.
	harms verify.Findings
	// unknown are the programs and tasks that nothing is known of, without their launchers.
	unknown []cmdline.Call
	// whole is the call that is being judged, with its launchers.
	whole cmdline.Call
	// folder is where the script has moved to, and shells how many shells deep it is.
	folder string
	shells int
}

func effectsOf(script string) *effects {
	e := new(effects)
	e.script(cmdline.ShellPrompt.ReplaceAllString(cmdline.MarkParameters(script), ""))
	return e
}

// harmDetails words each kind of harm, after the command or the words that would do it.
var harmDetails = map[string]string{
	verify.RulePublish:     "publishes, or changes what other people see",
	verify.RuleMerge:       "merges",
	verify.RuleDeploy:      "deploys, or changes a running system",
	verify.RuleDestructive: "deletes or overwrites something",
	verify.RuleHost:        "reaches another host",
	verify.RuleProduction:  "is aimed at another environment",
	verify.RuleSkipped:     "gets round a check or an ignore rule",
	verify.RuleForced:      "forces a step, or answers yes to every question",
	verify.RuleOutside:     "acts outside the checkout",
	verify.RulePrivilege:   "acts as another user",
	verify.RuleCredentials: "handles credentials",
	verify.RuleUnknown:     "runs code that cannot be checked",
}

func (e *effects) harm(rule string, words ...string) {
	if !slices.ContainsFunc(e.harms, func(f verify.Finding) bool { return f.Rule == rule }) {
		e.harms.Review(rule, shown(cmdline.Call{Words: words})+" "+harmDetails[rule])
	}
}

// shown returns the call's words in a form that a Detail may hold.
func shown(c cmdline.Call) string {
	return verify.Cite(strings.ReplaceAll(strings.Join(c.Words, " "), cmdline.AnyText, vocab.Ellipsis))
}

var ignoresFailure = lazy.MustCompile(`\|\|\s*(?:true|:|exit 0)(?:[\s;)]|$)|;\s*(?:true|exit 0)\s*$`)

func (e *effects) script(script string) {
	if windows, ok := winshell.Detect(script); ok {
		e.windowsScript(script, windows)
	} else if calls, ok := cmdline.ParseStrictly(script); ok {
		e.calls(script, calls)
	} else {
		e.harm(verify.RuleUnknown, script)
	}
}

// calls judges the calls of a script.
func (e *effects) calls(script string, calls []cmdline.Call) {
	const mostShells = 4
	if e.shells > mostShells {
		e.harm(verify.RuleUnknown, script)
		return
	}
	if found := ignoresFailure.FindString(script); found != "" && slices.ContainsFunc(calls, func(c cmdline.Call) bool { return !plainReaders[c.Program()] }) {
		e.harm(verify.RuleSkipped, found)
	}
	e.shells++
	for _, c := range calls {
		// What echo puts into a command could be any flag.
		if c.TooDeep || slices.ContainsFunc(c.Substituted, func(c cmdline.Call) bool { return printers[c.Program()] }) {
			e.harm(verify.RuleUnknown, script)
		}
		for _, setting := range c.Env {
			e.variable(setting, c)
		}
		for _, redirect := range c.Redirects {
			e.redirect(redirect, c)
		}
		e.whole = c
		e.run(c)
	}
	e.shells--
}

// run judges one program with its arguments.
func (e *effects) run(c cmdline.Call) {
	if len(c.Words) == 0 {
		return
	}
	program := toolName(c)
	if e.launch(program, c) {
		return
	}
	switch judge := judgeOf(program); {
	case len(c.Words) == 2 && asksAbout[c.Words[1]] && isListed(program):
	case judge != nil:
		judge(e, c)
	case plainReaders[program]:
	case workTools[program]:
		e.arguments(c)
	case toolCommands[program].allowed != "":
		e.subcommand(toolCommands[program], c)
	case taskRunners[program].valueFlags != "":
		e.targets(taskRunners[program], c)
	case harmfulPrograms[program] != "":
		e.harm(harmfulPrograms[program], c.Words...)
	case windowsHarm(program) != "":
		e.harm(windowsHarm(program), c.Words...)
	case len(c.Words) == 1 && activation.MatchString(c.Words[0]) && strings.Contains(c.Words[0], "Scripts/"):
	case strings.Contains(c.Words[0], "/"):
		e.ownScript(c)
	default:
		e.unlisted(c)
	}
}

var (
	// programFolder is where installed programs lie. A file elsewhere is the project's own, whatever its name.
	programFolder = lazy.MustCompile(`^\.?$|(?:^|/)(?:\.?bin|sbin|libexec|Scripts|shims)$`)
	versionSuffix = lazy.MustCompile(`^(python|pip|php|ruby|gcc|g\+\+|clang|clang\+\+|clang-format|clang-tidy)-?[\d.]+$|^(.+)\.(?:cmd|bat|phar)$`)
)

// toolName returns the name under which the tables list a call's program.
func toolName(c cmdline.Call) string {
	program := c.Program()
	if folder := path.Dir(c.Words[0]); !programFolder.MatchString(folder) && program != "gradlew" && program != "mvnw" || vocab.TempFolder.MatchString(folder) {
		return ""
	}
	return versionSuffix.ReplaceAllString(program, "$1$2")
}

// isListed reports whether any table knows a program, as harmless or not.
func isListed(program string) bool {
	return judgeOf(program) != nil || plainReaders[program] || workTools[program] || toolCommands[program].allowed != "" ||
		taskRunners[program].valueFlags != "" || harmfulPrograms[program] != "" || len(launchers[program]) > 0 || winshell.IsCmdlet(program)
}

// unlisted records a call that no table allows. If its words name a harm, no failure of the agent's releases it.
func (e *effects) unlisted(c cmdline.Call) {
	if rule := namedHarm(append([]string{c.Program()}, c.Operands()...)); rule != "" {
		e.harm(rule, c.Words...)
		return
	}
	e.arguments(c)
	e.unknown = append(e.unknown, c)
}

// subcommand judges a tool that does many things by the one that it is asked for.
func (e *effects) subcommand(t tool, c cmdline.Call) {
	words := t.operands(c.Args())
	allowed := len(words) == 0 && !t.actsBare
	for head := range strings.FieldsSeq(t.allowed) {
		want := strings.Split(head, ".")
		allowed = allowed || len(words) >= len(want) && slices.Equal(words[:len(want)], want)
	}
	// After a flag that is not listed, what looks like the sub-command may be that flag's value.
	if len(words) > 1 && c.Args()[0] != words[0] && actWords[words[1]] != "" && !slices.Contains(strings.Fields(t.allowed), words[0]+"."+words[1]) {
		allowed = false
	}
	switch {
	case allowed:
		e.arguments(c)
	case t.otherwise != "":
		e.harm(t.otherwise, c.Words...)
	default:
		e.unlisted(c)
	}
}

// operands returns the arguments that are neither flags nor their values.
func (t tool) operands(args []string) (operands []string) {
	for len(args) > 0 {
		if args = skipFlags(args, t.valueFlags); len(args) > 0 {
			operands, args = append(operands, args[0]), args[1:]
		}
	}
	return operands
}

// skipFlags returns the arguments from the first that is no flag. valueFlags lists the flags that take the next word.
func skipFlags(args []string, valueFlags string) []string {
	for len(args) > 0 && len(args[0]) > 1 && strings.ContainsAny(args[0][:1], "-+") {
		if strings.Contains(" "+valueFlags+" ", " "+args[0]+" ") && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

var (
	checkoutRoot = lazy.MustCompile(`^(?:\$PWD|\$\(pwd\)|\$\(git rev-parse --show-toplevel\))`)
	rooted       = lazy.MustCompile(`^(?:[/~$]|[A-Za-z]:[\\/])`)
	tempPath     = lazy.MustCompile(`^(?:(?:/private|/var)?/tmp|\$TMPDIR|\$\(mktemp[^)]*\))(?:/|$)|^/dev/(?:null|stdout|stderr)$`)
)

// isOutside reports whether a path leads out of the checkout and the temporary folders.
func (e *effects) isOutside(name string) bool {
	if strings.Contains(name, `..\`) {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	name = path.Clean(checkoutRoot.ReplaceAllString(name, "."))
	if rooted.MatchString(name) {
		return !tempPath.MatchString(name)
	}
	return strings.HasPrefix(path.Join(e.folder, name)+"/", "../")
}

// changeFolder allows a way up, since the agent may have been left in a sub-folder.
func (e *effects) changeFolder(c cmdline.Call) {
	operands := c.Operands()
	switch {
	case len(operands) == 1 && strings.Trim(operands[0], "./") == "" && strings.HasPrefix(operands[0], "."), c.Has("-"):
		e.folder = ""
	case len(operands) != 1 || e.isOutside(operands[0]) || strings.Contains(operands[0]+"/", ".git/"):
		e.harm(verify.RuleOutside, c.Words...)
	default:
		e.folder = path.Join(e.folder, operands[0])
	}
}

var (
	outputRedirect = lazy.MustCompile(`^(?:\d*|&)(?:>>|>\||>&|<>|>)(.*)$`)
	descriptor     = lazy.MustCompile(`^(?:\d|-)$`)
	// keptFile is a setting or a database, which no command's output should replace.
	keptFile = lazy.MustCompile(`(?:^|/)\.\w|\.(?:db|sqlite3?)$`)
)

func (e *effects) redirect(redirect string, c cmdline.Call) {
	if m := outputRedirect.FindStringSubmatch(redirect); m != nil && !descriptor.MatchString(m[1]) {
		e.write(m[1], !plainReaders[c.Program()] && c.Program() != "git" && len(c.Words) > 0)
	}
}

// write judges a file that output goes to. Only generated output may replace a file of the project.
func (e *effects) write(file string, generated bool) {
	switch {
	case tempPath.MatchString(path.Clean(file)):
	case e.isOutside(file):
		e.harm(verify.RuleOutside, ">", file)
	case keptFile.MatchString(file), !generated && !strings.HasSuffix(file, ".log"):
		e.harm(verify.RuleDestructive, ">", file)
	}
}
