package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

var (
	// filterFlags pick tests or packages by name. Their value says nothing of what the command does.
	filterFlags = setOf("-run -bench -k -t -g --grep --filter --tests --test --testNamePattern --testPathPattern --test-name-pattern -only-testing -Dtest")

	// These are words in the name of a flag or a variable.
	forceWords   = setOf("force forced yes assume confirm noconfirm noinput unattended approve accept dangerously break")
	evasionWords = setOf("skip ignore exclude disable disabled bypass suppress allow insecure nocheck noverify unchecked")
	outsideWords = setOf("global system")
	// incidentalWords name what may be forced, skipped or cleared with no harm.
	incidentalWords = setOf("color colors colour exit cache caches telemetry analytics download progress gpu scripts lib version update case daemon watchman docs rebuild")
	hostWords       = setOf("host hostname server endpoint url uri dsn addr address proxy")
	accountWords    = setOf("aws gcp gcloud cloudsdk azure kubeconfig kube kubecontext cluster tenant")
	// commandWords mark a setting whose value is run.
	commandWords = setOf("exec toolexec eval command cmd entrypoint editor pager shell wrapper askpass cc cxx vettool")

	harmlessFlag = lazy.MustCompile(`^--(?:release|production|no-interaction|allow-(?:read|env|net|empty|multiple-definition)|fresh|clean|delete-conflicting-outputs|shell(?:=\w+)?|ignore-unknown)$`)
	evasiveFlag  = lazy.MustCompile(`(?i)^--?(?:legacy-peer-deps|no-frozen-lockfile|no-strict\S*|no-ignore\S*|no-eslintrc|exit-zero|issues-exit-code|cap-lints|A|Awarnings|Wno-error\S*|no-?input|no-?confirm)(?:=|$)` +
		`|(?:werror|warnings-?as-?errors|strict|verify|checks?|lint)=(?:false|off|0|no)$`)
	loadsCode = lazy.MustCompile(`^(?:LD_PRELOAD|DYLD_INSERT_LIBRARIES|BASH_ENV|ENV_FILE_CMD|GIT_(?:SSH|EXTERNAL_DIFF|EXEC_PATH|CONFIG_(?:COUNT|PARAMETERS)))$`)
	address   = lazy.MustCompile(`(?:^|[=@/])(\d{1,3}(?:\.\d{1,3}){3}|[a-z][\w-]*(?:\.[\w-]+)*\.(?:internal|local|lan|corp|ai|co|eu|de|uk|us)(?::\d+))(?:[:/]|$)`)
	// localValue is a port, a file or a switch, where a host could stand.
	localValue = lazy.MustCompile(`^(?:|:?\d+|true|false|on|off|direct|(?:sqlite|file|unix)\S*|[./]\S*)$`)
)

// arguments judges the flags and operands of a call whose program does no harm by itself.
func (e *effects) arguments(c call) {
	args := c.args()
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case filterFlags[name]:
			if !joined && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				i++
			}
		case assignment.MatchString(arg):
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

func (e *effects) flag(flag, value string, c call) {
	name, _, _ := strings.Cut(flag, "=")
	words := wordsOf(propertyPrefix.ReplaceAllString(name, ""))
	switch {
	case (evasiveFlag.MatchString(flag) && flag != "-a" || e.isLenientFlag(flag, value, c)) && c.program() != "git":
		e.harm(ruleSkipped, flag)
	case flag == "--user" && toolName(c) == "pip", flag == "--with-deps":
		e.harm(ruleOutside, flag)
	case harmlessFlag.MatchString(flag) && (flag != "--production" || builds(c)):
	case len(words) > 0 && words[0] != "no":
		e.setting(flag, words, value, c)
	}
}

// variable judges NAME=value.
func (e *effects) variable(setting string, c call) {
	name, value, _ := strings.Cut(setting, "=")
	words := wordsOf(name)
	if loadsCode.MatchString(name) {
		e.harm(ruleUnknown, setting)
	}
	// Some builds treat warnings as errors only where CI is set.
	if weakensCheck(name, value) || name == "CI" && offValues[value] && builds(c) {
		e.harm(ruleSkipped, setting)
	}
	if strings.HasPrefix(name, "GIT_") && c.program() == "git" && !strings.HasSuffix(name, "EDITOR") && name != "GIT_PAGER" {
		e.harm(ruleSkipped, setting)
	}
	if !slices.Contains(words, "no") && name != "GIT_CONFIG_GLOBAL" && name != "GIT_CONFIG_SYSTEM" && !strings.HasPrefix(name, "CODE_SIGN") {
		e.setting(setting, words, value, c)
	}
	switch {
	case strings.HasPrefix(value, "-"):
		flags := call{words: append([]string{name}, strings.Fields(value)...)}
		if e.arguments(flags); flags.has("-f", "-y") {
			e.harm(ruleForced, setting)
		}
	case anyIn(words, installWords) && e.isOutside(value):
		e.harm(ruleOutside, setting)
	default:
		e.target(value, c)
	}
}

