package brief

import (
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/lazy"
)

// statements holds the words of each paragraph and list item of a document.
type statements [][]string

var blockStart = lazy.MustCompile(`\n\s*(?:\n|[-*+#>|]|\d+[.)] )`)

func newStatements(document string) (all statements) {
	for _, block := range blockStart.Split(document, -1) {
		all = append(all, wordsOf(block))
	}
	return all
}

// has reports whether a statement has a line's words in a row, whatever their case and markup.
// Less than that is no proof: "use uv, not pip" and "use pip, not uv" have the same words.
func (s statements) has(line string) bool {
	words := wordsOf(line)
	return len(words) > 0 && slices.ContainsFunc(s, func(statement []string) bool {
		for i := 0; i+len(words) <= len(statement); i++ {
			if slices.Equal(statement[i:i+len(words)], words) && (i == 0 || statement[i-1] != negation) {
				return true
			}
		}
		return false
	})
}

const negation = "not"

var (
	negations = strings.NewReplacer("don't", negation, "don’t", negation, "do not", negation, "never", negation)
	fillers   = []string{"a", "an", "the", "please", "always", "we", "you", "should", "must"}
)

func wordsOf(text string) []string {
	words := strings.FieldsFunc(negations.Replace(strings.ToLower(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) })
}
