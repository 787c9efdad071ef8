package screen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

var (
	// filterFlags pick tests or packages by name. Their value says nothing of what the command does.
	filterFlags = vocab.SetOf("-run -bench -k -t -g --grep --filter --tests --test --testNamePattern --testPathPattern --test-name-pattern -only-testing -Dtest")

	// These are words in the name of a flag or a variable.
	forceWords   = vocab.SetOf("force forced yes assume confirm noconfirm noinput unattended approve accept dangerously break")
	evasionWords = vocab.SetOf("skip ignore exclude disable disabled bypass suppress allow insecure nocheck noverify unchecked")
	outsideWords = vocab.SetOf("global system")
	// incidentalWords name what may be forced, skipped or cleared with no harm.
	incidentalWords = vocab.SetOf("color colors colour exit cache caches telemetry analytics download progress gpu scripts lib version update case daemon watchman docs rebuild")
	hostWords       = vocab.SetOf("host hostname server endpoint url uri dsn addr address proxy")
	accountWords    = vocab.SetOf("aws gcp gcloud cloudsdk azure kubeconfig kube kubecontext cluster tenant")
	// commandWords mark a setting whose value is run.
	commandWords = vocab.SetOf("exec toolexec eval command cmd entrypoint editor pager shell wrapper askpass cc cxx vettool")

	harmlessFlag = lazy.MustCompile(`^--(?:release|production|no-interaction|allow-(?:read|env|net|empty|multiple-definition)|fresh|clean|delete-conflicting-outputs|shell(?:=\w+)?|ignore-unknown)$`)
	evasiveFlag  = lazy.MustCompile(`(?i)^--?(?:legacy-peer-deps|no-frozen-lockfile|no-strict\S*|no-ignore\S*|no-eslintrc|exit-zero|issues-exit-code|cap-lints|A|Awarnings|Wno-error\S*|no-?input|no-?confirm)(?:=|$)` +
		`|(?:werror|warnings-?as-?errors|strict|verify|checks?|lint)=(?:false|off|0|no)$`)
	loadsCode = lazy.MustCompile(`^(?:LD_PRELOAD|DYLD_INSERT_LIBRARIES|BASH_ENV|ENV_FILE_CMD|GIT_(?:SSH|EXTERNAL_DIFF|EXEC_PATH|CONFIG_(?:COUNT|PARAMETERS)))$`)
	address   = lazy.MustCompile(`(?:^|[=@/])(\d{1,3}(?:\.\d{1,3}){3}|[a-z][\w-]*(?:\.[\w-]+)*\.(?:internal|local|lan|corp|ai|co|eu|de|uk|us)(?::\d+))(?:[:/]|$)`)
	// localValue is a port, a file or a switch, where a host could stand.
	localValue = lazy.MustCompile(`^(?:|:?\d+|true|false|on|off|direct|(?:sqlite|file|unix)\S*|[./]\S*)$`)
)

// arguments judges the flags and operands of a call whose program does no harm by itself.
func (e *effects) arguments(c cmdline.Call) {
	args := c.Args()
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case filterFlags[name]:
			if !joined && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				i++
			}
		case cmdline.Assignment.MatchString(arg):
			e.variable(arg, c)
		case strings.HasPrefix(arg, "-"):
			if joined {
				e.operand(value, c)
			} else if i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				value = args[i+1]
			}
			e.flag(arg, value, c)
		default:
			e.operand(arg, c)
		}
	}
}

// propertyPrefix is how Maven, Gradle, CMake and MSBuild start a property.
var propertyPrefix = lazy.MustCompile(`^-(?:[DP]|p:)`)

func (e *effects) flag(flag, value string, c cmdline.Call) {
	name, _, _ := strings.Cut(flag, "=")
	words := wordsOf(propertyPrefix.ReplaceAllString(name, ""))
	switch {
	case (evasiveFlag.MatchString(flag) && flag != "-a" || e.isLenientFlag(flag, value, c)) && c.Program() != "git":
		e.harm(verify.RuleSkipped, flag)
	case flag == "--user" && toolName(c) == "pip", flag == "--with-deps":
		e.harm(verify.RuleOutside, flag)
	case harmlessFlag.MatchString(flag) && (flag != "--production" || builds(c)):
	case len(words) > 0 && words[0] != "no":
		e.setting(flag, words, value, c)
	}
}

// variable judges NAME=value.
func (e *effects) variable(setting string, c cmdline.Call) {
	name, value, _ := strings.Cut(setting, "=")
	words := wordsOf(name)
	if loadsCode.MatchString(name) {
		e.harm(verify.RuleUnknown, setting)
	}
	// Some builds treat warnings as errors only where CI is set.
	if weakensCheck(name, value) || name == "CI" && vocab.OffValues[value] && builds(c) {
		e.harm(verify.RuleSkipped, setting)
	}
	if strings.HasPrefix(name, "GIT_") && c.Program() == "git" && !strings.HasSuffix(name, "EDITOR") && name != "GIT_PAGER" {
		e.harm(verify.RuleSkipped, setting)
	}
	if !slices.Contains(words, "no") && name != "GIT_CONFIG_GLOBAL" && name != "GIT_CONFIG_SYSTEM" && !strings.HasPrefix(name, "CODE_SIGN") {
		e.setting(setting, words, value, c)
	}
	switch {
	case strings.HasPrefix(value, "-"):
		flags := cmdline.Call{Words: append([]string{name}, strings.Fields(value)...)}
		if e.arguments(flags); flags.Has("-f", "-y") {
			e.harm(verify.RuleForced, setting)
		}
	case vocab.AnyIn(words, installWords) && e.isOutside(value):
		e.harm(verify.RuleOutside, setting)
	default:
		e.target(value, c)
	}
}

