package check

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/rule"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// saying is a sentence that a person typed, and how far it bears out a rule.
type saying struct {
	dossier.Said
	sentence string
	// shared counts the words that it has in common with the rule, and close says that they are enough.
	shared int
	close  bool
}

// supportByWords finds the sentences that a rule rests on. The rule waits for a person unless one
// of them is lasting on its face, or several sessions repeat it.
func (c *Checker) supportByWords(d *draft) error {
	sayings := d.sayings()
	if len(sayings) == 0 {
		return Refusal{Guard: guard.NotSaid}
	}
	best := slices.MaxFunc(sayings, func(a, b saying) int { return a.fit() - b.fit() })
	if d.straysFrom(best) {
		d.doubt(guard.LooselySaid)
	}
	moments, wishing := []observe.Moment{best.Moment}, observe.Roots{}
	for _, s := range sayings {
		if s.close {
			moments = append(moments, s.Moment)
			wishing[s.Session.Family()] = wishing[s.Session.Family()] || !rule.IsPassing(s.sentence) || strings.HasSuffix(s.sentence, "?")
		}
	}
	maps.DeleteFunc(wishing, func(_ int, wishes bool) bool { return !wishes })
	if !rule.IsLasting(best.sentence) && len(wishing) < threshold.RepeatedWish {
		d.doubt(guard.OneRequest)
	}
	d.Quote, d.Sessions = best.sentence, observe.CountRoots(moments)
	d.Last = slices.MaxFunc(moments, func(a, b observe.Moment) int { return a.Time.Compare(b.Time) }).Time
	d.cite(best.Evidence(domain.Statement))
	for _, item := range d.cited {
		if slices.ContainsFunc(item.Said, func(said dossier.Said) bool {
			return slices.ContainsFunc(sayings, func(s saying) bool { return s.Event == said.Event })
		}) {
			d.cite(item.Evidence...)
		}
	}
	return nil
}

// sayings returns the cited sentences that have to do with the rule.
func (d *draft) sayings() (sayings []saying) {
	for _, item := range d.cited {
		for _, said := range item.Said {
			for _, sentence := range said.Sentences {
				words := dossier.Words(sentence)
				n := dossier.Shared(d.words, words)
				isClose := n >= threshold.SharedWords || n > 0 && (threshold.Reaches(n, len(words), threshold.SentenceInRule) || isForeign(sentence))
				if isClose || n > 0 && (said.Corrects || rule.IsLasting(sentence)) || isForeign(sentence) {
					sayings = append(sayings, saying{said, sentence, n, isClose})
				}
			}
		}
	}
	return sayings
}

// straysFrom reports whether the rule turns its best sentence round, or is mostly in words that nobody typed.
func (d *draft) straysFrom(best saying) bool {
	cited := map[string]bool{}
	for _, item := range d.cited {
		if item.Kind != dossier.Note {
			maps.Copy(cited, dossier.Words(item.Text))
		}
	}
	return rule.IsLasting(best.sentence) && 2*best.shared > len(d.words) && rule.Opposed(best.sentence, strings.ReplaceAll(d.Text, "`", "")) ||
		forbids.MatchString(best.sentence) && !negates.MatchString(d.Text) ||
		!best.close || !isForeign(best.sentence) && !threshold.Reaches(dossier.Shared(d.words, cited), len(d.words), threshold.RuleInOwnWords)
}

// A rule that rests on a ban must still be one.
var (
	forbids = lazy.MustCompile(`(?i)^\W*(?:(?:from now on|going forward|please|and|also|remember(?: that)?|you|we|should|must)\W+)*(?:never|don['’]?t|do not|avoid|stop|no more)\b`)
	negates = lazy.MustCompile(`(?i)\b(?:never|not|no|avoid|stop|without|instead|rather|only|unless|leave)\b|n['’]t\b`)
)

// fit is highest for a lasting sentence that is close to the rule.
func (s saying) fit() int {
	if s.close && rule.IsLasting(s.sentence) {
		return 100 + s.shared
	}
	return s.shared
}

var english = observe.Set(`the to and is are you it for of in on that this we with be not don't please use always never should`)

// isForeign reports whether a sentence is not in English, so that a rule in English cannot be matched to it word by word.
func isForeign(sentence string) bool {
	words := strings.Fields(strings.ToLower(sentence))
	return strings.ContainsFunc(sentence, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) && !slices.Contains(words, "the") ||
		len(words) > 5 && !slices.ContainsFunc(words, func(word string) bool { return english[word] })
}
