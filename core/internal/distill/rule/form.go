package rule

import (
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/lazy"
)

// form is how far a sentence, by its own words, reaches beyond its turn.
type form string

const (
	// ordinary is any other sentence.
	ordinary form = ""
	// directive says how to do something, perhaps only this once: "don't run the tests".
	directive form = "directive"
	// change ends or alters a practice: "we no longer squash".
	change form = "change"
	// news says how things now stand, which can end a rule and never makes one: "mocks are allowed".
	news form = "news"
	// general states a preference with no word of how long it holds: "use Decimal, not floats".
	general form = "general"
	// absolute has "always" or "never", and may be about the product: "always show the URL".
	absolute form = "absolute"
	// lasting says that it holds for later sessions too: "from now on, use Decimal".
	lasting form = "lasting"
)

// These parts of patterns, and the patterns of this file, are for text that [normal] has respelt.
const (
	// courtesy is what may come before an instruction.
	courtesy = `^(?:(?:ok(?:ay)?|nope|yes|yeah|oh|hmm|and|also|but|so|btw|please|pls|just|again|note|reminder|important|one more thing|actually)\b[,:!\s-]*|[\w']+(?: [\w']+)?(?:[,!]| [-—]) |no: )*`
	// occasion is a leading clause that says when an instruction applies.
	occasion = `(?:(?:when|whenever|before|after|if you|for|in|every time|each time) [^,]{2,60}, )?`
	// address is what may stand between those and "always".
	address = `(?:please |we (?:should |must )?|you (?:should|must|need to|have to) |(?:make sure|be sure|remember|i want you|i need you) (?:to |you |that you )?)?`
	// onward says "from this time on".
	onward = `(?:from now on(?:wards?)?|from (?:here|today) on(?: out|wards?)?|(?:going|moving) forwards?|henceforth|(?:for|in) (?:all )?future (?:sessions|work|changes|tasks|commits|prs)|in (?:the )?future)`
	// inProject names the whole project.
	inProject = `(?:in|for|on|across) (?:this|our) (?:repo|repository|project|codebase|team)`
	// remark opens a statement that is to be kept in mind.
	remark = `(?:remember(?: that\b|(?: this)?[,:])|as a (?:general )?rule\b|for future reference\b|(?:(?:house|team|standing|new|general|project) )?rule:|our (?:rule|convention|policy) is\b)`
)

var (
	// workVerbs are only ever said of a developer's work.
	workVerbs = stems(`run commit push force-push amend rebase merge squash cherry-pick stash ask edit modify touch hand-edit install pin bump regenerate
		format lint branch mock indent test typecheck hardcode hard-code refactor deploy publish release tag document build rebuild compile`)
	// choiceVerbs choose a tool or a style. With a bare object, as in "use tabs", that is a way of working.
	choiceVerbs = stems(`use prefer write name import declare define annotate spell store`)
	// openVerbs are about the work if they come with one of workThings.
	openVerbs = stems(`add put keep make open create update include check delete remove skip leave change start do place store sign mention follow
		target base pull work read review verify disable bypass ignore call wrap prefix give get sort split link reference introduce upgrade
		go force reply answer respond explain tell confirm wait pass set end mark assign file log handle throw catch swallow`)
	workThings = stems(`commit pr branch main master develop trunk git push merge rebase test fixture mock snapshot lint linter formatter ci changelog
		changeset migration schema dependency lockfile package crate module import export comment docstring doc readme documentation function
		helper variable constant class type interface code worktree hook secret credential production prod todo semicolon emoji plan issue
		ticket sudo makefile script release version --no-verify --force exception error asking`)
	// productThings belong to what the product shows, or to those who use it.
	productThings = stems(`user user's customer visitor button page screen modal dialog banner sidebar panel menu dropdown tooltip toast icon
		view window header footer badge spinner click ui dashboard popup cursor`)
	// anyWork is what a remark about one turn forbids, as in "don't make changes".
	anyWork = stems(`file change edit code test command thing tool question comment`)
)

