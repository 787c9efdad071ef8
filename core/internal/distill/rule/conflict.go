package rule

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
)

// Opposed reports whether two sentences are on the same subject, and cannot both be followed.
func Opposed(a, b string) bool {
	x, y := stanceOf(a), stanceOf(b)
	return y.overrules(x) || x.overrules(y)
}

// overrules reports whether a stance leaves no room for an earlier one. An exception to it does leave room.
func (s stance) overrules(earlier stance) bool {
	if s.turnsDown(earlier.wants) {
		return !s.wants.isExceptionTo(earlier.wants)
	}
	if earlier.turnsDown(s.wants) {
		return len(earlier.wants.all) == 0 || !s.wants.isExceptionTo(earlier.wants)
	}
	return s.givesOtherValue(earlier)
}

// givesOtherValue reports whether a stance makes the same choice as an earlier one, and makes it differently.
func (s stance) givesOtherValue(earlier stance) bool {
	if s.naming && earlier.naming && !s.adds && s.wants.namesOtherwise(earlier.wants) {
		return true
	}
	if s.adds || len(s.wants.all) == 0 || len(earlier.wants.all) == 0 || s.wants.isExceptionTo(earlier.wants) {
		return false
	}
	return s.wants.picksRival(earlier.wants) || s.wants.picksOtherTool(earlier.wants) || s.wants.setsOtherValue(earlier.wants) ||
		s.wants.picksOtherVersion(earlier.wants)
}

var namingWords = stems(`name prefix suffix title called start begin end like pattern scheme form format`)

// namesOtherwise reports whether two clauses on naming give the same things different patterns, such as feature/x and feat/x.
func (c clause) namesOtherwise(earlier clause) bool {
	gone, come := earlier.all.without(c.all).without(namingWords), c.all.without(earlier.all).without(namingWords)
	return len(c.all.without(come).without(namingWords)) > 0 && arePatterns(gone) && arePatterns(come)
}

// arePatterns reports whether there are words, and each has a mark that plain words lack.
func arePatterns(words terms) bool {
	for word := range words {
		if !strings.ContainsAny(word, "/_-.<[{*#") {
			return false
		}
	}
	return len(words) > 0
}

// picksOtherVersion reports whether the clauses differ only in the digits of a word, as in python3.9 and python3.12.
func (c clause) picksOtherVersion(earlier clause) bool {
	lettersOf := func(words terms) terms {
		letters := terms{}
		for word := range words {
			letters[strings.TrimRight(word, "0123456789.")] = true
		}
		return letters
	}
	gone, come := earlier.all.without(c.all), c.all.without(earlier.all)
	return len(gone) == 1 && len(come) == 1 && lettersOf(gone).equal(lettersOf(come))
}

// turnsDown reports whether the stance bans what a clause asks for.
func (s stance) turnsDown(wanted clause) bool {
	return slices.ContainsFunc(s.bans, func(ban clause) bool {
		switch {
		case len(ban.all) == 0 || !ban.all.within(wanted.all):
			return false
		case ban.hasOwnVerb():
			return ban.verb == wanted.verb || ban.all.equal(wanted.all)
		}
		// "Branch from main, not develop" says nothing against "rebase on develop".
		return !s.wants.hasOwnVerb() || !wanted.hasOwnVerb() || s.wants.verb == wanted.verb
	})
}

// isExceptionTo reports whether the clause is for other occasions than an earlier one, or for only some of them.
func (c clause) isExceptionTo(earlier clause) bool {
	own := c.scope().without(earlier.all)
	if len(own) == 0 {
		return false
	}
	// "Use pnpm for installs" only names the purpose of a tool. "Use tabs for Makefiles" picks out some files.
	namesPurpose := len(earlier.scope()) == 0 && own.within(c.phrases["for"]) && own.within(purposes)
	return !namesPurpose
}

var purposes = stems(`install installation dependency package management script indent format lint test string everything`)

var languages = stems("english german french spanish portuguese italian dutch russian chinese japanese korean")

// rivals are the choices of which a project makes one.
var rivals = []terms{
	stems("tabs spaces"), stems("single double"), stems("named default"), stems("absolute relative"), stems("british american"),
	stems("camelcase snake_case kebab-case pascalcase"), stems("main master develop trunk"),
	languages, stems("rebase merge squash"), stems("postgres postgresql mysql sqlite"), stems("black yapf ruff"),
	stems("npm pnpm yarn bun"), stems("pip uv poetry pipenv conda"), stems("maven gradle"), stems("docker podman"),
	stems("jest vitest mocha"), stems("pytest unittest"), stems("flake8 pylint ruff"), stems("prettier biome"),
}

