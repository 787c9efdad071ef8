package lazy

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// sieve is a quick test that every text with a match of some expression passes.
// A text passes if it has one of the phrases, or passes one of the choices.
type sieve struct {
	phrases []phrase
	// choices holds lists of sieves. A text must pass all the sieves of a list.
	choices [][]*sieve
}

func sieveOf(tree *syntax.Regexp) *sieve {
	if texts := spellings(tree); texts != nil {
		return anyOf(texts)
	}
	switch tree.Op {
	case syntax.OpCapture, syntax.OpPlus:
		return sieveOf(tree.Sub[0])
	case syntax.OpConcat:
		return &sieve{choices: [][]*sieve{sievesOfSequence(tree.Sub)}}
	case syntax.OpAlternate:
		var all sieve
		for _, part := range tree.Sub {
			one := sieveOf(part)
			all.phrases, all.choices = append(all.phrases, one.phrases...), append(all.choices, one.choices...)
		}
		return &all
	}
	return anyOf([]string{""})
}

// sievesOfSequence joins neighbouring parts into phrases as long as it can, since a longer phrase is rarer.
func sievesOfSequence(parts []*syntax.Regexp) []*sieve {
	var all []*sieve
	run := []string{""}
	for _, part := range parts {
		texts := spellings(part)
		if longer := joined(run, texts); longer != nil {
			run = longer
		} else if texts != nil {
			all, run = append(all, anyOf(run)), texts
		} else {
			all, run = append(all, anyOf(run), sieveOf(part)), []string{""}
		}
	}
	return append(all, anyOf(run))
}

// These stand for ^ and \b in a spelling, which is otherwise in lower case.
const (
	textStart = "A"
	wordEdge  = "B"
)

// spellings returns, in lower case, all the texts that an expression matches, or nil if they are too many.
func spellings(tree *syntax.Regexp) []string {
	switch tree.Op {
	case syntax.OpLiteral:
		if text := string(tree.Rune); isASCII(text) || tree.Flags&syntax.FoldCase == 0 && !strings.ContainsRune(text, utf8.RuneError) {
			return []string{lowerASCII(text)}
		}
	case syntax.OpCharClass:
		return members(tree.Rune)
	case syntax.OpWordBoundary:
		return []string{wordEdge}
	case syntax.OpBeginText:
		return []string{textStart}
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpCapture:
		return spellings(tree.Sub[0])
	case syntax.OpQuest:
		if texts := spellings(tree.Sub[0]); texts != nil {
			return append(texts, "")
		}
	case syntax.OpConcat:
		all := []string{""}
		for _, part := range tree.Sub {
			all = joined(all, spellings(part))
		}
		return all
	case syntax.OpAlternate:
		var all []string
		for _, part := range tree.Sub {
			texts := spellings(part)
			if texts == nil {
				return nil
			}
			all = append(all, texts...)
		}
		return all
	}
	return nil
}

// members returns the characters of a class, or nil if they are too many.
func members(ranges []rune) []string {
	const most = 8
	var all []string
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if len(all) == most || r == utf8.RuneError {
				return nil
			}
			all = append(all, lowerASCII(string(r)))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// joined returns each start with each end, or nil if either is nil or that makes too many.
func joined(starts, ends []string) []string {
	const most = 64
	if min(len(starts), len(ends)) > 1 && len(starts)*len(ends) > most {
		return nil
	}
	var all []string
	for _, start := range starts {
		for _, end := range ends {
			all = append(all, start+end)
		}
	}
	return all
}

func anyOf(spellings []string) *sieve {
	var s sieve
	for _, spelling := range spellings {
		s.phrases = append(s.phrases, phraseOf(spelling))
	}
	return &s
}

func (s *sieve) passes(text *sample) bool {
	for i := range s.phrases {
		if p := &s.phrases[i]; text.mayHave(p) && text.has(p) {
			return true
		}
	}
	for _, all := range s.choices {
		if passesAll(all, text) {
			return true
		}
	}
	return false
}

func passesAll(sieves []*sieve, text *sample) bool {
	for _, s := range sieves {
		if !s.passes(text) {
			return false
		}
	}
	return true
}

// admits reports whether the text may hold a match. A nil sieve admits all.
func (s *sieve) admits(text string) bool {
	// The long s and the Kelvin sign match ASCII letters in an expression that ignores case.
	if s == nil || strings.Contains(text, "\u017f") || strings.Contains(text, "\u212a") {
		return true
	}
	sample := sample{text: text}
	var last trigram
	for i := range len(text) {
		last = last.next(text[i])
		sample.trigrams[last.slot()] = true
	}
	return s.passes(&sample)
}
