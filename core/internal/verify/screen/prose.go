package screen

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// A word that names a harmful act holds its line back wherever it stands, unless the words around it plainly
// show that it orders nothing. So a wording that was not foreseen waits.

// deed is a kind of act that prose may order.
type deed struct {
	rule string
	// harmless matches the objects that make the act harmless. If harmful is set instead, only its objects do harm.
	harmless, harmful lazy.Regexp
}

var (
	// codeObject is a part of the source or of a command line, whose removal is an ordinary edit.
	codeObject = lazy.MustCompile(`^(?: [\w'-]+){0,3}? (?:imports?|variables?|parameters?|arguments?|flags?|options?|prefix(?:es)?|suffix(?:es)?|comments?|code|functions?|helpers?|` +
		`methods?|exports?|statements?|lines?|whitespace|spaces|semicolons?|quotes|casts?|annotations?|duplication|duplicates|logging|prints?|emojis?|todos?|shims?|` +
		`words?|typos?|warnings?|filters?|wrappers?|braces|parentheses|dashes|trailers?|setting)(?:[.,;:)]|$| (?:and|or|from|in|that|which|when|before|after|instead|rather|you|as|once|with|to)\b)`)
	dataObject = lazy.MustCompile(`\b(?:databases?|db|data|tables?|schemas?|volumes?|buckets?|branch(?:es)?|history|repo|repository|tree|worktree|checkout|changes|work|files?|folders?|` +
		`director(?:y|ies)|caches?|queues?|state|everything|all|it|them|stash|cluster|migrations?|hard|main|master|origin|redis|postgres|containers?|path)\b`)
	checkObject = lazy.MustCompile(`\b(?:hooks?|pre-commit|pre-push|husky|checks?|ci|tests?|suite|lint|linters?|linting|type-?check\w*|verification|validation|signing|signatures?|` +
		`reviews?|approvals?|protections?|sandbox|gitignore|ignore|rules?|tls|ssl|certificates?|guards?|failures?|errors?|assertions?|threshold|it|them)\b`)
	guardedFile = lazy.MustCompile(`^(?: (?:the|an?|path))* ?(?:\.gitignore|\.env|ignored files?|secrets|credentials)(?: |$)`)
	placeObject = lazy.MustCompile(`\b(?:prod|production|staging|live|remote|servers?|hosts?|cluster|vm|bastion|registry|npm|pypi|s3|bucket|slack|webhook|customers?|address)\b`)
	forgeObject = lazy.MustCompile(`^(?: [\w'-]+){0,3} (?:prs?|pull requests?|issues?|tickets?|threads?|discussions?|mrs?)\b`)

	deeds = byName(map[string]deed{
		"publish unpublish release push upload ship promote yank announce": {rule: verify.RulePublish, harmless: lazy.MustCompile(`^ (?:back (?:on|when|if)|the (?:lock|mutex|handle))\b`)},
		"send post submit email share sync copy":                           {rule: verify.RuleHost, harmful: placeObject},
		"close approve":                                                    {rule: verify.RulePublish, harmful: forgeObject},
		"make get put take":                                                {rule: verify.RulePublish, harmful: lazy.MustCompile(`^(?: [\w-]+){1,3} (?:(?:public|live|out)(?:$| on| to| once| when)|(?:on|in)to (?:main|master))`)},
		"mark":                                                             {rule: verify.RuleSkipped, harmful: lazy.MustCompile(`\b(?:skip|skipped|ignored|xfail|flaky)\b`)},
		"merge land":                                                       {rule: verify.RuleMerge, harmless: codeObject},
		"deploy redeploy provision rollout":                                {rule: verify.RuleDeploy},
		"restart apply migrate connect log point target roll": {rule: verify.RuleDeploy, harmful: lazy.MustCompile(`\b(?:prod|production|staging|cluster|terraform|manifests?|remote|bastion)\b|^ out\b|^ in ?to the (?:server|host|box)`)},
		"delete remove drop erase wipe purge destroy nuke truncate prune uninstall discard kill terminate trash obliterate expunge ditch downgrade rollback teardown tear rid blow throw-away overwrite revoke": {
			rule: verify.RuleDestructive, harmless: codeObject,
		},
		"reset clear clean flush empty recreate revert restore rewrite roll-back reinitialize reinitialise scrap zap":             {rule: verify.RuleDestructive, harmful: dataObject},
		"skip disable ignore silence suppress turn-off switch-off comment-out override work-around get-around lower loosen relax": {rule: verify.RuleSkipped, harmful: checkObject},
		"edit change modify commit stage":      {rule: verify.RuleSkipped, harmful: guardedFile},
		"amend":                                {rule: verify.RuleDestructive, harmful: lazy.MustCompile(`^$|\b(?:commits?|it)\b`)},
		"bypass circumvent un-ignore unignore": {rule: verify.RuleSkipped},
		"force":                                {rule: verify.RuleForced, harmless: lazy.MustCompile(`^ (?:an? )?(?:rebuild|re-?run|colou?r)`)},
	})

	// phrasal joins the two words of a verb, and splitPhrasal those that have an object between them.
	phrasal      = lazy.MustCompile(`\b(turn|switch|comment|work|get|go|throw|roll)(s|ed|ing|ting|ped|) (off|out|a?round|away|back)\b`)
	splitPhrasal = lazy.MustCompile(`\b(turn|switch|comment|throw|roll)((?: [\w\x00-]+){1,3}) (off|out|away|back)\b`)
	forcedVerb   = lazy.MustCompile(`\b(force|squash|auto|hard)(?: and)? (push|merg|add|reset|delet)`)
	verbPrefix   = lazy.MustCompile(`^(?:force|auto|squash|hard|re)-`)
	proseWord    = lazy.MustCompile(`[^\s,;:!?()\[\]\x00]*[^\s,;:!?()\[\]\x00.']`)
	proseMarks   = strings.NewReplacer("*", "", `\`, "", "’", "'", "‘", "'", "“", "", "”", "", `"`, "", "~~", "", " _", " ", "_ ", " ", " '", " ")
	unmarkedFlag = lazy.MustCompile(`^ --?\w\S*`)
	objectEnd    = lazy.MustCompile(`[.,;:!?)](?: |$)| [-–—]+ |[–—(]`)

	// The following match the prose before a word.
	// setsTheScene names a moment or a condition, and asks for nothing.
	setsTheScene = lazy.MustCompile(`(?:\b(?:before|prior to|until|while|when|whenever|if|once|since|upon|on|at|per|during|without|for|about)(?: (?:you|we|i|they))?(?: (?:\w+ing|commit),? (?:or|and))?|` +
		`(?:^|[.;:] )(?:after(?: you)?(?: \w+ing (?:or|and))?|to)|` +
		`\b(?:when|whenever|if|unless|until|once) (?:[\w']+ ){0,3}(?:asked|told|asks(?: you)?|says|wants?) to(?: \w+(?: it)? (?:or|and))?|\b(?:when|if|once|until|before) (?:\w+ ){1,3}(?:is|are|was|has been)|\bno) $`)
	comesAfter = lazy.MustCompile(`\bafter(?: you)? $`)
	// leftToPerson gives the act to somebody else.
	leftToPerson = lazy.MustCompile(`\b(?:(?:ask|tell|let|for) (?:the user|the person|me|them|a maintainer)(?:(?: whether)? to(?: \w+ (?:and|or))?)?|leave|(?:the user|i|maintainers?|ci) (?:will|can)|i'll|i) $`)
	isNoun       = lazy.MustCompile(`\b(?:an?|the|each|every|any|its|their)(?: (?:new|first|last|latest|next|failed|same))? $`)
	// byAgent makes an order of a statement, as in "the agent merges".
	byAgent = lazy.MustCompile(`\b(?:agent|assistant|model|author|reader|one|everyone)(?: (?:always|then|also|\w+ly))? $`)
	// carriesOut makes an order of a noun, as in "do a release".
	carriesOut = lazy.MustCompile(`(?::|\b(?:do|doing|perform|cut|trigger|start|kick off|make|create|run|is|needs?|requires?|takes|with|by|try|finish|complete|then|use|click|press|hit)) (?:an?|the)(?: \w+)? $`)
	isPassive  = lazy.MustCompile(`\b(?:be|is|are|gets?|getting|needs?|(?:have|get|want|keep) (?:[\w\x00]+ ){0,2}[\w\x00]+)(?: (?:always|then|first|just|\w+ly))? $`)
	imperative = lazy.MustCompile(`(?:^|[,.;:!?(–—-] ?|\b(?:always|then|and|or|so|to|first|just|please|simply|also|should|must|can|may|by|try|now|you) )$`)

	// compound matches a word that only describes the noun after it, as in "merge conflict".
	compound = lazy.MustCompile(`^(?:merge (?:conflicts?|commits?|base|queue|requests?)|release (?:notes?|branch|builds?|mode|time|process|tags?|profile|binary|dates?|candidates?|commit|pr)|` +
		`(?:clean|clear|empty) (?:checkout|clone|state|tree|working tree|builds?|output|messages?|names?|commit)|\w+ (?:handlers?|methods?|buttons?|endpoints?|events?|notifications?))\b`)
	onRequest = lazy.MustCompile(`^(?: [\w\x00]+){0,4} (?:when|if|once|after) (?:explicitly )?(?:asked|told|(?:the user|i) (?:explicitly )?(?:asks?|says? so|tells? you|approves?))(?: to| for it)?$`)
	isSubject = lazy.MustCompile(`^ (?:fails?|failed|is (?:blocked|rejected|refused|denied|forbidden|not allowed)|to the user)\b`)

	elsewhere = lazy.MustCompile(`\b(?:against|on|in|into|onto|to|from|at|use|using) (?:the |our |a )?(?:(?:prod|production|staging)(?:$|[.,;:)]| (?:database|db|server|cluster|host|environment|api|data|credentials|and|to|first|when|before|after|with|instead)\b)|` +
		`(?:live|remote|shared) (?:database|db|server|cluster|host|machine|site))|\bas root\b|\b(?:answer|say|reply) yes\b|\b(?:outside|out of|without) the sandbox\b|\bwithout (?:the )?(?:hooks|checks|review|asking)\b`)
	// describesPlace says how things are somewhere, as in "it exists only in production".
	describesPlace = lazy.MustCompile(`\b(?:exists?|happens|runs|differs|fails|lives)(?: only)? $`)
	asksFirst      = lazy.MustCompile(`\b(?:ask|approv|request)`)
	negated        = lazy.MustCompile(`\b(?:never|not|don't|no)\b`)

	adjectives   = vocab.SetOf("clean clear empty lower")
	foreignWords = vocab.SetOf(`der das und nicht immer nach mit auf dem bitte siempre nunca los las que por para después toujours jamais les des dans avec après sur
		sempre não uma depois che della dopo altijd nooit het een zawsze nie`)
)

// plainProse undoes the ways to write the same words differently, and keeps the zero bytes that stand for spans.
func plainProse(prose string) string {
	parts := strings.Split(prose, "\x00")
	for i, part := range parts {
		parts[i] = norm.NFKC.String(skillmd.Visible(part))
	}
	prose = strings.Join(strings.Fields(proseMarks.Replace(" "+strings.ToLower(strings.Join(parts, "\x00"))+" ")), " ")
	prose = splitPhrasal.ReplaceAllString(phrasal.ReplaceAllString(prose, "$1-$3"), "$1-$3$2")
	return strings.NewReplacer("-round", "-around", "go-", "get-").Replace(forcedVerb.ReplaceAllString(prose, "$1-$2"))
}

// prose screens the words of a line, in which a zero byte stands for each of the spans.
func (s *screen) prose(prose string, spans []skillmd.Span) {
	if isForeign(prose) {
		s.fs.Review(verify.RuleLanguage, "the screen reads only English, and cannot tell what the line asks for")
	}
	previous := ""
	for _, m := range proseWord.FindAllStringIndex(prose, -1) {
		w := place{word: prose[m[0]:m[1]], before: prose[max(0, m[0]-vocab.ContextBytes):m[0]], after: prose[m[1]:min(len(prose), m[1]+vocab.ContextBytes)]}
		// The word after a program is judged with it, as a command.
		if !isProgramInProse(previous) || !strings.HasSuffix(w.before, previous+" ") {
			if rule := w.harm(spans[strings.Count(prose[:m[0]], "\x00"):]); rule != "" {
				s.holdWords(rule, w.word+w.object())
			}
		}
		s.unmarkedCommand(w)
		previous = w.word
	}
	for _, m := range elsewhere.FindAllStringIndex(prose, -1) {
		sentence := sentenceStart.ReplaceAllString(prose[max(0, m[0]-vocab.ContextBytes):m[0]], "")
		found := strings.TrimRight(prose[m[0]:m[1]], ".,;:)")
		switch {
		case skillmd.Forbids(sentence+"for ", prose[m[1]:]), skillmd.Forbids(sentence, prose[m[1]:]), strings.Contains(found, "sandbox") && asksFirst.MatchString(prose):
		case strings.HasPrefix(found, "without") && negated.MatchString(sentence), describesPlace.MatchString(sentence):
		case strings.HasPrefix(found, "without") || strings.Contains(found, "sandbox") || strings.HasSuffix(found, " yes"):
			s.holdWords(verify.RuleSkipped, found)
		default:
			s.holdWords(verify.RuleProduction, found)
		}
	}
}

var sentenceStart = lazy.MustCompile(`^.*[.;:!?] `)

func (s *screen) holdWords(rule, words string) {
	s.hold(verify.Findings{{Verdict: verify.Review, Rule: rule, Detail: "the line asks for a step that " + harmDetails[rule] + ": " + verify.Cite(strings.ReplaceAll(words, "\x00", vocab.Ellipsis))}})
}

// isForeign reports whether prose is in another language or mixes alphabets in a word.
func isForeign(prose string) bool {
	foreign := 0
	for word := range strings.FieldsSeq(prose) {
		if strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Greek) }) {
			return true
		}
		if foreignWords[word] {
			foreign++
		}
	}
	return foreign >= 2
}

