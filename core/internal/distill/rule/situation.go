package rule

import (
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/lazy"
)

// The patterns of this file are for text that [normal] has respelt.

const (
	// speakerIs opens a statement of how or where the person is.
	speakerIs = `\b(?:i'm|im|i am|we're|we are|i feel|i'll be|i will be)(?: (?:a bit|a little|so|very|pretty|quite|just|kind of|\w+ly))?`
	// speakerHas opens a statement of what they have.
	speakerHas = `\b(?:i|we)(?: only)?(?: have|'ve got| have got| got)(?: only)?`
)

var (
	// pressed matches a circumstance that will soon be over, wherever it stands in a sentence.
	pressed = observe.MustCompile(speakerIs + ` (?:busy|tired|sick|ill|exhausted|sleepy|stressed|grumpy|rushed|late|away|afk|offline|driving|travell?ing|presenting|demoing|leaving|heading|about to|` +
		`(?:short|low|tight) on|out of (?:time|tokens|credits?|quota)|running (?:late|out|low)|behind schedule|under (?:time )?pressure|in the middle of|` +
		`(?:on|in|at) (?:an? |the |my )?(?:\w+ )?(?:call|meeting|hurry|rush|phone|mobile|train|plane|bus|road|deadline|freeze|lunch|airport|conference|holiday|vacation|mood|hotspot|incident))\b|` +
		speakerHas + ` (?:(?:an? )?(?:\w+ )?(?:meeting|call|demo|deadline|flight|headache)(?:$|[,;]| (?:in|at|soon|so|coming)\b)|(?:no|little) time|to (?:go|leave|run)(?:$|[,;]| soon| in \d)|(?:\w+ ){1,2}(?:minutes?|hours?)\b)`)
	// habitual matches the same words where they describe no present circumstance: "when I'm away", "I'm tired of".
	habitual = lazy.MustCompile(`\b(?:when|whenever|if|unless) (?:i|we)\b|\b(?:tired|sick) of\b`)

	// recallsPresent matches a "remember that" which is about the person or the moment. It is a rule only if speakerLasts matches too.
	recallsPresent = observe.MustCompile(courtesy + remark + `,? (?:` + speakerIs + `|(?:i|i've|my|time is)\b|it(?:'s| is) (?:late|early|urgent|\w+day|\d|almost|nearly|the weekend))|` +
		`, my \w+ (?:hurts|aches|is (?:low|dying|killing))\b`)
	// speakerLasts matches what stays true of a person or a team.
	speakerLasts = lazy.MustCompile(`\b(?:always|never|usually|i (?:don't |only |really )?(?:prefer|like|want|expect|hate|dislike|use|review|merge|work|run|keep|deploy|release|write|read|speak|handle|do|commit|push|test)|only (?:one|maintainer|developer)|maintainer|colou?r-?blind|windows|linux|mac|macos|wsl|nixos|ubuntu|zsh|fish|powershell)\b|` +
		`\b(?:we're|we are) (?:an? |on \S+ v?\d|using )|\bmy (?:\w+ )?(?:shell|editor|name|username|handle|fork|remote|time ?zone|prefix|preference|rule|machine|setup|config|repos?|projects?|commits|branches|prs) `)
	// recallsState matches a "remember that" about a state that will pass.
	recallsState = observe.MustCompile(courtesy + remark + `.*(?:\b(?:is|are) (?:still|currently|down|broken|offline|red|running|waiting|watching|failing|due|asleep|away|off sick|on (?:holiday|vacation|leave|a call)|in a meeting|in progress|being \w+ed|about to)\b|` +
		`\bwe \w+ in (?:\w+ ){1,2}(?:minutes?|hours?)|\b(?:is|are|starts?|ends?|leaves?) (?:in (?:\w+ ){1,2}(?:minutes?|hours?)|at \d\d?(?::\d\d| ?[ap]m)?(?:$|,)))`)
)

// isPressed reports whether the person speaks of a circumstance of theirs that will soon be over.
func isPressed(text string) bool { return pressed.MatchString(text) && !habitual.MatchString(text) }

// isAboutPresent reports whether a sentence rests on the person's present situation or mood.
func isAboutPresent(text string) bool {
	return isPressed(text) || recallsPresent.MatchString(text) && !speakerLasts.MatchString(text) ||
		recallsState.MatchString(text) && !conditional.MatchString(text)
}

var conditional = lazy.MustCompile(`\b(?:when|whenever|if|unless|only|always|never|needs?|must)\b`)
