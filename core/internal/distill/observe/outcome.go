package observe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/shell"
)

// outcome is how sure it is that a step succeeded.
type outcome int

const (
	// unseen is that of a step that failed, or whose status and output were both hidden.
	unseen outcome = iota
	// likely is that of one whose status was hidden, and of whose output a part was shown, with no error in it.
	likely
	proven
)

// Passed reports whether the step ran and was seen to succeed, by its status or by its output.
func (s *Step) Passed() bool { return s.outcome >= likely }

// Proven reports whether the step passed beyond doubt: if its status was hidden, then its output
// says that it succeeded, or would have shown any error.
func (s *Step) Proven() bool { return s.outcome == proven }

// reported returns what the script itself printed about how a masked step ended. At most one result is true.
func (s *Step) reported() (passed, failed bool) {
	r := s.Report
	if r == (shell.Report{}) {
		return false, false
	}
	for line := range strings.Lines(s.Call.Output()) {
		line = strings.TrimSpace(line)
		if status, ok := statusIn(line, r); ok {
			passed, failed = passed || status == "0", failed || status != "0"
		}
		passed = passed || (r.Success != "" && line == r.Success)
		failed = failed || (r.Failure != "" && strings.HasPrefix(line, r.Failure) && line != r.Success)
	}
	switch {
	case passed && failed:
		return false, false // other lines look the same
	case r.Failure != "" && r.Success == "" && !r.Status && !s.Conditional:
		return !failed, failed
	}
	return passed, failed
}

func statusIn(line string, r shell.Report) (status string, ok bool) {
	if !r.Status || !strings.HasSuffix(line, r.After) {
		return "", false
	}
	line = strings.TrimSuffix(line, r.After)
	before := strings.TrimRight(line, "0123456789")
	status = line[len(before):]
	return status, status != "" && len(status) <= 3 && (before == r.Before || (r.Before != "" && strings.HasSuffix(before, r.Before)))
}

// successLine matches a line by which a tool says that it ended well.
var successLine = MustCompile(`(?im)^\W*(?:ok\b|pass(?:ed)?$|finished\b|done in |all (?:\w+ ){1,2}(?:pass|ok|good))|\b\d+ (?:\w+ )?pass(?:ed|ing)?\b|test result: ok|` +
	`\b(?:0|no) (?:\w+ )?(?:fail|error|issue|problem|offense|fixes)|\b(?:success|succeeded|built in |up to date)`)

// showsSuccess reports whether a tool, and not the script's own echo, says that it ended well.
func (c *Call) showsSuccess() bool {
	return c.Observed().Holds(func() bool {
		const end = 30
		lines := c.Lines()
		return slices.ContainsFunc(lines[max(0, len(lines)-end):], func(line string) bool {
			return successLine.MatchString(line) && !strings.Contains(c.Script, line)
		})
	}, "success", c.Script, c.Output())
}

// settle gives each step of a call that shows no failure its outcome. The call has passed if none of its work is unseen.
func (c *Call) settle() {
	c.Passed = true
	for _, s := range c.Steps {
		if s.outcome = s.weigh(); s.outcome == unseen && !s.Conditional {
			c.Passed = false
		}
	}
}

func (s *Step) weigh() outcome {
	if s.Conditional {
		return unseen
	}
	if passed, _ := s.reported(); passed || !s.Masked || s.Reads() || s.Edits() {
		return proven
	}
	c := s.Call
	shown := s.Shown
	if s.Log != "" && slices.ContainsFunc(c.Steps[slices.Index(c.Steps, s):], func(later *Step) bool { return later.shows(s.Log) }) {
		shown = shell.Part
	}
	if shown == shell.Nothing {
		return unseen
	}
	task, silent := TaskOf(headOf(s.Words, headWords(s.Words))), strings.TrimSpace(c.Output()) == ""
	switch {
	case !silent && (shown == shell.All || c.showsSuccess()):
		return proven
	case shown == shell.Matches, task == Test: // a test runner always gives its result
		return unseen
	case silent && task.Checks(): // a linter that is content says nothing
		return proven
	}
	return likely
}

// shows reports whether the step prints from a file.
func (s *Step) shows(file string) bool {
	return s.Reads() && slices.ContainsFunc(s.Words[1:], func(w shell.Word) bool {
		return w.Text == file || strings.HasSuffix(file, strings.TrimPrefix(w.Text, ".")) && strings.HasPrefix(w.Text, "./")
	})
}
