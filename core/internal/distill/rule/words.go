package rule

import (
	"maps"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/distill/observe"
)

// terms is a set of words without their endings.
type terms map[string]bool

var stopWords = observe.Set(`a again all also always an and any are as at be before but by can could do does don't dont ever every for forward from
	future going i i'd if in instead is it just let's make me my never no not now of ok okay on only or our please remember should so sure
	that the then these this to us use want we when will with would yes you your stop longer anymore avoid`)

// Content returns the words that carry a text's meaning, less their endings.
// Chinese and Japanese have no spaces, so each pair of their characters counts as a word.
func Content(text string) map[string]bool {
	content := terms{}
	for _, word := range wordsOf(text) {
		if strings.ContainsFunc(word, isUnspaced) {
			runes := []rune(word)
			for i := range max(1, len(runes)-1) {
				content[string(runes[i:min(i+2, len(runes))])] = true
			}
		} else if !stopWords[word] {
			content[stem(word)] = true
		}
	}
	return content
}

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// wordsOf returns a text's words in lower case. A rule's ID is made of them.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "’", "'")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\''
	})
}

// stem gives the forms of an English word one spelling: "merge", "merges" and "merging" are all "merg".
func stem(word string) string {
	if rest, ok := strings.CutSuffix(word, "ies"); ok && len(rest) > 1 {
		return rest + "y"
	}
	if !strings.HasSuffix(word, "ss") && len(word) > 2 {
		word = strings.TrimSuffix(word, "s")
	}
	for _, ending := range []string{"ing", "ed", "e"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) > 2 {
			word = rest
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && strings.IndexByte("gmnpt", word[n-1]) >= 0 {
		return word[:n-1]
	}
	return word
}

// stems returns the stems of a list of words.
func stems(list string) terms {
	set := terms{}
	for word := range strings.FieldsSeq(list) {
		set[stem(word)] = true
	}
	return set
}

func (t terms) shared(other terms) int {
	n := 0
	for word := range t {
		if other[word] {
			n++
		}
	}
	return n
}

func (t terms) within(other terms) bool { return t.shared(other) == len(t) }

func (t terms) equal(other terms) bool { return len(t) == len(other) && t.within(other) }

func (t terms) without(other terms) terms {
	rest := maps.Clone(t)
	maps.DeleteFunc(rest, func(word string, _ bool) bool { return other[word] })
	return rest
}

var respellings = strings.NewReplacer("’", "'", "`", "", "**", "", "do not ", "don't ", "dont ", "don't ", "pull request", "pr", "any more", "anymore",
	"shouldn't ", "should not ", "mustn't ", "must not ", "indentation", "indent")

// normal returns a sentence in the one spelling that this package's patterns expect.
func normal(sentence string) string {
	return strings.TrimRight(respellings.Replace(strings.Join(strings.Fields(strings.ToLower(sentence)), " ")), ".! ")
}
