package redact

import (
	"sort"
	"strings"
)

var colourParameters = setOf(digitChars + ";")

// escapes are the ways in which the escape character is written: as it is, in JSON, in a shell, and by cat -v.
var escapes = []string{"\x1b", `\u001b`, `\u001B`, `\x1b`, `\033`, `\e`, "^["}

// nextColour returns the first terminal colour code at or after from, or an empty span.
func nextColour(s string, from int) span {
	for at := from; ; at++ {
		i := strings.IndexByte(s[at:], '[')
		if i < 0 {
			return span{}
		}
		at += i
		last := colourParameters.skip(s, at+1)
		if c := byteAt(s, last); c != 'm' && c != 'K' {
			continue
		}
		for _, escape := range escapes {
			if strings.HasSuffix(s[from:at], escape) {
				return span{at - len(escape), last + 1}
			}
		}
	}
}

// findUncoloured applies the built-in rules to s without its colour codes, which may part a name from its value.
// The spans that it returns are places in s.
func findUncoloured(s string) []span {
	var plain strings.Builder
	var inPlain, inText []int // where each stretch between codes starts
	for from := 0; ; {
		inPlain, inText = append(inPlain, plain.Len()), append(inText, from)
		code := nextColour(s, from)
		if code.len() == 0 {
			plain.WriteString(s[from:])
			break
		}
		plain.WriteString(s[from:code.start])
		from = code.end
	}
	place := func(at int) int {
		i := sort.SearchInts(inPlain, at+1) - 1
		return inText[i] + at - inPlain[i]
	}
	found := findByRules(plain.String())
	for i, p := range found {
		found[i] = span{place(p.start), place(p.end-1) + 1}
	}
	return found
}

// Uncoloured returns s without its terminal colour codes, however their escape character is written.
func Uncoloured(s string) string {
	var plain strings.Builder
	for from := 0; ; {
		code := nextColour(s, from)
		if code.len() == 0 && from == 0 {
			return s
		} else if code.len() == 0 {
			return plain.String() + s[from:]
		}
		plain.WriteString(s[from:code.start])
		from = code.end
	}
}
