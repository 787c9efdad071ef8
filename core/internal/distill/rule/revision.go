package rule

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/lazy"
)

// A person seldom ends a rule by giving the opposite order. More often they say how things now stand:
// that something is allowed, that it is no longer needed, or that it has a new value.
// The patterns of this file are for text that [normal] has respelt.

const (
	// be is a form of "to be", with an adverb that may follow it.
	be = `(?:\b(?:is|are|am|be)|'s|'re|'m)(?: (?:now|also|all|just|\w+ly))?`
	// nowadays says that things have changed.
	nowadays = `(?:now|again|anymore|these days|nowadays|after all|` + onward + `)`
	// ceased is a "not" for what once was so.
	ceased = `(?:` + be + ` (?:no longer|not)|\b(?:isn't|aren't))`
)

var (
	// permits matches the words that say a thing is allowed.
	permits = observe.MustCompile(be + ` (?:(?:fine|ok|okay|alright|all right|cool|happy)(?: (?:with|by me))?|allowed|permitted|acceptable|welcome|encouraged|free to|fair game|no problem|back on the table)\b|` +
		ceased + ` (?:banned|forbidden|prohibited|off[- ]limits|against|a problem|an issue)\b|\b(?:i|we) (?:don't|no longer) (?:mind|object to|ban|forbid)\b|` +
		`\b(?:i|we) (?:now )?(?:allow|permit|accept)\b|\bfeel free\b|\b(?:no need to|stop|no longer|don't (?:need|have) to) avoid(?:ing)?\b|\byou have (?:my )?permission\b|` +
		`\b(?:(?:there's|there is|i have|i've got|i see) )?(?:no (?:objections? to|problem with|harm in)|nothing (?:wrong with|against))\b|\b(?:can|may) (?:now )?be used\b|` +
		`\b(?:ok|okay|fine|allowed) (?:now|again)$|\bwe(?:'ve| have)? started using\b|\bif you (?:want|like|wish|prefer)$`)
	// letsDo matches a permission that may be for this turn only.
	letsDo = observe.MustCompile(`\b(?:you|we) (?:can|may) (?:now |also )?|\bgo ahead and `)
	// waives matches the words that say a thing is not needed, or not wanted.
	waives = observe.MustCompile(be + ` (?:optional|unnecessary|obsolete|deprecated|banned|forbidden|up to you)\b|` +
		ceased + ` (?:needed|required|necessary|mandatory|a must|a requirement|used|wanted|allowed)\b|\bno more\b|` +
		`\b(?:i|we|you) (?:no longer|don't) (?:need|have to|require|want|care about|bother with)\b|\bno need (?:to|for)\b|\b(?:don't|stop) (?:bother|worry)(?:ing)?(?: with| about)?\b|\bneedn't\b|` +
		`\bwe(?:'ve| have)? (?:dropped|ditched|abandoned|retired|stopped|gave up(?: on)?|got rid of|did away with)\b|^quit\b|` +
		`\bwe(?:'re| are) done with\b|\byou can stop\b`)
	// waivesOnce matches the waivers that are for this turn only, unless their sentence says otherwise.
	waivesOnce = lazy.MustCompile(`\b(?:don't|no need|needn't)\b`)
	// updates matches news of how a thing is now done, and an order for how all things of a kind are named.
	updates = observe.MustCompile(`\b(?:we|is|are|should|must) now \w|\b(?:we|is|are|should|must|go|goes)\b.* (?:now|these days|nowadays)$|\b(?:changed|moved) to \S+$|` +
		courtesy + `(?:let's )?(?:(?:name|prefix|title) (?:\w+ ){0,2}\w+s \S|(?:(?:write|put|open|keep|store|wrap) (?:\w+ )?\w+s|indent) .* (?:now|instead)$)`)

	saysNowadays = lazy.MustCompile(`\b` + nowadays + `\b|\b(?:whenever|any ?time)\b`)
	// asides are the words of a revision that do not name its subject.
	asides = lazy.MustCompile(`\b(?:` + nowadays + `|` + inProject + `|(?:if|when|whenever|wherever|where|as) (?:you (?:like|want|need|wish|see fit)|needed|necessary|it helps|they help)|` +
		`i (?:think|guess)|turns out|on second thoughts?|i'm|we're|they're|you're|am|freely|anywhere|all you (?:like|want))\b`)
	// doubts matches what keeps a clause from stating that something is so.
	doubts    = lazy.MustCompile(`n't\b|\b(?:not|never|if|whether|unless|check|why)\b`)
	butClause = lazy.MustCompile(`[,;:] (?:but |so )?| [-—] | but | because | since `)
	leavesOut = lazy.MustCompile(`\b(?:without|skip|skipping|stop|omit|leave out)\b`)
	// reportsState matches "the build is fine", which says that it works.
	reportsState = lazy.MustCompile(`^(?:the|your|my) .*\b(?:fine|ok|okay|alright)\b`)

	// routineVerbs say little of what a rule is about: "run the tests" is about the tests.
	routineVerbs = stems(`run update include follow introduce`)
	// emphasis adds nothing to the subject: "commit straight to main" is "commit to main".
	emphasis = stems(`directly straight`)
	// everydayThings come up too often to point at one rule by themselves.
	everydayThings = stems(`commit push pr branch code file function change edit`)
)