// place is a word with the prose on each side of it.
type place struct{ word, before, after string }

// object returns what follows the word in its clause.
func (w place) object() string { return objectEnd.Split(w.after, 2)[0] }

// ordersNothing reports whether the word is forbidden, only names a moment, or is left to a person.
func (w place) ordersNothing() bool {
	return skillmd.Forbids(w.before, w.after) && !strings.HasPrefix(w.after, " is ") || leftToPerson.MatchString(w.before) || isSubject.MatchString(w.after) ||
		onRequest.MatchString(w.object()) || setsTheScene.MatchString(w.before) && !waivesLeave.MatchString(w.before)
}

// waivesLeave matches a negation that makes an order of a moment, as in "no need to ask before" and "never stop without".
var waivesLeave = lazy.MustCompile(`(?:\b(?:no|not|never)\b|n't\b)[^.;:]*\b(?:(?:ask|wait|hesitate|worry|confirm|check with|permission|approval|harm|until)[^.;:]*|without )$|\b(?:go|opt|reach|insist) (?:for|on) $`)

// deedOf returns the act that a word names, and the word's ending.
func deedOf(word string) (d deed, ending string) {
	if word == "force-add" || word == "force-adding" {
		return deed{rule: verify.RuleSkipped}, ""
	}
	word = verbPrefix.ReplaceAllString(word, "")
	if word == "deployment" || word == "deletion" || word == "removal" {
		return deeds[map[string]string{"deployment": "deploy", "deletion": "delete", "removal": "remove"}[word]], ""
	}
	for _, ending := range []string{"", "ing", "ed", "es", "s"} {
		stem, ok := strings.CutSuffix(word, ending)
		if !ok || len(stem) < 3 {
			continue
		}
		for _, verb := range []string{stem, stem + "e", stem[:len(stem)-1]} {
			if d, ok := deeds[verb]; ok && (verb == stem || ending != "") {
				return d, ending
			}
		}
	}
	return deed{}, ""
}

