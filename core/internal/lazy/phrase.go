package lazy

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// phrase is a text in lower case to look for.
type phrase struct {
	text string
	// slots are those of its trigrams.
	slots []uint16
	// opensText says that nothing may come before it.
	opensText bool
	// opensWord and endsWord say that an edge of a word must come before it, and after it.
	opensWord, endsWord bool
}

func phraseOf(spelling string) phrase {
	p := phrase{text: strings.ReplaceAll(strings.ReplaceAll(spelling, wordEdge, ""), textStart, ""), opensText: strings.HasPrefix(spelling, textStart)}
	p.opensWord, p.endsWord = strings.HasPrefix(spelling, wordEdge), strings.HasSuffix(spelling, wordEdge)
	var last trigram
	for i := range len(p.text) {
		if last = last.next(p.text[i]); i >= 2 {
			p.slots = append(p.slots, last.slot())
		}
	}
	return p
}

// trigram holds the low five bits of three bytes in a row, which are the same in either case.
type trigram uint32

const slotBits = 11

func (t trigram) next(c byte) trigram { return (t<<5 | trigram(c&31)) & (1<<15 - 1) }

// slot is a hash of the trigram.
func (t trigram) slot() uint16 { return uint16(t * 0x9e3779b1 >> (32 - slotBits)) }

// sample is a text to be sieved. Its trigrams rule out most phrases with no search.
type sample struct {
	text string
	// lower is made for the first search.
	lower    string
	trigrams [1 << slotBits]bool
}

func (s *sample) mayHave(p *phrase) bool {
	for _, slot := range p.slots {
		if !s.trigrams[slot] {
			return false
		}
	}
	return true
}

func (s *sample) has(p *phrase) bool {
	if p.opensText || p.text == "" {
		return len(s.text) >= len(p.text) && strings.EqualFold(s.text[:len(p.text)], p.text)
	}
	if s.lower == "" {
		s.lower = lowerASCII(s.text)
	}
	for from := 0; ; from++ {
		i := strings.Index(s.lower[from:], p.text)
		if i < 0 {
			return false
		}
		if from += i; (!p.opensWord || isWordEdge(s.text, from)) && (!p.endsWord || isWordEdge(s.text, from+len(p.text))) {
			return true
		}
	}
}

func isWordEdge(text string, at int) bool {
	return (at > 0 && syntax.IsWordChar(rune(text[at-1]))) != (at < len(text) && syntax.IsWordChar(rune(text[at])))
}

// lowerASCII leaves all other bytes as they are, so that places in the text stay the same.
func lowerASCII(text string) string {
	var lower []byte
	for i := range len(text) {
		if c := text[i]; 'A' <= c && c <= 'Z' {
			if lower == nil {
				lower = []byte(text)
			}
			lower[i] = c + 'a' - 'A'
		}
	}
	if lower == nil {
		return text
	}
	return string(lower)
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }
