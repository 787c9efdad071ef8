package observe

import (
	"slices"
	"strconv"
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

	unfinished = MustCompile(`(?i)running (?:in (?:the )?background|with (?:session|cell))|still running|timed out`)

	// taskPrefix matches the label that a task runner or a monorepo tool puts before each line.
	taskPrefix = lazy.MustCompile(`^(?:\[[a-z][\w:./-]*\]|@?[\w/.-]+:[\w:-]*[a-z]:) +`)
)

// BSDSed is how BSD sed starts its complaint when -i has taken the script for a suffix. The rest varies with the file.
const BSDSed = "sed: 1:"

// Lines returns the lines of a call's output that are not blank, without colours and runners' labels.
// The caller must not change them.
func (c *Call) Lines() []string {
	c.splitting.Do(func() { c.lines = linesOf(c.Output()) })
	return c.lines
}

func linesOf(output string) []string {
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

// judge decides whether a call passed. An exit status is believed, unless the
// script hid it: then a status that the script printed decides, or else the output.
func (c *Call) judge() {
	status := c.Status
	if status == adapter.Interrupted || len(c.Steps) == 0 {
		return
	}
	work := c.Work()
	if len(work) == 0 {
		// What a reader prints is the content of files and pages, and its exit status may only mean "no match".
		if status == adapter.Failed && strings.HasPrefix(c.Output(), BSDSed) && slices.ContainsFunc(c.Steps, (*Step).Edits) {
			c.Failed, c.Causes = true, []string{BSDSed}
			return
		}
		diagnostics := c.shellErrors()
		if c.Failed, c.Causes = len(diagnostics) > 0, causesIn(diagnostics); !c.Failed && status != adapter.Failed {
			c.settle()
		}
		return
	}
	believed, vouched := c.statuses()
	if vouched && !believed {
		c.settle()
		return
	}
	const failed, passed = "failed", "passed"
	verdict := c.Observed().Of(func() []string {
		switch lines := c.Lines(); {
		case believed || showsFailure(lines):
			return append([]string{failed}, causesIn(errorLines(lines))...)
		case endedWell(status, lines):
			return []string{passed}
		}
		return nil
	}, "verdict", string(status), strconv.FormatBool(believed), c.Output())
	switch {
	case len(verdict) == 0:
	case verdict[0] == failed:
		c.Failed, c.Causes = true, verdict[1:]
	default:
		c.settle()
	}
}

// statuses says what the call's exit status, and those that its script printed, tell of its work: that some of it failed, or that all of it passed.
func (c *Call) statuses() (failed, passed bool) {
	work := c.Work()
	// After a pipe, the status may be that of a grep with no match.
	failed, passed = c.Status == adapter.Failed && !work[len(work)-1].Masked, true
	for _, s := range work {
		reportedPass, reportedFailure := s.reported()
		failed = failed || reportedFailure
		// That no message of failure was printed is too little to outweigh an error in the output.
		passed = passed && ((reportedPass && (s.Report.Status || s.Report.Success != "")) || (!s.Masked && c.Status == adapter.OK))
	}
	return failed, passed
}

func hidesStatus(status adapter.Status, work []*Step) bool {
	return status == adapter.Unknown || slices.ContainsFunc(work, func(s *Step) bool { return s.Masked })
}

// endedWell reports whether a call that shows no failure can be taken to have ended. One with no status and no output may still be running.
func endedWell(status adapter.Status, lines []string) bool {
	return status == adapter.OK || (status == adapter.Unknown && len(lines) > 0 && !slices.ContainsFunc(lines, unfinished.MatchString))
}

// shellErrors returns the shell's own complaints about words of the script.
func (c *Call) shellErrors() []string {
	if !strings.Contains(c.Output(), " found") {
		return nil
	}
	var found []string
	for line := range strings.Lines(c.Output()) {
		if line = strings.TrimSpace(line); strings.Contains(line, " found") && shellError.MatchString(line) &&
			slices.ContainsFunc(c.Steps, func(s *Step) bool { return s.NamedIn(line) != "" }) {
			found = append(found, line)
		}
	}
	return found
}

func showsFailure(lines []string) bool {
	suspect := false
	for _, line := range lines {
		if (failVerdict.MatchString(line) && !onlyWarns.MatchString(line)) || shellError.MatchString(line) {
			return true
		}
		suspect = (suspect && !passVerdict.MatchString(line)) || (errorLine.MatchString(line) && !onlyWarns.MatchString(line))
	}
	return suspect
}

// NamedIn returns the longest word of the step that the text quotes as a word, or "".
func (s *Step) NamedIn(text string) string {
	named := ""
	for _, w := range s.Words {
		flag, _, _ := strings.Cut(w.Text, "=")
		for _, word := range []string{w.Text, flag} {
			if len(word) > len(named) && Mentions(text, word) {
				named = word
			}
		}
	}
	return named
}

// Mentions reports whether text holds word, and not as a part of a longer one.
func Mentions(text, word string) bool {
	inWord := func(c byte) bool {
		return c == '-' || c == '_' || c == '/' || (c|0x20 >= 'a' && c|0x20 <= 'z') || (c >= '0' && c <= '9')
	}
	for from := 0; word != ""; from++ {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		from += at
		if end := from + len(word); (from == 0 || !inWord(text[from-1])) && (end == len(text) || !inWord(text[end])) {
			return true
		}
	}
	return false
}
