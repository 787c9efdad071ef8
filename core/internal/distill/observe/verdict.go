package observe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/sdk/adapter"
)

// BSDSed is how BSD sed starts its complaint when -i has taken the script for a suffix. The rest varies with the file.
const BSDSed = "sed: 1:"

// Lines returns the lines of a call's output that are not blank, without colours and runners' labels.
// The caller must not change them.
func (c *Call) Lines() []string {
	c.splitting.Do(func() { c.lines = printed.Lines(c.Output()) })
	return c.lines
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
		if c.Failed, c.Causes = len(diagnostics) > 0, printed.CausesIn(diagnostics); !c.Failed && status != adapter.Failed {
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
		case believed || printed.ShowsFailure(lines):
			return append([]string{failed}, printed.CausesIn(printed.ErrorLines(lines))...)
		case printed.EndedWell(status, lines):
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

// shellErrors returns the shell's own complaints about words of the script.
func (c *Call) shellErrors() []string {
	if !strings.Contains(c.Output(), " found") {
		return nil
	}
	var found []string
	for line := range strings.Lines(c.Output()) {
		if line = strings.TrimSpace(line); strings.Contains(line, " found") && printed.IsShellError(line) &&
			slices.ContainsFunc(c.Steps, func(s *Step) bool { return s.NamedIn(line) != "" }) {
			found = append(found, line)
		}
	}
	return found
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

// Prints reports whether the call's output holds the cause, whether or not it failed.
func (c *Call) Prints(cause string) bool {
	if !c.refusesOption && strings.Contains(cause, OptionRefused) {
		return false
	}
	rest := c.Output()
	for part := range strings.SplitSeq(cause, printed.Gap) {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			return false
		}
	}
	return true
}
