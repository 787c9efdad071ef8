package rule

import (
	"slices"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// rebukes matches a sentence that turns down what the agent did, or says what it left undone.
var rebukes = observe.MustCompile(`(?i)^\W*(?:no|nope|wrong|again)[,:!]|\byou (?:forgot|missed|keep|didn['’]?t|did not)\b|\btold you\b`)

// corrections returns each prompt in which the person had to state the wish, once. It returns none for a wish that is only a task.
func (w wish) corrections() (said []domain.Evidence) {
	if !w.isCorrection() {
		return nil
	}
	for _, s := range w.said {
		said = append(said, s.Evidence(domain.Statement))
	}
	return slices.Compact(said)
}

// isCorrection reports whether the wish says how to work: it is a rule, a habit, a ban or a rebuke, in the person's own words.
// "Address the review" is typed often too, but no lesson could spare them that.
func (w wish) isCorrection() bool {
	switch w.guard {
	case "":
		return true
	case guard.Scripted, guard.Rewound, guard.Pasted, guard.Passing:
		return false
	}
	if w.Subject != "" {
		return w.support.Roots >= threshold.HabitSessions
	}
	return len(w.quoted.stance.bans) > 0 || w.quoted.form == general || w.quoted.form == lasting ||
		slices.ContainsFunc(w.said, func(s *statement) bool { return rebukes.MatchString(s.sentence) })
}
