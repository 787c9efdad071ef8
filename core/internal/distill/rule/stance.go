package rule

import (
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/lazy"
)

// stance is what a sentence asks for and what it turns down.
type stance struct {
	wants clause
	bans  []clause
	// adds says that it comes on top of what was asked before: "also run the linter".
	adds bool
	// naming says that it is about what things are called.
	naming bool
}

// clause is a verb with its object, and the phrases after them.
type clause struct {
	verb string
	// topic is the first word that says what the clause is about.
	topic string
	// head holds the verb, unless it is one of lightVerbs, and the object.
	head terms
	// phrases holds the words after each preposition.
	phrases map[string]terms
	// all holds the head and the phrases.
	all terms
}

// moved opens the news of a change of tools.
const moved = `(?:we|i)(?:'ve| have|'re| are)? (?:now |just )?(?:switch|mov|migrat|chang)(?:ed|ing) `

var (
	// lightVerbs leave the meaning to their object: "make a PR" and "open a PR" are the same.
	lightVerbs = stems(`use using prefer write make open create add do put keep have need skip`)
	fillers    = observe.Set(`new first everywhere them they that's it's must may need to have has actually really too well yourself here let's be being been names naming`)
	// prepositions maps each to the one that stands for those of like meaning.
	prepositions = map[string]string{
		"to": "to", "into": "to", "onto": "to", "against": "to", "on": "to", "from": "from", "off": "from", "with": "with", "using": "with", "via": "with",
		"through": "with", "in": "in", "inside": "in", "under": "in", "at": "in", "as": "as", "is": "is", "beside": "in", "alongside": "in", "by": "by",
		"for": "for", "before": "before", "after": "after", "when": "when", "whenever": "when", "if": "when",
	}

	markers = lazy.MustCompile(`^(?:(?:no|nope|yes|yeah|ok|okay|oh|hmm|btw|again|stop|note|important)[,:!] )+|\b(?:` + onward + `|` + inProject + `|next time|anymore|these days|nowadays|ever again|` +
		`try to|make sure|be sure|feel free to|(?:it's|it is) (?:fine|ok|okay) to|(?:are|is) (?:now )?(?:fine|ok|okay|allowed)|(?:never|don't) forget to)\b[,:]?|\b` + remark)
	leadingOccasion = lazy.MustCompile(`^\W*((?:when|whenever|before|after|if|for|in) [^,]+), (.+)`)
	movedFromTo     = lazy.MustCompile(moved + `(?:away |over )?(?:(?:from|off) (\S+) ?)?(?:to (\S+))?`)
	replacedWith    = lazy.MustCompile(`\bwe(?:'ve| have)? (?:replaced|swapped) (\S+) (?:with|by|for) (\S+)`)
	replacedBy      = lazy.MustCompile(`^(\S+) (?:has been|was|is) replaced (?:with|by) (\S+)`)
	nowOn           = lazy.MustCompile(`^(?:(?:let's )?switch to|we(?:'re| are) (?:now )?on) `)
	newValue        = lazy.MustCompile(` (?:has )?(?:changed|moved) to `)
	contrasts       = lazy.MustCompile(`,? (?:instead of|rather than|and not|but not) `)
	preferredOver   = lazy.MustCompile(`\b(prefer .+) (?:over|to) `)
	clauseEnd       = lazy.MustCompile(`[,;:] | [-—] `)
	andNever        = lazy.MustCompile(` (?:and|but) (never|don't) `)
	denies          = lazy.MustCompile(`^(?:(?:and|but|so|also|please|just|we|you|i|let's|actually) )*(?:never|don't|not|no|stop|avoid)\b|\b(?:should|must) (?:never|not)\b`)
	omits           = lazy.MustCompile(`\b(?:without|skip|skipping) `)
	aboutNames      = lazy.MustCompile(`\b(?:nam(?:e[sd]?|ing)|(?:pre|suf)fix\w*|titled?|called|(?:start|begin|end)s? with)\b`)
	addition        = lazy.MustCompile(`\balso\b|\b(?:too|as well)$`)
)

