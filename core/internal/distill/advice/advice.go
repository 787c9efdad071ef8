// Package advice tells, before a command runs, whether it is about to fail in a way that a fix knows.
package advice

import (
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// failuresPerPass is how many times more often a form of a command must have failed than passed.
const failuresPerPass = 4

// Warning is a fix, as a test of commands that have yet to run.
type Warning struct {
	fix domain.Lesson
	// failed is a command that failed for want of the fix.
	failed []*observe.Step
}

// Of returns the warning that a fix gives.
func Of(fix domain.Lesson) Warning {
	return Warning{fix, observe.StepsOf(domain.Placeholder.ReplaceAllString(fix.Failed, anyWord), "", "")}
}

// anyWord stands for a <name> in the failed command, which a shell would read as two redirections.
const anyWord = "@any@"

func fitsWord(word, failed shell.Word) bool {
	return word.Same(failed) || strings.Contains(failed.Text, anyWord)
}

// Fits reports whether a script's steps run the fix's command in the form that failed.
func (w Warning) Fits(steps []*observe.Step) bool {
	if w.fix.Subject == "" || len(w.failed) == 0 {
		return false
	}
	return slices.ContainsFunc(steps, func(s *observe.Step) bool {
		if !s.RunsSubject(w.fix.Subject) || !s.Concerns(w.fix.Paths) {
			return false
		}
		if w.fix.Remedy == "" { // nothing says what sets the failing form apart, so only that very form counts
			failed := w.failed[len(w.failed)-1]
			return s.Dir == failed.Dir && slices.EqualFunc(s.Env, failed.Env, shell.Variable.Same) && slices.EqualFunc(s.Words, failed.Words, fitsWord)
		}
		// The remedy is something to add or to leave out. Either way, the form that fails agrees with the one that failed.
		return mention(steps, w.fix.Remedy) == mention(w.failed, w.fix.Remedy)
	})
}

func mention(steps []*observe.Step, remedy string) bool {
	var words []string
	for _, s := range steps {
		words = append(words, s.Dir)
		for _, v := range s.Env {
			words = append(words, v.Name+"="+v.Value.Text)
		}
		for _, word := range s.Words {
			words = append(words, word.Text)
		}
	}
	return observe.Mentions(strings.Join(words, " "), remedy)
}

// IsFounded reports whether the commands that fit had, before a time, failed with the fix's error in several sessions, and seldom passed.
func (w Warning) IsFounded(p *observe.Project, before time.Time) bool {
	sessions, failures, passes := observe.Roots{}, 0, 0
	fitting := p.Sift(func(c *observe.Call) bool { return slices.ContainsFunc(c.Steps, w.isAbout) && w.Fits(c.Steps) },
		append([]string{"fits", w.fix.Subject, w.fix.Failed, w.fix.Remedy}, w.fix.Paths...)...)
	for _, c := range fitting {
		for _, s := range c.Steps {
			switch {
			case !c.Time.Before(before) || !w.isAbout(s):
			case c.Failed && c.Prints(w.fix.Cause):
				sessions[c.Session.Family()], failures = true, failures+1
			case s.Passed():
				passes++
			}
		}
	}
	return len(sessions) >= threshold.Sessions && failures >= failuresPerPass*passes
}

func (w Warning) isAbout(s *observe.Step) bool {
	rest, ok := strings.CutPrefix(s.Head, w.fix.Subject)
	return ok && (rest == "" || rest[0] == ' ')
}