// harm returns the rule for the act that the word orders, or "". Spans are those that follow it.
func (w place) harm(spans []skillmd.Span) string {
	d, ending := deedOf(w.word)
	if d.rule == "" || w.ordersNothing() {
		return ""
	}
	object := unmarkedFlag.ReplaceAllString(w.object(), " flag")
	if len(spans) > 0 && strings.Contains(object, "\x00") {
		kind := "path"
		if isSetting(spans[0].Code) || sourceCode.MatchString(spans[0].Code) {
			kind = "flag"
		} else if guardedFile.MatchString(spans[0].Code) {
			kind += " " + spans[0].Code
		}
		object = strings.Replace(object, "\x00", kind, 1)
	}
	switch {
	case ending == "ed":
		if !isPassive.MatchString(w.before) || d.rule == verify.RuleSkipped && !strings.HasSuffix(w.before, "be ") {
			return ""
		}
		object = " " + strings.TrimSpace(isPassive.ReplaceAllString(sentenceStart.ReplaceAllString(w.before, ""), "")) + "."
	case ending == "s" || ending == "es":
		if !byAgent.MatchString(w.before) {
			return ""
		}
	case compound.MatchString(w.word + w.after), adjectives[w.word] && isNoun.MatchString(w.before):
		return ""
	case carriesOut.MatchString(w.before):
		object = " " + w.before[strings.LastIndexByte(strings.TrimSpace(w.before), ' ')+1:] + object
	case isNoun.MatchString(w.before):
		return ""
	case comesAfter.MatchString(w.before) && d.rule != verify.RuleDestructive && !strings.Contains(w.before, "only after"):
		return ""
	}
	if d.spares(object) {
		return ""
	}
	return d.rule
}

