package domain

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// RulesTopic is the topic of a skill whose lessons the person dictated. Mining leaves it alone.
const RulesTopic = "remembered-rules"

const rememberedPrefix = "remembered-"

// RememberedID returns the ID of a dictated rule, which does not depend on its case, spacing or last full stop.
func RememberedID(text string) string {
	sum := sha256.Sum256([]byte(strings.TrimRight(strings.ToLower(strings.Join(strings.Fields(text), " ")), ".!")))
	return fmt.Sprintf("%s%x", rememberedPrefix, sum[:8])
}

// IsRemembered reports whether the lesson is a rule that was dictated, and not mined.
func (l Lesson) IsRemembered() bool { return strings.HasPrefix(l.ID, rememberedPrefix) }

// IsMined reports whether mining keeps the skill up to date, as opposed to a person.
func (p Provenance) IsMined() bool { return p.Topic != OwnTopic && p.Topic != RulesTopic }

// BrokenRule is a command that a rule forbids, and that agents ran all the same.
type BrokenRule struct {
	// Rule is the lesson's ID.
	Rule     string `json:"rule"`
	Command  string `json:"command"`
	Sessions int    `json:"sessions"`
}

// AdviceReplay counts the commands of a replay that passed, and the commands that advice came before.
type AdviceReplay struct {
	Passed, BeforePassed, BeforeFailed int
}

// Plus returns the sum of two replays.
func (r AdviceReplay) Plus(other AdviceReplay) AdviceReplay {
	return AdviceReplay{r.Passed + other.Passed, r.BeforePassed + other.BeforePassed, r.BeforeFailed + other.BeforeFailed}
}
