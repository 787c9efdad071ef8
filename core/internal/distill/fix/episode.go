package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/lazy"
)

// episode is what came of one failure with one cause.
type episode struct {
	// failed is the step that is held to have failed, and later is the next
	// attempt at it. Later is nil if there was none.
	failed, later *observe.Step
	// survived says that the cause was still there in the later attempt.
	survived bool
	// edited says that files were changed in between.
	edited bool
	// tried is all that differed in the later attempt, or was run before it.
	tried []trial
	// end is when the agent had tried again or moved on, and warned says that by then it had been told of the error, as by a hint.
	end    observe.Moment
	warned bool
}

// trial is a remedy as it was tried.
type trial struct {
	remedy.Remedy
	// step is the one that shows the remedy.
	step *observe.Step
	// cured says that the cause went away, and that the remedy may be why.
	cured bool
}

func (e *episode) Session() *observe.Session { return e.failed.Session() }

func (e *episode) hasCure() bool {
	return slices.ContainsFunc(e.tried, func(t trial) bool { return t.cured })
}

func (e *episode) curedBy(r remedy.Remedy) bool {
	return slices.ContainsFunc(e.tried, func(t trial) bool { return t.cured && t.Remedy == r })
}

// besides returns the other remedies that cured the failure together with one.
func (e *episode) besides(r remedy.Remedy) []remedy.Remedy {
	var others []remedy.Remedy
	for _, other := range e.tried {
		if other.cured && other.Remedy != r && other.Kind != remedy.Substitute {
			others = append(others, other.Remedy)
		}
	}
	return others
}

// unaided reports whether the same command got past the cause, after edits or by itself.
func (e *episode) unaided() bool {
	return e.later != nil && !e.survived && !slices.ContainsFunc(e.tried, func(t trial) bool { return t.cured || t.Kind != remedy.RunFirst })
}

func (e *episode) endMoment() observe.Moment {
	if e.later != nil {
		return e.later.Call.Moment
	}
	failed := e.failed.Call
	if next := failed.Index + 1 + len(after(e.failed)); next < len(failed.Session.Calls) {
		return failed.Session.Calls[next].Moment
	}
	return failed.Session.End
}

var (
	missingProgram = observe.MustCompile(`(?i)not found(?:$|[^ ]| [^(])|not recognized|missing script|no rule to make|unknown (?:command|task)|no such (?:sub)?command`)
	// wantsRewrite matches the complaints that a program can put right.
	wantsRewrite = lazy.MustCompile(`(?i)format|fmt|tidy|generat|out of date|stale|sorted|style|prettier|fixable`)
)

// recallEpisode is [follow], unless the session's digest has the result.
func recallEpisode(failed *observe.Step, cause string) *episode {
	s := failed.Call.Session
	code := func(c *codec.Coder, result **episode) {
		if c.Reading() {
			*result = &episode{failed: failed}
		}
		e := *result
		s.CodeStep(c, &e.later)
		c.Bools(&e.survived, &e.edited)
		codec.List(c, &e.tried, func(c *codec.Coder, t *trial) {
			codec.Int(c, &t.Kind)
			c.String(&t.Name)
			c.String(&t.Detail)
			s.CodeStep(c, &t.step)
			c.Bool(&t.cured)
		})
	}
	call, step := strconv.Itoa(failed.Call.Index), strconv.Itoa(slices.Index(failed.Call.Steps, failed))
	return observe.Recall(s, code, func() *episode { return follow(failed, cause) }, "episode", s.Grammar(), call, step, cause)
}

// follow finds out what came of a step's failure with a cause.
func follow(failed *observe.Step, cause string) *episode {
	e := &episode{failed: failed}
	if q, ok := quirkOf(cause); ok {
		return q.follow(failed)
	}
	var steps []*observe.Step
	for _, c := range after(failed) {
		steps = append(steps, c.Steps...)
	}
	for i, s := range steps {
		if !isAttempt(failed, s) || !isConclusive(s) || (!hasCause(s.Call, cause) && isGivenUp(failed, s, steps[i+1:], cause)) {
			continue
		}
		if e.conclude(s, steps[:i], cause); e.survived {
			e.tried = append(e.tried, substitutes(failed, steps[:i], cause)...)
		}
		return e
	}
	e.tried = substitutes(failed, steps, cause)
	return e
}

func hasCause(c *observe.Call, cause string) bool {
	return c.Failed && (c.Has(cause) || c.Prints(cause))
}

// isConclusive reports whether a step shows how it ended: it passed, or its call failed with an error that can be read.
func isConclusive(s *observe.Step) bool {
	return s.Proven() || (s.Call.Failed && s.Shown != shell.Nothing && strings.TrimSpace(s.Call.Output()) != "")
}

// isGivenUp reports whether an attempt was a wrong guess: its status did not say that it passed, and the
// next attempt that did pass had other changes and none of its own. That the error went away then proves nothing.
func isGivenUp(failed, guess *observe.Step, rest []*observe.Step, cause string) bool {
	if guess.Passed() && !guess.Masked {
		return false
	}
	i := slices.IndexFunc(rest, func(s *observe.Step) bool { return isAttempt(failed, s) && s.Proven() })
	if i < 0 || rest[i].Call.Changes != guess.Call.Changes {
		return false
	}
	guessed := remedy.Differences(failed, guess, cause)
	return len(guessed) > 0 && len(remedy.Differences(failed, rest[i], cause)) > 0 && !slices.ContainsFunc(guessed, func(r remedy.Remedy) bool {
		old, _ := valueIn(guess, r.Setting())
		kept, _ := valueIn(rest[i], r.Setting())
		return r.In(rest[i]) && old == kept
	})
}