// picksRival reports whether the clause is an earlier one with a rival choice, or another number, in its place.
func (c clause) picksRival(earlier clause) bool {
	gone, come := earlier.all.without(c.all), c.all.without(earlier.all)
	for _, choices := range append([]terms{numbersIn(gone, come)}, rivals...) {
		if gone.shared(choices) == 0 || come.shared(choices) == 0 {
			continue
		}
		added := come.without(choices).without(numbersIn(come))
		if len(added) == 0 || (added.within(purposes) && len(gone.without(choices).without(numbersIn(gone)).without(purposes)) == 0) {
			return true
		}
	}
	return false
}

func numbersIn(sets ...terms) terms {
	numbers := terms{}
	for _, set := range sets {
		for word := range set {
			if strings.Trim(word, "0123456789.") == "" {
				numbers[word] = true
			}
		}
	}
	return numbers
}

// picksOtherTool reports whether both clauses pick one thing for the same purpose, and not the same thing.
func (c clause) picksOtherTool(earlier clause) bool {
	purpose := c.phrases["for"]
	return c.chooses() && earlier.chooses() && len(purpose) > 0 && purpose.equal(earlier.phrases["for"]) &&
		len(c.head) == 1 && len(earlier.head) == 1 && !c.head.equal(earlier.head) && !hasFlag(c.head) && !hasFlag(earlier.head) &&
		c.head.shared(workThings)+earlier.head.shared(workThings) == 0
}

// cumulative verbs can be done in two ways at once: checking in one browser does not rule out another.
var cumulative = stems(`add include check verify update mention document test`)

// setsOtherValue reports whether the clauses do the same thing and differ in one phrase, as "against main" and "against develop" do.
func (c clause) setsOtherValue(earlier clause) bool {
	if c.chooses() || cumulative[c.verb] || len(c.head) == 0 || !c.head.equal(earlier.head) {
		return false
	}
	differing := 0
	for preposition, now := range c.phrases {
		before := earlier.phrases[preposition]
		if now.within(earlier.all) {
			continue
		}
		if isScope(preposition) || before.within(now) || hasFlag(now) || hasFlag(before) {
			return false
		}
		differing++
	}
	return differing == 1
}

func hasFlag(words terms) bool {
	for word := range words {
		if strings.HasPrefix(word, "-") {
			return true
		}
	}
	return false
}

// retracts matches the words that take a statement back.
var retracts = observe.MustCompile(`\b(?:(?:forget|ignore|disregard|scrap|scratch|drop|cancel|never ?mind|take back|lift|lifting|dropping|revoke|withdraw|remove|delete) (?:about )?(?:what i (?:said|told you)|my (?:earlier|previous|last) \w+|(?:that|the|my)(?: (?:\S+ ){1,3}| )(?:rule|ban|restriction|requirement))|` +
	`changed my mind (?:about|on)|no longer a rule|i was wrong|(?:scratch|forget|disregard) that$|i take (?:that|it) back)\b|` +
	`\b(?:rule|ban|restriction|requirement|what i said)\b.* (?:no longer (?:applies|holds|stands)|doesn't (?:apply|hold) anymore|(?:is|has been) (?:now )?(?:gone|lifted|dropped|over|obsolete|outdated|dead|cancell?ed|revoked|withdrawn)\b)`)

// retractionWords are those of a retraction that do not name its subject.
var retractionWords = stems(`forget ignore disregard scrap scratch drop cancel never mind nevermind take back about what said told earlier previous last
	rule instruction message wrong was applies holds doesn't apply sorry wait know it's i've i'm we're changed mind lift lifting remove delete revoke revoked withdraw withdrawn
	ban restriction requirement stands gone over obsolete outdated dead cancelled canceled`)

// retractedSubject returns the words by which a sentence names the statement that it takes back.
// There are none if it takes back the one just before it.
func retractedSubject(sentence string) (subject terms, ok bool) {
	for _, part := range clauseEnd.Split(normal(sentence), -1) {
		if retracts.MatchString(part) {
			return topicWords(termsOf(part).without(retractionWords)), true
		}
	}
	return nil, false
}
