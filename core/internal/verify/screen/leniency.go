package screen

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// A check can be run and still be made to pass. These patterns find the settings that do so, in any tool.
// They read a name in lower case with only its letters, so --passWithNoTests and PASS_WITH_NO_TESTS are the same.
var (
	// lenientName makes a check accept more when it is switched on.
	lenientName = vocab.AnyOf(
		`pass(?:with|on|if)|exitzero|zeroexit|(?:always|force)(?:pass|succe)|(?:soft|never|may|can)fail|failnever|continueon|(?:warn\w*|errors?|transpile)only|only(?:warn|errors)|aswarn`,
		`lenient|permissive|relaxed|tolerate|reruns|retries|retry(?:times|count|failed|testsonfailure)|flaky|rerunfail`,
		`^no(?:fail(?:$|on|ure)|error|exitcode|warn|check|strict|cov|audit|assert|config$|inlineconfig|configlookup)`,
		`(?:update|regen\w*|record|generate|write|set)(?:snap|golden|baseline|expect)|(?:snapshots?|golden|baseline)(?:update|regen)|addnoqa|autogenconfig`,
	)
	// strictName makes a check accept more when it is switched off.
	strictName = vocab.AnyOf(`fail(?:s|ure)?(?:on|if|under|level|$)|halton|aborton|erroron|exitcode|exitstatus|strict|warn|enforce|threshold|noimplicit|nounused|coverage$`)
	// limitName sets how much a check lets through, and severityName which of its findings count.
	limitName    = vocab.AnyOf(`max(?:warn|error|violation|offen[cs]e)|failunder|coveragethreshold`)
	severityName = vocab.AnyOf(`severity|(?:fail|audit|diagnostic)level|^level$|^failon$`)

	lenientValues = vocab.SetOf("none never ignore")
	topSeverities = vocab.SetOf("error e fatal f critical high")
	// overwrites matches a snapshot tool's setting for taking the new output as right.
	overwrites = lazy.MustCompile(`^(?:\w*snapshots?|trybuild|trycmd)=(?:overwrite|update|fix|create)`)
	// silences matches a flag, with its value, that turns warnings or rules off.
	silences   = lazy.MustCompile(`^(?:-Wno-|-W[= ]?ignore|-p[= ]no:warnings|--rule[= ].*\b(?:off|warn|0)\b)`)
	nonLetters = lazy.MustCompile(`[^a-z]+`)

	// lenientFlags are short or plain flags that weaken one tool's check, and mean something else to others.
	lenientFlags = byName(map[string][]string{
		"eslint oxlint xo":             {"--quiet"},
		"stylelint":                    {"--quiet", "-q"},
		"pylint":                       {"-E", "-d"},
		"ruff":                         {"-e"},
		"shellcheck":                   {"-e", "-S"},
		"rubocop":                      {"--except"},
		"golangci-lint":                {"-D"},
		"mvn mvnw mvnd":                {"-fn"},
		"cc c++ gcc g++ clang clang++": {"-w"},
	})
)

// weakensCheck reports whether a flag or a variable lets a check pass that would otherwise fail.
func weakensCheck(name, value string) bool {
	name = nonLetters.ReplaceAllString(strings.ToLower(propertyPrefix.ReplaceAllString(name, "")), "")
	value = strings.ToLower(value)
	switch {
	case strings.HasSuffix(name, "failifnospecifiedtests"): // Maven needs it to run one test in a build of several modules
		return false
	case limitName.MatchString(name) && strings.HasPrefix(name, "max"):
		return value != "0"
	case limitName.MatchString(name):
		return value != "100"
	case severityName.MatchString(name):
		return topSeverities[value] || lenientValues[value]
	case lenientName.MatchString(name):
		return !vocab.OffValues[value]
	}
	return strictName.MatchString(name) && (vocab.OffValues[value] || lenientValues[value]) || overwrites.MatchString(name+"="+value)
}

// isLenientFlag reports whether a flag of a call, with the value that may follow it, weakens a check.
func (e *effects) isLenientFlag(flag, value string, c cmdline.Call) bool {
	name, _, _ := strings.Cut(flag, "=")
	program := toolName(c)
	if strings.HasPrefix(strings.ToLower(program), "node") && name == "--no-warnings" { // these are about Node itself
		return false
	}
	// A JavaScript project's lint script is taken to run ESLint.
	if vocab.ScriptRunners[e.whole.Program()] && !vocab.ScriptRunners[program] && lenientFlags[program] == nil && vocab.AnyIn(vocab.NameParts(c.Words), vocab.SetOf("lint eslint")) {
		program = "eslint"
	}
	return slices.Contains(lenientFlags[program], name) || silences.MatchString(name+" "+value) || weakensCheck(name, value)
}
