package rule

import (
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

var (
	// praise says that work should be good, and not what would make it so.
	praise = stems(`good better best nice nicer great proper properly correct correctly right appropriate appropriately decent sane sensible sensibly reasonable meaningful
		useful helpful careful carefully thoughtful thorough thoroughly smart smarter clever solid robust neat tidy cleaner cleanly clear clearer logical coherent relevant
		quality high-quality professional elegant quick quickly faster efficient efficiently normal normally usual regular real actual bad stupid silly sloppy messy attention`)
	// plainWork are the words that leave a praised thing no clearer.
	plainWork = stems(`message work job way stuff more less practice approach mistake solution try think pay default`)
	// praiseEnding matches the endings of adjectives that judge, as "tasteful" and "digestible" do.
	praiseEnding = lazy.MustCompile(`\w{3}(?:ful|able|ible|ous)$`)

	// impliesOther matches a word that sets one way against another which it does not name.
	impliesOther = lazy.MustCompile(`\b(?:directly|differently|separately|as is|as-is)$`)
	// impliesEarlier matches the words for a way or a thing that only the conversation showed.
	impliesEarlier = lazy.MustCompile(`\b(?:(?:that|(?:the )?(?:same|other|old|new|usual|right|first|second)) (?:way|ones?|approach|method|style|format|pattern|command|option)(?:$|,| for | when )|` +
		`(?:as|like) (?:before|usual|discussed|agreed|(?:i|we|you) (?:just )?(?:did|said|showed|discussed|agreed))|the (?:former|latter)\b|do the (?:same|opposite)$|\w+ (?:both|either)$)|` +
		`^(?:just |please |always )*(?:(?:run|use|do|call|build|put|write|name) it\b|(?:use|run) the (?:(?:new|old|other) \w+|script|tool|command|helper|wrapper|flag)$)`)
	cleanWork = strings.NewReplacer("clean code", "good code", "clean commit", "good commit", "code clean", "code good")
)

// isVague reports whether an instruction leaves an agent that reads only its words with nothing definite to do.
func isVague(sentence string) bool {
	text := strings.TrimSpace(markers.ReplaceAllString(reason.Split(normal(sentence), 2)[0], ""))
	text = strings.Trim(text, ", ")
	s := stanceOf(cleanWork.Replace(normal(sentence)))
	words := s.terms()
	switch {
	case impliesEarlier.MatchString(text):
		return true
	case impliesOther.MatchString(text):
		return len(s.bans) == 0 && len(s.wants.phrases) == 0 && !denies.MatchString(text)
	case words.shared(praise) == 0:
		return false
	}
	for _, general := range []terms{praise, plainWork, anyWork, workThings, workVerbs, choiceVerbs, openVerbs} {
		words = words.without(general)
	}
	return len(words) == 0 && !strings.Contains(sentence, "`") && len(s.wants.scope()) == 0
}

// isVagueManner reports whether the adjective of a request, as in "meaningful commits", only praises.
func isVagueManner(word string) bool {
	return praise[stem(word)] || word == "clean" || praiseEnding.MatchString(word)
}
