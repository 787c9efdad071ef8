package index

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Longer runs of letters and digits are hashes and encoded data, which their start identifies.
const maxWordBytes = 48

var stopWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a an and are as at be been but by can did do does for from had has have how i if in
		into is it its me my of on or our s so t than that the their them then there these they this to us was we were
		what when where which while who why will with would you your`) {
		set[word] = true
	}
	return set
}()

// Terms cuts text into what is searched for. An identifier or a path gives its
// parts, and an identifier also itself, so that parse_config, parseConfig and
// "parse the config" meet. Scripts that are written with no spaces give each
// pair of characters, and each Han character.
func Terms(text string) []string {
	var out []string
	for rest := norm.NFKC.String(text); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		var run string
		switch {
		case unspaced(r):
			run, rest = cutRun(rest, unspaced)
			out = appendPairs(out, []rune(run))
		case inWord(r):
			run, rest = cutRun(rest, inWord)
			out = appendWord(out, run)
		default:
			rest = rest[size:]
		}
	}
	return out
}

func unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func inWord(r rune) bool {
	return r == '_' || (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !unspaced(r)
}

func cutRun(s string, within func(rune) bool) (run, rest string) {
	if end := strings.IndexFunc(s, func(r rune) bool { return !within(r) }); end >= 0 {
		return s[:end], s[end:]
	}
	return s, ""
}

func appendPairs(out []string, run []rune) []string {
	for i, r := range run {
		if i > 0 { // a pair lies between its characters, so that a phrase's terms are in a row wherever it starts
			out = append(out, string(run[i-1:i+1]))
		}
		if len(run) == 1 || unicode.Is(unicode.Han, r) {
			out = append(out, string(r))
		}
	}
	return out
}

func appendWord(out []string, word string) []string {
	parts := identifierParts(word)
	if len(parts) > 1 {
		parts = append(parts, strings.Join(parts, ""))
	}
	for _, part := range parts {
		if part = Clip(strings.ToLower(part), maxWordBytes); !stopWords[part] {
			out = append(out, stem(part))
		}
	}
	return out
}

// identifierParts cuts at underscores and where the case changes: HTTPServer_id gives HTTP, Server and id.
func identifierParts(word string) []string {
	var parts []string
	for piece := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '_' }) {
		start, previous := 0, rune(0)
		for i, r := range piece {
			if i > 0 && unicode.IsUpper(r) {
				after := piece[i+utf8.RuneLen(r):]
				next, _ := utf8.DecodeRuneInString(after)
				if unicode.IsLower(previous) || unicode.IsUpper(previous) && unicode.IsLower(next) && after != "s" {
					parts, start = append(parts, piece[start:i]), i
				}
			}
			previous = r
		}
		parts = append(parts, piece[start:])
	}
	return parts
}

// stem drops the commonest English endings. It need not leave a word, only the same for each form.
func stem(word string) string {
	cut := func(suffix string) bool {
		base, ok := strings.CutSuffix(word, suffix)
		if ok = ok && len(base) >= 3; ok {
			word = base
		}
		return ok
	}
	switch {
	case cut("ies"), cut("ied"):
		return word + "y"
	case !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us"):
		cut("s")
	}
	if cut("ing") || cut("ed") {
		if n := len(word); n > 3 && word[n-1] == word[n-2] && strings.IndexByte("bgmnprt", word[n-1]) >= 0 {
			return word[:n-1]
		}
		return word
	}
	cut("e")
	return word
}

type termCount struct {
	term string
	n    int
}

// tally counts the terms of a text, in the order that they first come.
func tally(text string) []termCount {
	all := Terms(text)
	counts := make([]termCount, 0, len(all))
	place := make(map[string]int, len(all))
	for _, term := range all {
		if i, seen := place[term]; seen {
			counts[i].n++
			continue
		}
		place[term] = len(counts)
		counts = append(counts, termCount{term, 1})
	}
	return counts
}