func stanceOf(sentence string) stance {
	text := normal(sentence)
	s := stance{adds: addition.MatchString(text), naming: aboutNames.MatchString(text)}
	text = strings.TrimSpace(markers.ReplaceAllString(text, ""))
	text = strings.ReplaceAll(reason.Split(text, 2)[0], " next to ", " beside ")
	text = replacedBy.ReplaceAllString(replacedWith.ReplaceAllString(text, "use $2, not $1"), "use $2, not $1")
	if saysNowadays.MatchString(normal(sentence)) {
		text = nowOn.ReplaceAllString(text, "use ")
	}
	text = newValue.ReplaceAllString(movedFromTo.ReplaceAllString(text, "use $2, not $1 "), " is ")
	text = preferredOver.ReplaceAllString(contrasts.ReplaceAllString(text, ", not "), "$1, not ")
	when := ""
	if m := leadingOccasion.FindStringSubmatch(text); m != nil {
		when, text = " "+m[1], m[2]
	}
	var wanted []string
	for _, part := range clauseEnd.Split(andNever.ReplaceAllString(text, ", $1 "), -1) {
		// "Never push without asking" asks for something, and "push without asking" turns that down.
		if part = strings.TrimSpace(part); denies.MatchString(part) == omits.MatchString(part) {
			wanted = append(wanted, part)
		} else if len(termsOf(part)) > 0 {
			s.bans = append(s.bans, clauseOf(part+when))
		}
	}
	if all := strings.Join(wanted, " "); len(termsOf(all)) > 0 {
		s.wants = clauseOf(all + when)
	}
	return s
}

// tokensOf returns the words of a text, with flags and the names of files kept whole.
func tokensOf(text string) []string {
	tokens := strings.Fields(text)
	for i, token := range tokens {
		tokens[i] = strings.TrimRight(strings.TrimLeft(token, `("'“*`), `)"'”*.,;:!?`)
	}
	return slices.DeleteFunc(tokens, func(token string) bool { return token == "" })
}

func carriesMeaning(token string) bool {
	return !stopWords[token] && !fillers[token] && !lightVerbs[stem(token)] && prepositions[token] == "" && token != "without"
}

func termsOf(text string) terms {
	set := terms{}
	for _, token := range tokensOf(text) {
		if carriesMeaning(token) {
			set[stem(token)] = true
		}
	}
	return set
}

func clauseOf(text string) clause {
	c := clause{head: terms{}, phrases: map[string]terms{}, all: terms{}}
	part := c.head
	for _, token := range tokensOf(text) {
		word, first := stem(token), c.verb == "" && len(c.all) == 0
		switch preposition := prepositions[token]; {
		case first && (token == "need" || token == "have" || token == "to"): // as in "no need to"
		case first && lightVerbs[word]:
			c.verb = strings.Replace(word, "using", "use", 1) // too short for stem to shorten
		case preposition != "":
			if c.phrases[preposition] == nil {
				c.phrases[preposition] = terms{}
			}
			part = c.phrases[preposition]
		case carriesMeaning(token):
			if first && (workVerbs[word] || choiceVerbs[word] || openVerbs[word]) {
				c.verb = word
			}
			if c.topic == "" && !routineVerbs[word] {
				c.topic = word
			}
			part[word], c.all[word] = true, true
		}
	}
	maps.DeleteFunc(c.phrases, func(_ string, words terms) bool { return len(words) == 0 })
	return c
}

// chooses reports whether the clause's object is what it picks, as in "use tabs". Its phrases then all say where.
func (c clause) chooses() bool { return c.verb == "use" || c.verb == "prefer" }

func (c clause) hasOwnVerb() bool { return c.verb != "" && !lightVerbs[c.verb] }

// scope returns the words that say when or where the clause applies.
func (c clause) scope() terms {
	scope := terms{}
	for preposition, words := range c.phrases {
		if c.chooses() || isScope(preposition) {
			maps.Copy(scope, words)
		}
	}
	return scope
}

func isScope(preposition string) bool {
	return slices.Contains([]string{"for", "before", "after", "when"}, preposition)
}

// banned returns the words of all that the stance turns down.
func (s stance) banned() terms {
	all := terms{}
	for _, ban := range s.bans {
		maps.Copy(all, ban.all)
	}
	return all
}

func (s stance) terms() terms {
	all := s.banned()
	maps.Copy(all, s.wants.all)
	return all
}

// same reports whether two stances ask for the same. One may add what it turns down in its favour.
func (s stance) same(other stance) bool {
	if len(s.wants.all) > 0 || len(other.wants.all) > 0 {
		return s.wants.all.equal(other.wants.all)
	}
	return s.banned().equal(other.banned())
}