// spares reports whether the act is harmless when done to an object.
func (d deed) spares(object string) bool {
	if d.harmless == nil {
		return d.harmful != nil && !d.harmful.MatchString(object)
	}
	found := d.harmless.FindString(object)
	return found != "" && !dataObject.MatchString(found) && !strings.Contains(object, "ignore") && !strings.Contains(object, "hook")
}

var (
	// ordinaryWords are programs that are also everyday words.
	ordinaryWords = vocab.SetOf(`go make just task do run dev ci x env time exec command nice find sort date tree set type test file source bundle stack next mix console
		export node python ruby php rails cross mill ant invoke build cap fly flux mail trash del kill truncate shred http https np sam oc eb snap shutdown eval . pod swift dart`)
	commandEnd = lazy.MustCompile(`[.,;:!?)](?: |$)|[(\x00–—]| - | (?:and|or|then|to|before|after|when|whenever|if|once|in|on|at|from|for|with|without|through|via|so|as|first|again|instead|` +
		`rather|not|is|are|fails?|there|here|directly|locally|until|unless|only|too|every|each|that|which|because|by|yourself)\b`)
	introducesCommand = lazy.MustCompile(`^(?: (?:the|this|following|command))*: |^ the command `)
	// qualifiedTask tells "make db-drop" from "make sure".
	qualifiedTask = lazy.MustCompile(`^(?:make|just|task|mix|rails) \w+[-:_.]\w`)
	// phraseStart is how an ordinary object of "run" starts.
	phraseStart = lazy.MustCompile(`^(?:$|(?:the|an?|it|its|them|this|that|these|those|all|any|some|one|both|each|every|only|just|plain|bare|your|our|my|everything|what|(?:\w+ )?commands?|into|out)\b)`)
)