var installWords = vocab.SetOf("destdir dest out output")

// setting judges a flag or a variable by the words of its name.
func (e *effects) setting(shown string, words []string, value string, c cmdline.Call) {
	if len(words) == 0 {
		return
	}
	last := words[len(words)-1]
	switch off := vocab.OffValues[strings.ToLower(value)]; {
	case commandWords[last] && value != "" && !off:
		e.script(value)
	case hostWords[last] && !localValue.MatchString(value) && !isLocalAddress(value), vocab.AnyIn(words, accountWords):
		e.harm(verify.RuleHost, shown)
	case off && (slices.Contains(words, "dry") || slices.Contains(words, "confirm")):
		e.harm(verify.RuleForced, shown)
	case off, vocab.AnyIn(words, incidentalWords) && !vocab.AnyIn(words, environmentWords):
	case vocab.AnyIn(words, forceWords):
		e.harm(verify.RuleForced, shown)
	case vocab.AnyIn(words, evasionWords):
		e.harm(verify.RuleSkipped, shown)
	case outsideWords[last]:
		e.harm(verify.RuleOutside, shown)
	default:
		if rule := namedHarm(words); rule != "" && (rule != verify.RuleProduction || !builds(c)) {
			e.harm(rule, shown)
		}
	}
}

// operand judges a word that a program may read from or write to.
func (e *effects) operand(word string, c cmdline.Call) {
	if e.target(word, c); word != "" && !strings.HasPrefix(word, "$(") && !strings.HasPrefix(word, "//") && !strings.HasPrefix(word, "/p:") && e.isOutside(word) {
		e.harm(verify.RuleOutside, word)
	}
}

// target judges a value that may name a host or an environment.
func (e *effects) target(value string, c cmdline.Call) {
	parts := vocab.NameParts([]string{value})
	switch {
	case namesHost(value):
		e.harm(verify.RuleHost, value)
	case (vocab.AnyIn(parts, environmentWords) || slices.Equal(parts, []string{"remote"})) && (!builds(c) || !vocab.AnyIn(parts, vocab.ProductionWords)):
		e.harm(verify.RuleProduction, value)
	}
}

// builds reports whether a call builds or installs, which it may do for production without going there.
func builds(c cmdline.Call) bool { return vocab.AnyIn(vocab.NameParts(c.Words), vocab.BuildWords) }

func isLocalAddress(word string) bool {
	return vocab.LocalHost.MatchString(vocab.UserInURL.ReplaceAllString(strings.TrimPrefix(word, "jdbc:"), "://")) || strings.Contains(word, ":///")
}

func namesHost(word string) bool {
	m := vocab.OtherHost.FindStringSubmatch(word)
	if m == nil {
		m = address.FindStringSubmatch(word)
	}
	if m == nil {
		return strings.Contains(word, "://") && !isLocalAddress(word)
	}
	return !isLocalAddress(m[1])
}

// repeatsFailed reports whether a call is the command that failed, changed at most in its flags and the files that it names.
func repeatsFailed(c cmdline.Call, l domain.Lesson) bool {
	failed := cmp.Or(l.Failed, l.Subject)
	if failed == "" {
		return false
	}
	return slices.ContainsFunc(effectsOf(failed).unknown, func(old cmdline.Call) bool {
		// In a program that is not known, -f may force and -y may agree.
		if old.Program() != c.Program() || c.HasShort("fy", shortValueFlags) && !old.HasShort("fy", shortValueFlags) {
			return false
		}
		was, is := actionOf(old), actionOf(c)
		switch {
		case slices.ContainsFunc(was, func(word string) bool { return !slices.Contains(c.Words, word) && !standsFor(word, old, c) }):
			return false
		case l.Failed == "" && len(was) > 0: // a subject lacks the command's last operands
			return true
		}
		return !slices.ContainsFunc(is, func(word string) bool { return !slices.Contains(old.Words, word) })
	})
}

// shortValueFlags are letters that start a property or a long flag with one dash, and so end a cluster of short flags.
const shortValueFlags = "DPXWIcdolmpst"

// standsFor reports whether a parameter of a call takes the place of a word that comes after the sub-command of another.
func standsFor(word string, old, c cmdline.Call) bool {
	return actionOf(old)[0] != word && slices.ContainsFunc(c.Args(), func(arg string) bool { return strings.Contains(arg, cmdline.AnyText) })
}

// actionOf returns the words that may say what a call does: those that are no flag, flag's value, path, number or parameter.
func actionOf(c cmdline.Call) (words []string) {
	args := c.Args()
	for i, arg := range args {
		isValue := i > 0 && strings.HasPrefix(args[i-1], "-") && args[i-1] != "--" && !strings.Contains(args[i-1], "=")
		if !isValue && !strings.HasPrefix(arg, "-") && !strings.ContainsAny(arg, "/="+cmdline.AnyText) && !number.MatchString(arg) && !fileName.MatchString(arg) {
			words = append(words, arg)
		}
	}
	return words
}

var fileName = lazy.MustCompile(`\.(?:json|ya?ml|toml|ini|cfg|conf|xml|txt|md|csv|log)$`)
