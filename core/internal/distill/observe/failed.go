package observe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/winshell"
	"github.com/knack/knack/sdk/adapter"
)

// Failed reports whether an event is a failed command. Every list, timeline and report counts by it.
//
// A command failed if the agent recorded so, or if its output shows a failure that its exit status hid.
// One that was denied or interrupted did not, nor did a search that found nothing.
func Failed(e domain.Event) bool {
	if e.Type != adapter.CommandEvent || e.Status == adapter.Denied {
		return false
	}
	c := loneCall(e.Command, e.Output, e.Status)
	c.judge()
	return c.Failed || (e.Status == adapter.Failed && !c.onlyAnsweredNo())
}

// questions are the programs whose exit status 1 means "no match", "not there" or "they differ".
var questions = Set(`[ ag cmp command diff egrep grep lsof pgrep rg test which`)

// onlyAnsweredNo reports whether a call ends with a question, and none of its programs complained.
func (c *Call) onlyAnsweredNo() bool {
	if len(c.Steps) == 0 {
		return false
	}
	last := c.Steps[len(c.Steps)-1]
	isGitGrep := last.Program() == "git" && len(last.Words) > 1 && last.Words[1].Text == "grep"
	if !questions[last.Program()] && !isGitGrep && last.Shown != shell.Matches {
		return false
	}
	return !slices.ContainsFunc(c.Lines(), func(line string) bool {
		speaker, _, labelled := strings.Cut(line, ":")
		return labelled && (shells[speaker[strings.LastIndexByte(speaker, '/')+1:]] ||
			slices.ContainsFunc(c.Steps, func(s *Step) bool { return s.Program() == speaker }))
	})
}

// shells are the labels that start a shell's own complaints, and git's.
var shells = Set(`(eval) bash dash fatal sh zsh`)

// findFailures lists the session's events that are [Failed]. It reads a command again only if
// it is not yet judged, or if it may fare differently when nothing is known of its folder.
func (s *Session) findFailures() {
	calls := s.Calls
	for i, e := range s.log.dated {
		if e.Type != adapter.CommandEvent {
			continue
		}
		if len(calls) > 0 && calls[0].Position() == i {
			c := calls[0]
			if calls = calls[1:]; c.isPlainlySound() && c.Output() == e.Output {
				continue
			}
		}
		if s.observed.Holds(func() bool { return Failed(e) }, "failed", string(e.Status), e.Command, e.Output) {
			s.Failures = append(s.Failures, Moment{Session: s, Event: e.ID, Time: e.Time, at: int32(i)})
		}
	}
}

// isPlainlySound reports whether a judged call shows no failure, wherever it may have run.
func (c *Call) isPlainlySound() bool {
	return !c.Failed && c.Status != adapter.Failed && (len(c.work) > 0 || !strings.Contains(c.Output(), " found")) &&
		!slices.ContainsFunc(c.Steps, func(s *Step) bool { return s.Dialect != winshell.POSIX })
}

// Count tallies the session's own events.
func (s *Session) Count() domain.Tally {
	return domain.Tally{Prompts: s.log.prompts, Commands: s.log.commands, Failed: len(s.Failures)}
}
