package domain

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
)

// RulesTopic is the topic of a skill whose lessons the person dictated. Mining leaves it alone.
const RulesTopic = "remembered-rules"

const rememberedPrefix = "remembered-"

// RuleWords returns the words of a line, without its markup and punctuation, by which two wordings of one rule are known.
// They are in lower case, except for flags. Symbols stay, since "C++" is not "C" and "> 80%" is not "< 80%".
func RuleWords(text string) (words []string) {
	for word := range strings.FieldsSeq(strings.NewReplacer("`", "", `\`, "", "’", "'").Replace(text)) {
		plain := strings.TrimRight(strings.TrimLeft(word, `*_"'“‘(`), `*_"'”).,;:!?`)
		switch {
		case plain == "":
			words = append(words, word) // as in "git add ."
		case strings.HasPrefix(plain, "-"):
			words = append(words, plain)
		default:
			words = append(words, strings.ToLower(plain))
		}
	}
	return words
}

// RememberedID returns the ID of a dictated rule, which depends only on its [RuleWords].
func RememberedID(text string) string {
	sum := sha256.Sum256([]byte(strings.Join(RuleWords(text), " ")))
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

// SentRule says who dictated a rule for a project, so that it can be forgotten with them.
type SentRule struct {
	Project string `json:"project"`
	// Rule has only its ID and its blocks once a pass has taken it.
	Rule Lesson `json:"rule"`
	// Member is empty if the rule was dictated here, or if its sender is not known.
	Member string    `json:"member,omitempty"`
	Time   time.Time `json:"time,omitzero"`
}
