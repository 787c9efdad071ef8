package client

import (
	"fmt"
	"time"
)

// LessonEffect is what has happened since a lesson went live, counted in sessions. It claims no cause and no saving.
type LessonEffect struct {
	Since time.Time `json:"since,omitzero"`
	// Shown counts the sessions that were given its line: in a skill, a brief, a guard or a hint.
	Shown int `json:"shown"`
	// Followed counts those that then did as it says. It is nil if commands cannot show that, as for a rule.
	Followed *int `json:"followed"`
	// Before, After and Verdict are set for a lesson that answers a failure.
	Before  *Rate         `json:"before,omitempty"`
	After   *Rate         `json:"after,omitempty"`
	Verdict EffectVerdict `json:"verdict,omitempty"`
	// SaidAgain counts the sessions in which the person typed a rule again.
	SaidAgain int `json:"said_again,omitempty"`
	// NeverNeeded proposes to retire the line: it has often been shown, and no session has run its command.
	NeverNeeded bool `json:"never_needed,omitempty"`
}

// Rate counts the sessions that ran a lesson's command, and those of them that met its failure.
type Rate struct {
	Ran    int `json:"ran"`
	Failed int `json:"failed"`
}

// EffectVerdict compares a failure's rate before its lesson went live with the rate since.
type EffectVerdict string

// The verdicts.
const (
	TooFewToTell  EffectVerdict = "too few to tell"
	NoClearChange EffectVerdict = "no clear change"
	FailsLess     EffectVerdict = "fails less"
	FailsMore     EffectVerdict = "fails more"
	// NotShown takes the place of a comparison while no log shows that an agent was given the line.
	NotShown EffectVerdict = "no verdict until it is shown"
)

// HasNews reports whether any session has been shown the line, run its command or repeated it since it went live.
func (e LessonEffect) HasNews() bool {
	return e.Shown > 0 || e.SaidAgain > 0 || (e.After != nil && e.After.Ran > 0)
}

// Use says how often the line was shown and followed, such as "shown in 4 sessions, followed in 3".
func (e LessonEffect) Use() string {
	text := "shown in " + sessions(e.Shown)
	if e.Shown == 0 {
		text = "not shown yet"
	} else if e.Followed != nil {
		text += fmt.Sprintf(", followed in %d", *e.Followed)
	}
	if e.SaidAgain > 0 {
		text += "; typed again in " + sessions(e.SaidAgain)
	}
	return text
}

// Rates gives the failure's rates and the verdict, or "" for a lesson that answers no failure.
func (e LessonEffect) Rates() string {
	if e.Before == nil || e.After == nil {
		return ""
	}
	return fmt.Sprintf("failed in %d of %s before, %d of %d since: %s", e.Before.Failed, sessions(e.Before.Ran), e.After.Failed, e.After.Ran, e.Verdict)
}

func sessions(n int) string {
	if n == 1 {
		return "1 session"
	}
	return fmt.Sprintf("%d sessions", n)
}
