package skillmd

import (
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

// A warning exempts a command from the screen, so only the plain ways to word one count.
// A negation in any other form, such as "do not hesitate to run", warns of nothing.
const (
	negation = `(?:never|(?:do|must|should|may|shall) not|(?:do|must|should|ca)n't|cannot|no need to)(?: ever| again| directly| manually)?`
	// forbidden are the verbs that pass a negation on to their object, as stems.
	forbidden = `(?:re-?)?(?:runn?|us|pass|sett?|add|call|tr[yi]|invok|execut|typ|commit+|(?:force[- ])?push|merg|publish|deploy|releas|delet|edit|touch|` +
		`modify|chang|writ|pick|trip|install|bypass|forc|open|creat|mak|put|stag|pip|rely|reach|suggest|amend|rebas|tagg?|work|fix|silenc)`
	filler = `(?: (?:the|an?|any|plain|bare|raw|old|global))*`
	// joint is the word that ties a verb's object to the next one.
	joint = `(?:with|to|via|through|on|in|into|from|under|against|for|or|nor|like|such as|using)`
)

var (
	// clauseBreak ends the reach of a "never" or a "not".
	clauseBreak = lazy.MustCompile(`[.;:!?…](?:\s|$)|\s[-–—]+\s|[–—()]|\b(?:but|so|then|without|before|after|except|just|only|always)\b`)
	// forbidsNext matches a warning that stands right before its object.
	forbidsNext = lazy.MustCompile(`(?:\b(?:` + negation + `|avoid|instead of|rather than|drop|omit|leave out|remove|unset|lacks?|rejects?|blocks?|forbids?|denies|refuses|` +
		`(?:has|have|is|are|takes) no)|(?:^ ?|, |\band )not)` + filler + `(?: (?:flags?|options?|commands?))?(?: such as| like)? $`)
	// forbidsAct matches a warning against an act. Its group holds the words between the verb and the object.
	forbidsAct = lazy.MustCompile(`\b(?:` + negation + ` ` + forbidden + `e?|(?:avoid|instead of|rather than) ` + forbidden + `ing|rather than ` + forbidden + `e?)` +
		`((?: [^\s,]+){0,6}? ` + joint + `)?` + filler + ` $`)
	// contrast turns a warning round, as in "never use anything other than".
	contrast = lazy.MustCompile(`\b(?:other|else|besides|apart|aside|save|than|unless|until|till|if|when|and|instead|not|no|never|forget\w*|skip\w*|omit\w*|prior|ahead|compared|time|excuses?)\b`)
	// cancels matches what takes the force from a warning that follows: a condition, a question or another negation.
	cancels = lazy.MustCompile(`\b(?:if|unless|until|when|whenever|whether|where|who|that|why|never|not|no|nothing|nobody|cannot|avoid|stop|mistake|wrong|ignore|disregard|forget)\b|n't\b`)

	// earlierItems matches the items of a list that come before one of them, and laterItems what follows an item.
	earlierItems = lazy.MustCompile(`(?:\x00(?:,? (?:or|nor|and) |, | ?/ ?))+$`)
	laterItems   = lazy.MustCompile(`^(?:$|[,.;:)/]| (?:or|nor|and|to|on|in|here|yourself|unless|without)\b)`)
	earlierVerbs = lazy.MustCompile(`(?:, [\w-]+(?: [\w\x00-]+){0,2})*(?:,|,?( or| nor)) $`)
	laterVerbs   = lazy.MustCompile(`^(?: [\w\x00-]+){0,2}(?:, [\w-]+(?: [\w\x00-]+){0,2})*,? (?:or|nor) `)

	opensClause  = lazy.MustCompile(`(?:^|,|\b(?:if|when|whenever|since|because|and|as))(?: ?(?:the|an?|plain|bare|running))* ?$`)
	reportsFault = lazy.MustCompile(`^(?:(?:,| and| or) \x00)*(?: (?:alone|also|still|always|often|mostly|sometimes|then|now|here|itself))? ` +
		`(?:fails?|hangs|crashes|aborts|refuses|rejects|times out|has no|(?:errors|breaks)(?: with| on| when| here|[.,;:]|$)|` +
		`(?:is|are) (?:blocked|rejected|refused|denied|deprecated|missing|forbidden|broken|unavailable)|` +
		`(?:is|are)(?: not|n't) (?:installed|available|supported|allowed|permitted|found|on (?:the )?path)|(?:does|do|will|wo)(?: not|n't) (?:work|exist))(?:\W|$)`)
	ordersIt = lazy.MustCompile(`\b(?:run|rerun|re-run|running|execute|call|invoke|try|use|using|prefer|then|via|through|do|first)(?: (?:this|it|as|again|just|only))*:? ?$`)

	unmarked = strings.NewReplacer("*", "", "’", "'", "“", "", "”", "", `"`, "", `\`, "")
)

// reach is how many bytes around a span decide its stance, so that a long line takes no quadratic time.
const reach = 200

// near returns the text on each side of a place in lower case, with no emphasis or quotation marks.
func near(before, after string) (string, string) {
	tidy := func(s string) string { return strings.ToLower(unmarked.Replace(s)) }
	return tidy(before[max(0, len(before)-reach):]), tidy(after[:min(len(after), reach)])
}

func lastClause(before string) string {
	if breaks := clauseBreak.FindAllStringIndex(before, -1); len(breaks) > 0 {
		return before[breaks[len(breaks)-1][1]:]
	}
	return before
}

func stanceOf(before, after string) Stance {
	before, after = near(before, after)
	clause := lastClause(before)
	first := earlierItems.ReplaceAllString(clause, "")
	switch {
	case warns(clause), first != clause && laterItems.MatchString(after) && warns(first):
		return Warned
	case reportsFault.MatchString(after) && opensClause.MatchString(first):
		return Warned
	case ordersIt.MatchString(before):
		return Ordered
	}
	return Named
}

// Forbids reports whether a line forbids the act that one of its words names, given the prose on each side of that word.
func Forbids(before, after string) bool {
	before, after = near(before, after)
	clause := lastClause(before)
	if m := earlierVerbs.FindStringSubmatch(clause); m != nil && (m[1] != "" || laterVerbs.MatchString(after)) {
		clause = strings.TrimSuffix(clause, m[0]) + " or "
	}
	return warns(clause)
}

// warns reports whether a clause ends in a warning against what comes next.
func warns(clause string) bool {
	var warning string
	if m := forbidsAct.FindStringSubmatch(clause); m != nil && !contrast.MatchString(m[1]) {
		warning = m[0]
	} else if warning = forbidsNext.FindString(clause); warning == "" {
		return false
	}
	if strings.HasPrefix(warning, ",") {
		return true
	}
	lead := strings.TrimSuffix(clause, warning)
	lead = lead[strings.LastIndex(lead, ",")+1:]
	if at := strings.LastIndex(lead, " and "); at >= 0 && strings.TrimSpace(lead[at:]) == "and" && strings.HasPrefix(warning, "never") {
		return true
	}
	return !cancels.MatchString(lead)
}