var (
	saysItLasts = observe.MustCompile(courtesy + `(?:` + onward + `\b|` + remark + `|next time(?:,| you\b)|(?:whenever|every time|each time|any ?time) you [^,]+, |` +
		`remember to .*\b(?:before|after|when|whenever) (?:you |every |each |\w+ing\b))|\b(?:` + onward + `|ever again)$|` +
		`\b(?:always|never|we (?:only )?(?:use|don't|write|keep|prefer))\b.*\b` + inProject + `\b|\b` + inProject + `\b.*\b(?:always|never|we (?:only )?(?:use|don't|write|keep|prefer))\b`)
	// laterClause finds a lasting statement after a request, as in "fix it, and from now on run the linter".
	laterClause = lazy.MustCompile(`(?i)(?:[,;] | [-—] | and | but )(` + onward + `,? \S+ \S.*)`)
	// noteDown matches a request to write the rule down, which is no part of the rule.
	noteDown = lazy.MustCompile(`(?i)^.*\b(?:add (?:this |that |it )?to|update|put (?:this |that |it )?in) (?:the |your )?(?:\w+\.md|memory)\b\W*(?:but |and |so |to say |to )?(?:that )?`)
	// noteDownAfter is the same request at the end of a sentence.
	noteDownAfter = lazy.MustCompile(`(?i)[\s(,;-]+(?:and |please )*(?:add|put|save|note|write) (?:this|that|it) (?:to|in) (?:the |your )?(?:\w+\.md|memory)\W*$`)
	obliges       = observe.MustCompile(`\b(?:should|must|never|always)\b`)
	// orders has the groups: the verb after "always" or "never", and the rest.
	orders = observe.MustCompile(courtesy + occasion + address + `(?:always|never(?:,? ever)?|don't ever|i never want you to) (?:try (?:to )?|forget to )?([a-z][\w-]*)(.*)`)
	// requires has the group: what must always or never be so.
	requires = observe.MustCompile(courtesy + `((?:\S+ ){1,4})(?:should|must) (?:always |never |not .*\bever\b)`)
	// bans has the groups: the verb of a plain "don't", and the rest.
	bans   = observe.MustCompile(courtesy + `(?:we )?don't ([a-z][\w-]*) (.*)`)
	reason = lazy.MustCompile(` (?:because|since|so that|so we|otherwise)\b|(?:[,;:]| [-—]) (?:it|they|that|so|as|there)\b| \(`)

	prefers = observe.MustCompile(courtesy + `(?:(?:use|prefer) .*(?:\binstead of\b|\brather than\b|, (?:not?|never) )|(?:i )?prefer .* (?:over|to) |(?:we|i) (?:only |always )?(?:use|prefer|don't use) \S+|` +
		`no [^,]+, (?:we )?use |(?:ask|check with) me before \w+ing |don't \w+ .*\bwithout (?:asking|my|permission)\b)|\bonly(?: please)?, no \w`)
	changes = observe.MustCompile(courtesy + `(?:(?:we|you|i|let's) )?(?:no longer |(?:don't|no need|not) .*\banymore\b|stop \w+ing |` + moved + `|use .*\b(?:instead|now)$)|` +
		`\b(?:it's|is) (?:fine|ok|okay) (?:to|now)\b|\b(?:are|is) (?:now )?(?:fine|ok|okay|allowed)(?: now| again)$|\byou (?:can|may) .*\b(?:now|again)\b|^actually\b|\b(?:we(?:'ve| have)? (?:replaced|swapped)|(?:has been|was|is) replaced (?:with|by))\b`)
	directs = observe.MustCompile(courtesy + `(?:(?:we|you) (?:should |must )?)?(?:always|never|don't|avoid|prefer|stop|keep|only|use|make sure|be sure|no (?:\w+ )?\w+s|ask)\b|` +
		`\b(?:instead of|rather than|before (?:you )?(?:commit|push|open|finish)\w*)\b|, (?:not?|never|don't)\b`)
)

// IsLasting reports whether a sentence says on its face that it holds for later sessions too.
func IsLasting(sentence string) bool {
	sentence = ownClause(sentence)
	return formOf(sentence) == lasting && !IsPassing(sentence) && !isUnclear(sentence)
}

// ownClause returns the part of a sentence that could be a rule, without a request that comes before it.
func ownClause(sentence string) string {
	if m := laterClause.FindStringSubmatch(sentence); m != nil && len(Content(sentence[:len(sentence)-len(m[0])])) > 1 && !namesEnd(normal(sentence)) && !isPressed(normal(sentence)) {
		return m[1]
	}
	return sentence
}

func formOf(sentence string) form {
	text := normal(sentence)
	order, requirement := firstMatch(orders, text), firstMatch(requires, text)
	switch {
	case saysItLasts.MatchString(text), obliges.MatchString(text) && noteDown.MatchString(text),
		order != nil && isAboutWork(stem(order[1]), order[2]),
		requirement != nil && namesWork(requirement[1]) && termsOf(text).shared(productThings) == 0,
		bansAKind(text) && reason.MatchString(text):
		return lasting
	case order != nil && order[1] != "mind", requirement != nil:
		return absolute
	case prefers.MatchString(text), bansAKind(text):
		return general
	case changes.MatchString(text), retracts.MatchString(text):
		return change
	case directs.MatchString(text):
		return directive
	case mayRevise(text):
		return news
	}
	return ordinary
}

func firstMatch(p observe.Pattern, text string) []string {
	if all := p.FindAll(text); len(all) > 0 {
		return all[0]
	}
	return nil
}

// isAboutWork tells an order about how to work from a request for a feature, by its verb and the words after that.
func isAboutWork(verb, rest string) bool {
	rest = reason.Split(rest, 2)[0]
	words := termsOf(rest)
	switch product := words.shared(productThings); {
	case strings.Contains(rest, " the user "):
		return false
	case workVerbs[verb]:
		return product <= words.shared(workThings)
	case product > 0:
		return false
	case choiceVerbs[verb] && (!strings.HasPrefix(rest, " the ") || contrasts.MatchString(rest)):
		return true
	}
	return (choiceVerbs[verb] || openVerbs[verb]) && namesWork(rest)
}

// sourceFile matches the name of a file or a folder.
var sourceFile = lazy.MustCompile(`\w\.[a-z]{1,5}\b|\w/|(?:^| )\.\w`)

func namesWork(text string) bool {
	words := termsOf(text)
	return words.shared(workThings)+words.shared(languages) > 0 || sourceFile.MatchString(text) || strings.HasPrefix(text, " me ")
}

// bansAKind reports whether a "don't" forbids a kind of work, as in "don't amend commits", and not one piece of it.
func bansAKind(text string) bool {
	m := firstMatch(bans, text)
	if m == nil || !workVerbs[stem(m[1])] {
		return false
	}
	rest := reason.Split(m[2], 2)[0]
	object := strings.Fields(rest)
	if len(object) == 0 {
		return false
	}
	if strings.Contains(rest, "by hand") || strings.Contains(rest, "generated") || strings.Contains(rest, "directly") {
		return true
	}
	return !stopWords[object[0]] && len(object) <= 2 && strings.HasSuffix(rest, "s") && !termsOf(rest).within(anyWork)
}
