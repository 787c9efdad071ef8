package rule

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/lazy"
)

// The patterns of this file are for text that [normal] has respelt.

const stretch = `(?:session|conversation|chat|thread|turn|task|run|round|pr|branch|change|commit|fix|feature|ticket|issue|refactor|migration|release|sprint|milestone|week|weekend|month|quarter|morning|afternoon|evening|time|night|hour|reply|answer|message|request|once|one|case)`

var (
	// ends matches the words by which an instruction names its own end.
	ends = observe.MustCompile(`\b(?:for now|right now|yet|today|tonight|tomorrow|temporar\w+|for the (?:moment|time being|duration|rest of|remainder of)|at the moment|at present|(?:before|after|by) (?:noon|lunch|dinner|i (?:leave|get back))|in the meantime|meanwhile|` +
		`until|till|as long as|while|during (?:this|the)|(?:for|in|on|with|within|just|only|of) (?:this|that|the current) ` + stretch + `|this ` + stretch + ` only|this (?:time|once|week|weekend|month|sprint|morning|afternoon|evening)|` +
		`(?:for|over) (?:the next|a (?:while|bit|few|day|week|moment))|` +
		`for the (?:demo|hotfix|freeze|spike|prototype|sprint|day|week|weekend|morning|afternoon|evening|night)|(?:through|before|by) (?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|next week|the end of)|` +
		`before (?:the|this|that|v?\d\S*) ?(?:\S+ ){0,2}(?:is (?:out|over|done|finished)|ships|lands|ends))\b`)
	// gate matches an "until" that names no end, since it holds for each change anew.
	gate = lazy.MustCompile(`\b((?:never|don't) (?:merge|push|commit|open)\b.*)\buntil (?:the |all )?(?:ci|tests?|checks?|build|linter)\b \S*\s?(?:pass\w*|green)`)
	// aboutTurn matches a remark on what to do with the request at hand.
	aboutTurn = observe.MustCompile(courtesy + `(?:(?:don't|no need to) (?:worry|bother|\w+ (?:it|that|this|them|anything|any (?:\w+ )?(?:code|files?|changes?|edits?))\b(?:$|[,;]| -))|never ?mind\b|no (?:code|edits|changes)\b)|` +
		`\b(?:just|only) (?:tell|give|show|explain|answer|plan|look|read|report|list)\b`)
	// namesRule matches a mention of a rule, which a "never mind" then takes back for good.
	namesRule = lazy.MustCompile(`\b(?:rule|what i (?:said|told you))\b`)
	// setsScope matches a sentence that only says for how long its neighbours hold.
	setsScope = observe.MustCompile(courtesy + `(?:(?:that's|(?:that|this|it|these) (?:is|are|applies|apply|holds?|goes)|only|just|at least|rules) )*(?:until|till|for|during|while|temporar\w+|today|this)\b[^,]*$`)

	// points matches a word that needs the conversation to be understood, or a question.
	points = observe.MustCompile(`\?|\b(?:this|these|those|here|above|yesterday|earlier|last time)\b|https?://|\b(?:like|do|did|about|of) that\b|` +
		`^(?:\S+ ){0,4}(?:always|never|don't|ever) \w+ (?:it|that|them)\b`)
	// hedges matches a thought about later or a recollection, as opposed to an order.
	hedges = observe.MustCompile(`\b(?:maybe|perhaps|might|could|probably|i think|i wonder|wondering|i guess|(?:we|i|it) (?:may|would)|(?:we|i|it)'d)\b|\bfuture\b.*\b(?:we|i|it)(?: can | will |'ll )|` +
		`\bso (?:that )?(?:we|it|they)\b.*` + onward + `$|\bi remember\b|` +
		`\bremember that (?:(?:we|you|i)(?: just| were| was|(?:'re| are|'m| am) \w+ing)|you \w+ed)\b`)
	// standing matches the phrases that look as if they pointed or ended, and do neither.
	standing = lazy.MustCompile(inProject + `|` + onward + `|\bthis (?:repo|repository|project|codebase)\b|\bremember this:|\bthese days\b|(?:^|\W)(we (?:always|never) .*) here\b`)
)

// IsPassing reports whether a sentence is about one turn or the present situation, or names its own end.
func IsPassing(sentence string) bool {
	text := normal(sentence)
	return namesEnd(text) || isAboutPresent(text) ||
		(aboutTurn.MatchString(text) && !saysItLasts.MatchString(text) && !strings.Contains(text, "anymore") && !namesRule.MatchString(text))
}

func namesEnd(text string) bool {
	return ends.MatchString(text) && ends.MatchString(gate.ReplaceAllString(standing.ReplaceAllString(text, "$1"), "$1"))
}

// limitsOthers reports whether a sentence puts an end to the instructions beside it, as "Only for this PR." and "I'm in a hurry." do.
func limitsOthers(sentence string) bool {
	text := normal(sentence)
	return isPressed(text) && !saysItLasts.MatchString(text) || namesEnd(text) && (strings.HasSuffix(text, ":") || (setsScope.MatchString(text) && len(Content(text)) <= 4))
}

// isUnclear reports whether a sentence would not be an instruction if it were quoted alone.
func isUnclear(sentence string) bool {
	text := normal(sentence)
	instruction := reason.Split(text, 2)[0]
	return strings.HasSuffix(text, "?") || strings.HasSuffix(text, ":") || len(stanceOf(sentence).terms()) == 0 || musesOnFuture(text) ||
		points.MatchString(standing.ReplaceAllString(instruction, "$1")) || hedges.MatchString(instruction) ||
		(instruction != text && hedges.MatchString(text) && formOf(instruction) != lasting)
}

// endsInFuture has the group: the first word of a sentence that ends with "in the future".
var endsInFuture = observe.MustCompile(courtesy + occasion + address + `(?:let's |try to )?([\w']+) .*\bin (?:the )?future$`)

// musesOnFuture reports whether a sentence ends with "in the future" and starts with no order. It then gives a hope or a purpose.
func musesOnFuture(text string) bool {
	m := firstMatch(endsInFuture, text)
	if m == nil {
		return false
	}
	verb := stem(m[1])
	return !workVerbs[verb] && !choiceVerbs[verb] && !openVerbs[verb] && !slices.Contains([]string{"always", "never", "don't", "avoid", "stop"}, m[1])
}