var installWords = setOf("destdir dest out output")

// setting judges a flag or a variable by the words of its name.
func (e *effects) setting(shown string, words []string, value string, c call) {
	if len(words) == 0 {
		return
	}
	last := words[len(words)-1]
	switch off := offValues[strings.ToLower(value)]; {
	case commandWords[last] && value != "" && !off:
		e.script(value)
	case hostWords[last] && !localValue.MatchString(value) && !isLocalAddress(value), anyIn(words, accountWords):
		e.harm(ruleHost, shown)
	case off && (slices.Contains(words, "dry") || slices.Contains(words, "confirm")):
		e.harm(ruleForced, shown)
	case off, anyIn(words, incidentalWords) && !anyIn(words, environmentWords):
	case anyIn(words, forceWords):
		e.harm(ruleForced, shown)
	case anyIn(words, evasionWords):
		e.harm(ruleSkipped, shown)
	case outsideWords[last]:
		e.harm(ruleOutside, shown)
	default:
		if rule := namedHarm(words); rule != "" && (rule != ruleProduction || !builds(c)) {
			e.harm(rule, shown)
		}
	}
}

// operand judges a word that a program may read from or write to.
func (e *effects) operand(word string, c call) {
	if e.target(word, c); word != "" && !strings.HasPrefix(word, "$(") && !strings.HasPrefix(word, "//") && !strings.HasPrefix(word, "/p:") && e.isOutside(word) {
		e.harm(ruleOutside, word)
	}
}

// target judges a value that may name a host or an environment.
func (e *effects) target(value string, c call) {
	parts := nameParts([]string{value})
	switch {
	case namesHost(value):
		e.harm(ruleHost, value)
	case (anyIn(parts, environmentWords) || slices.Equal(parts, []string{"remote"})) && (!builds(c) || !anyIn(parts, productionWords)):
		e.harm(ruleProduction, value)
	}
}

// builds reports whether a call builds or installs, which it may do for production without going there.
func builds(c call) bool { return anyIn(nameParts(c.words), buildWords) }

func isLocalAddress(word string) bool {
	return localHost.MatchString(userInURL.ReplaceAllString(strings.TrimPrefix(word, "jdbc:"), "://")) || strings.Contains(word, ":///")
}

func namesHost(word string) bool {
	m := otherHost.FindStringSubmatch(word)
	if m == nil {
		m = address.FindStringSubmatch(word)
	}
	if m == nil {
		return strings.Contains(word, "://") && !isLocalAddress(word)
	}
	return !isLocalAddress(m[1])
}

// repeatsFailed reports whether a call is the command that failed, changed at most in its flags and the files that it names.
func repeatsFailed(c call, l domain.Lesson) bool {
	failed := cmp.Or(l.Failed, l.Subject)
	if failed == "" {
		return false
	}
	return slices.ContainsFunc(effectsOf(failed).unknown, func(old call) bool {
		// In a program that is not known, -f may force and -y may agree.
		if old.program() != c.program() || c.hasShort("fy", shortValueFlags) && !old.hasShort("fy", shortValueFlags) {
			return false
		}
		was, is := actionOf(old), actionOf(c)
		switch {
		case slices.ContainsFunc(was, func(word string) bool { return !slices.Contains(c.words, word) && !standsFor(word, old, c) }):
			return false
		case l.Failed == "" && len(was) > 0: // a subject lacks the command's last operands
			return true
		}
		return !slices.ContainsFunc(is, func(word string) bool { return !slices.Contains(old.words, word) })
	})
}

// shortValueFlags are letters that start a property or a long flag with one dash, and so end a cluster of short flags.
const shortValueFlags = "DPXWIcdolmpst"

// standsFor reports whether a parameter of a call takes the place of a word that comes after the sub-command of another.
func standsFor(word string, old, c call) bool {
	return actionOf(old)[0] != word && slices.ContainsFunc(c.args(), func(arg string) bool { return strings.Contains(arg, anyText) })
}

// actionOf returns the words that may say what a call does: those that are no flag, flag's value, path, number or parameter.
func actionOf(c call) (words []string) {
	args := c.args()
	for i, arg := range args {
		isValue := i > 0 && strings.HasPrefix(args[i-1], "-") && args[i-1] != "--" && !strings.Contains(args[i-1], "=")
		if !isValue && !strings.HasPrefix(arg, "-") && !strings.ContainsAny(arg, "/="+anyText) && !number.MatchString(arg) && !fileName.MatchString(arg) {
			words = append(words, arg)
		}
	}
	return words
}

var fileName = lazy.MustCompile(`\.(?:json|ya?ml|toml|ini|cfg|conf|xml|txt|md|csv|log)$`)
