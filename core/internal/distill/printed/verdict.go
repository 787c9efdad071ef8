package printed

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/adapter"
)

var (
	// shellError matches what a shell itself prints when it cannot run a command.
	shellError = lazy.MustCompile(`^(?:\(eval\)|(?:/\S*/)?(?:ba|z|da)?sh|env):.*(?:not found|no matches found|[Pp]ermission denied|No such file|no such file|not permitted)|` +
		`^\S+ ?: The term '.*' is not recognized as |^'.*' is not recognized as an internal `)

	// failVerdict matches a line by which a tool says that it failed.
	failVerdict = lazy.MustCompile(`^(?:--- FAIL|FAIL\b|FAILED\b|panic: |npm (?:ERR!|error) |ELIFECYCLE|ERR_\w+|make(?:\[\d+\])?: \*\*\*|` +
		`test result: FAILED|(?:\[\w+\] )?BUILD FAIL|\*\* [A-Z ]+ FAILED|error(?:\[\w+\]: |: (?:could not compile|[Rr]ecipe|script ))|ERROR task failed|ESLint found too many warnings|` +
		`(?:=+ |Tests?:? +|Test Files +|Found |✖ )?(?:\d+ \w+, )*[1-9]\d* (?:fail(?:ed|ing)?|errors?|issues?|problems?)\b|` +
		`(?i:exit(?:ed with)?(?: status| code)?[:= ]+[1-9]\d*$))`)
	// errorLine matches an error that a passing test may print too.
	errorLine = lazy.MustCompile(`^(?:(?i:error|fatal)(?: TS\d+)?[: ]|\[ERROR\]|Traceback \(most|\w+(?:Error|Exception): |E {3}|[\w.-]+: (?:error|cannot|unknown|Not Found)|` +
		`\S+\.\w+(?::\d+:\d+:? |\(\d+,\d+\): ))`)
	// onlyWarns matches a warning with its place, and a count of problems of which none is an error.
	onlyWarns = lazy.MustCompile(`^\S+\.\w+(?::\d+:\d+:?|\(\d+,\d+\):) (?:- )?\[?(?i:warn(?:ing)?|note|info|hint)\b|` +
		`^(?:\W+|Found )?\d+ (?:problems?|issues?)\b.*\b(?:0|no) errors\b`)
	passVerdict = lazy.MustCompile(`^(?:ok\s|PASS$|OK\b|test result: ok|(?:\[\w+\] )?BUILD SUCCESS|(?:=+ |Tests?:? +)?\d+ pass(?:ed|ing)?\b|0 (?:issues|fail))`)

	unfinished = lazy.MustCompile(`(?i)running (?:in (?:the )?background|with (?:session|cell))|still running|timed out`)

	// taskPrefix matches the label that a task runner or a monorepo tool puts before each line.
	taskPrefix = lazy.MustCompile(`^(?:\[[a-z][\w:./-]*\]|@?[\w/.-]+:[\w:-]*[a-z]:) +`)
)

// Lines returns the lines of an output that are not blank, without colours and runners' labels.
func Lines(output string) []string {
	var lines []string
	for line := range strings.Lines(output) {
		if strings.ContainsFunc(line, func(r rune) bool { return r > '~' || (r < ' ' && r != '\n' && r != '\t') }) {
			line = skillmd.Visible(line)
		}
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") || strings.Contains(line[:min(len(line), 40)], ": ") {
			line = line[len(taskPrefix.FindString(line)):]
		}
		if line != "" {
			lines = append(lines, line[:min(len(line), 400)])
		}
	}
	return lines
}

// ShowsFailure reports whether the lines of an output say that its command failed.
func ShowsFailure(lines []string) bool {
	suspect := false
	for _, line := range lines {
		if (failVerdict.MatchString(line) && !onlyWarns.MatchString(line)) || shellError.MatchString(line) {
			return true
		}
		suspect = (suspect && !passVerdict.MatchString(line)) || (errorLine.MatchString(line) && !onlyWarns.MatchString(line))
	}
	return suspect
}

// EndedWell reports whether a call that shows no failure can be taken to have ended. One with no status and no output may still be running.
func EndedWell(status adapter.Status, lines []string) bool {
	return status == adapter.OK || (status == adapter.Unknown && len(lines) > 0 && !slices.ContainsFunc(lines, unfinished.MatchString))
}

// IsShellError reports whether a line is a shell's own complaint that it cannot run a command.
func IsShellError(line string) bool { return shellError.MatchString(line) }

// IsPassVerdict reports whether a line is one by which a tool says that all its checks passed.
func IsPassVerdict(line string) bool { return passVerdict.MatchString(line) }