// after returns the calls that may hold the cure of a failed step.
func after(failed *observe.Step) []*observe.Call {
	calls := failed.Call.Session.Calls[failed.Call.Index+1:]
	working := 0
	for i, c := range calls {
		if failed.Reads() || len(c.Work()) > 0 {
			working++
		}
		if working > threshold.FixWithin || i > threshold.FixWithinAll {
			return calls[:i]
		}
	}
	return calls
}

// isAttempt reports whether a later step tries the same thing again, and not the same command on something else.
func isAttempt(failed, later *observe.Step) bool {
	if later.Asks() || later.DoesLessThan(failed) || hasOtherTarget(failed, later) {
		return false
	}
	if later.Head != failed.Head {
		return remedy.WrapperOf(failed, later) != "" || remedy.Relocates(failed, later)
	}
	if later.Dir != failed.Dir {
		return true // its paths have changed with the folder
	}
	return !slices.ContainsFunc(remedy.Only(failed, later), func(a observe.Arg) bool {
		return a.IsOperand() && !remedy.NamesPath(failed.Call.Output(), a.Value.Text) && !isBroader(later, a.Value.Text)
	})
}

// hasOtherTarget reports whether a later step runs in another part of the workspace, though the error did not blame the first one's name.
func hasOtherTarget(failed, later *observe.Step) bool {
	return slices.ContainsFunc(failed.Args, func(a observe.Arg) bool {
		return a.IsTarget() && later.Has(a.Flag) && !observe.Mentions(strings.Join(failed.Call.Causes, " "), a.Value.Text) &&
			!slices.ContainsFunc(later.Args, func(b observe.Arg) bool {
				return b.Flag == a.Flag && (strings.Contains(a.Value.Text, b.Value.Text) || strings.Contains(b.Value.Text, a.Value.Text))
			})
	})
}

// isBroader reports whether a step's operands take in the given one: it has none, or one that the other starts with.
func isBroader(s *observe.Step, operand string) bool {
	for _, a := range s.Args {
		if a.IsOperand() {
			return strings.HasPrefix(operand, strings.TrimRight(a.Value.Text, "./"))
		}
	}
	return true
}

func (e *episode) conclude(later *observe.Step, between []*observe.Step, cause string) {
	failed := e.failed
	e.later, e.edited = later, later.Call.Changes != failed.Call.Changes
	e.survived = hasCause(later.Call, cause)
	cured := !e.survived && !later.Call.Refuted()
	changes := remedy.Differences(failed, later, cause)
	for _, r := range changes {
		// After an edit, only the error itself can say that a change to the command was the cure.
		e.tried = append(e.tried, trial{r, later, cured && (!e.edited || namedBy(r, cause) || r.Kind == remedy.Escalate)})
	}
	var first []trial
	for _, s := range between {
		r := remedy.Remedy{Kind: remedy.RunFirst, Name: remedy.FirstKey(s)}
		if mayPrepare(failed, s) && (s.Passed() || s.Call == later.Call) && !slices.ContainsFunc(first, func(t trial) bool { return t.Remedy == r }) {
			first = append(first, trial{Remedy: r, step: s})
		}
	}
	// Of the commands that were run in between, only those with the best claim to be the cure get the credit.
	claims := make([]claim, len(first))
	for i, t := range first {
		claims[i] = e.claimOf(t, cause)
	}
	for i, t := range first {
		t.cured = cured && len(changes) == 0 && claims[i] != noClaim && claims[i] == slices.Max(claims)
		e.tried = append(e.tried, t)
	}
}

// claim is the ground on which a command that ran between a failure and a pass may be the cure. The larger, the better.
type claim int

const (
	noClaim claim = iota
	ranBetween
	preparesWork
	repairsCheck
	advised
)

func (e *episode) claimOf(t trial, cause string) claim {
	switch {
	case t.StatedIn(e.failed.Call):
		return advised
	case notInstalled.MatchString(cause) && rewrites(t.step):
		return noClaim // no formatter brings back a program
	case repairs(t.step, e.failed) && (wantsRewrite.MatchString(cause) || !e.edited):
		return repairsCheck
	case e.edited, t.step.Task() == observe.Format:
		return noClaim
	case prepares(t.step):
		return preparesWork
	}
	return ranBetween
}

// prepares reports whether a step installs, builds, generates, starts or clears something that other commands need.
func prepares(s *observe.Step) bool {
	task := s.Task()
	return task == observe.Setup || task == observe.Build || task == observe.Generate || observe.Utilities[s.Program()] ||
		slices.ContainsFunc(strings.Fields(s.Head)[1:], func(word string) bool { return startsOrClears[word] })
}

var startsOrClears = observe.Set(`clean download fetch init restart start sync tidy trust up vendor`)

// namedBy reports whether a cause names what the remedy changes.
func namedBy(r remedy.Remedy, cause string) bool {
	return r.Kind == remedy.ReplaceWord || observe.Mentions(cause, r.Token()) || ((r.Kind == remedy.Wrap || r.Kind == remedy.Relocate) && missingProgram.MatchString(cause))
}

// mayPrepare reports whether a step could have changed what a failed one then found.
func mayPrepare(failed, s *observe.Step) bool {
	task := s.Task()
	return !s.Reads() && !s.Edits() && !s.Asks() && !s.Inspects() && !s.Rehearses() && !s.Outside && !ranWith(failed, s) && !isAttempt(failed, s) &&
		(repairs(s, failed) || (task != observe.Test && task != observe.Lint && task != observe.Commit))
}

// repairs reports whether a step rewrites files in the way that a failed check asks for.
func repairs(s, check *observe.Step) bool { return rewrites(s) && check.MayLint() }

func rewrites(s *observe.Step) bool {
	task := s.Task()
	return task == observe.Format || task == observe.Generate || s.Has("--write") || s.Has("--fix")
}