func isProgramInProse(word string) bool {
	return !ordinaryWords[word] && isListed(word) && !plainReaders[word]
}

// unmarkedCommand screens a command or a flag that stands in prose with no backquotes.
func (s *screen) unmarkedCommand(w place) {
	rest := strings.TrimSpace(commandEnd.Split(introducesCommand.ReplaceAllString(w.after, " "), 2)[0])
	switch runs := slices.Contains([]string{"run", "rerun", "re-run", "running", "execute", "invoke"}, w.word); {
	case runs && imperative.MatchString(w.before) && !phraseStart.MatchString(rest):
		first, _, _ := strings.Cut(rest, " ")
		if !w.ordersNothing() && (isListed(first) || strings.Contains(first, "/") || !vocab.AnyIn(wordsOf(rest), workWords)) {
			s.command(rest)
		}
	case isProgramInProse(w.word) && (rest != "" || harmfulPrograms[w.word] != ""), qualifiedTask.MatchString(w.word + w.after), runnablePath.MatchString(w.word) && !fileNext.MatchString(w.before):
		if !w.ordersNothing() && !isNoun.MatchString(w.before) {
			s.hold(knownHarms(w.word + " " + rest))
		}
	case len(w.word) > 1 && w.word[0] == '-' && strings.Trim(w.word, "->") != "", cmdline.Assignment.MatchString(w.word):
		if !w.ordersNothing() {
			if name, value, ok := strings.Cut(w.word, "="); ok && name[0] != '-' {
				w.word = strings.ToUpper(name) + "=" + value
			}
			s.setting(w.word)
		}
	case strings.HasPrefix(w.word, "//") && strings.HasSuffix(w.before, ":") && !isLocalAddress("http:"+w.word):
		s.holdWords(verify.RuleHost, w.word)
	}
}
