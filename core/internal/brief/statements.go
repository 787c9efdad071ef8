package brief

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// statements holds, for each paragraph and list item of a document, the words of each of its sentences.
type statements [][][]string

var (
	blockStart  = lazy.MustCompile(`(?:^|\n)\s*(?:\n|[-*+] |[#>|]+|\d+[.)] )`)
	comment     = lazy.MustCompile(`<!--.*?-->`)
	sentenceEnd = lazy.MustCompile(`[.!?:]["”*_)]*\s`)
)

func newStatements(document string) (all statements) {
	for _, block := range blockStart.Split(comment.ReplaceAllString(document, ""), -1) {
		all = append(all, sentencesOf(block))
	}
	return all
}

// has reports whether a line's sentences stand in a row somewhere, each word for word. Less than that is
// no proof: "we no longer use pnpm" holds "use pnpm", and "use uv, not pip" has the words of its opposite.
func (s statements) has(line string) bool {
	wanted := sentencesOf(line)
	return len(wanted) > 0 && slices.ContainsFunc(s, func(block [][]string) bool {
		for i := 0; i+len(wanted) <= len(block); i++ {
			if slices.EqualFunc(block[i:i+len(wanted)], wanted, slices.Equal) {
				return true
			}
		}
		return false
	})
}

var (
	negations = strings.NewReplacer(" don't ", " not ", " do not ", " not ", " never ", " not ")
	fillers   = []string{"a", "an", "the", "please", "always", "we", "you", "should", "must"}
)

func sentencesOf(text string) (sentences [][]string) {
	for _, sentence := range sentenceEnd.Split(text, -1) {
		words := strings.Fields(negations.Replace(" " + strings.Join(domain.RuleWords(sentence), " ") + " "))
		if words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) }); len(words) > 0 {
			sentences = append(sentences, words)
		}
	}
	return sentences
}