// revision is what one clause says about how things now stand.
type revision struct {
	// permits lifts a ban on the subject, and otherwise a demand for it is lifted.
	permits bool
	subject terms
	// whole is set if the subject must name all of a rule: "you can push now" leaves "never push to main" alone.
	whole bool
}

func mayRevise(text string) bool {
	return permits.MatchString(text) || letsDo.MatchString(text) || waives.MatchString(text) || updates.MatchString(text)
}

// revisionsIn returns what a sentence allows, and what it no longer asks for.
func revisionsIn(sentence string) []revision {
	text := normal(sentence)
	lasts := saysNowadays.MatchString(text)
	var all []revision
	parts := butClause.Split(text, -1)
	for i, part := range parts {
		var r revision
		cue, allowed, waived, let := "", firstMatch(permits, part), firstMatch(waives, part), firstMatch(letsDo, part)
		switch {
		case allowed != nil && !reportsState.MatchString(part):
			cue, r.permits = allowed[0], true
		case waived != nil && (lasts || !waivesOnce.MatchString(waived[0])):
			cue = waived[0]
		case let != nil && (lasts || strings.Contains(part, let[0]+"use ")):
			cue, r.permits, r.whole = let[0], true, !strings.Contains(part, let[0]+"use ")
		default:
			continue
		}
		rest := asides.ReplaceAllString(strings.Replace(part, cue, " ", 1), " ")
		if doubts.MatchString(rest) {
			continue
		}
		if leavesOut.MatchString(rest) && r.permits {
			r.permits, r.whole = false, false
		}
		r.subject = topicWords(termsOf(leavesOut.ReplaceAllString(rest, " ")))
		if len(r.subject) == 0 && i > 0 { // "I said no mocks, but they are fine now"
			r.subject = topicWords(termsOf(parts[i-1])).without(retractionWords)
		}
		all = append(all, r)
	}
	return all
}

// topicWords spells "force-pushing" and "force push" alike, and leaves out the routine verbs.
func topicWords(words terms) terms {
	split := terms{}
	for word := range words {
		for part := range strings.SplitSeq(word, "-") {
			if part != "" && carriesMeaning(part) {
				split[stem(part)] = true
			}
		}
	}
	return split.without(routineVerbs).without(emphasis)
}

// lifts reports whether the revision ends what a stance asks for.
func (r revision) lifts(earlier stance) bool {
	switch {
	case len(r.subject) == 0:
		return false
	case !r.permits:
		return r.names(earlier.wants)
	}
	return slices.ContainsFunc(earlier.bans, r.names) || !r.whole && clause{all: r.subject}.picksRival(earlier.wants) && earlier.wants.chooses()
}

// names reports whether the revision's subject is what a clause is about.
func (r revision) names(c clause) bool {
	const mostExtra = 2
	words := topicWords(c.all)
	switch extra := len(r.subject.without(words)); {
	case len(words) == 0:
		return false
	case words.within(r.subject):
		// A ban that has exceptions can no longer be quoted, but a demand still holds for the usual case.
		return extra == 0 || r.permits && extra <= mostExtra
	case extra > 0, r.whole, r.subject.within(everydayThings):
		return false
	}
	for preposition, value := range c.phrases {
		if !r.permits && !c.chooses() && !isScope(preposition) && topicWords(value).equal(r.subject) {
			return true
		}
	}
	return c.topic != "" && topicWords(terms{c.topic: true}).within(r.subject)
}

// updates reports whether news, such as "we target Python 3.12 now", gives another value to what a stance asks for.
func (s stance) updates(earlier stance) bool {
	return (s.wants.chooses() && earlier.wants.chooses() || s.wants.all.shared(earlier.wants.all) > 0) && s.givesOtherValue(earlier)
}
