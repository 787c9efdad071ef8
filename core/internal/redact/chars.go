package redact

import "strings"

// charset is a set of bytes.
type charset [256]bool

const (
	upperChars = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerChars = "abcdefghijklmnopqrstuvwxyz"
	digitChars = "0123456789"
	alnumChars = upperChars + lowerChars + digitChars
)

var (
	upper      = setOf(upperChars)
	lower      = setOf(lowerChars)
	digit      = setOf(digitChars)
	letter     = setOf(upperChars + lowerChars)
	alnum      = setOf(alnumChars)
	upperDigit = setOf(upperChars + digitChars)
	hexID      = setOf(digitChars + "abcdefABCDEF-")
	identifier = setOf(alnumChars + "_")
	envName    = setOf(upperChars + digitChars + "_")
	slug       = setOf(alnumChars + "_-")
	dottedSlug = setOf(alnumChars + "_-.")
	base64     = setOf(alnumChars + "+/=")
	opaque     = setOf(alnumChars + "+/=_-.~%")
	blank      = setOf(" \t")
	space      = setOf(" \t\r\n")
	notSpace   = printableBut("")
	quote      = setOf("\"'`")
)

func setOf(chars string) *charset {
	var set charset
	for _, c := range []byte(chars) {
		set[c] = true
	}
	return &set
}

// printableBut returns the bytes above the space, less the given ones.
func printableBut(chars string) *charset {
	var set charset
	for c := '!'; c <= 0xff; c++ {
		set[c] = !strings.ContainsRune(chars, c)
	}
	return &set
}

// at reports whether s has a byte of the set at i, which may be out of range.
func (set *charset) at(s string, i int) bool { return i >= 0 && i < len(s) && set[s[i]] }

// skip returns the end of the run that starts at i.
func (set *charset) skip(s string, i int) int {
	for set.at(s, i) {
		i++
	}
	return i
}

// skipBack returns the start of the run that ends at i, going no lower than floor.
func (set *charset) skipBack(s string, i, floor int) int {
	for i > floor && set.at(s, i-1) {
		i--
	}
	return i
}

func (set *charset) all(s string) bool { return set.skip(s, 0) == len(s) }

func (set *charset) any(s string) bool {
	for _, c := range []byte(s) {
		if set[c] {
			return true
		}
	}
	return false
}

// upTo returns s, cut off at end if it is longer.
func upTo(s string, end int) string { return s[:min(len(s), end)] }

// byteAt returns s[i], or 0 out of range.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

func hasPrefixFold(s, prefix string) bool { return strings.EqualFold(upTo(s, len(prefix)), prefix) }

func hasSuffixFold(s, suffix string) bool {
	return strings.EqualFold(s[max(0, len(s)-len(suffix)):], suffix)
}

func containsFold(s, part string) bool {
	for i := range len(s) - len(part) + 1 {
		if s[i]|0x20 == part[0]|0x20 && hasPrefixFold(s[i:], part) {
			return true
		}
	}
	return false
}

func oneOfFold(s string, words []string) bool {
	for _, word := range words {
		if len(s) == len(word) && strings.EqualFold(s, word) {
			return true
		}
	}
	return false
}

// escapedSpaceAt reports whether JSON's \n, \r or \t starts at i.
func escapedSpaceAt(s string, i int) bool {
	return byteAt(s, i) == '\\' && strings.IndexByte("nrt", byteAt(s, i+1)) >= 0
}

// skipSpace skips white space, also if it is JSON-escaped.
func skipSpace(s string, i int) int {
	for i = space.skip(s, i); escapedSpaceAt(s, i); {
		i = space.skip(s, i+2)
	}
	return i
}

// startsWord reports whether a word can start at i: after something other than
// a letter or digit, or after an escape (\n, %3D, a colour code) that ends in one.
func startsWord(s string, i int) bool {
	return !alnum.at(s, i-1) || escapedSpaceAt(s, i-2) || byteAt(s, i-3) == '%' ||
		s[i-1] == 'm' && strings.IndexByte("[;", byteAt(s, digit.skipBack(s, i-1, i-4)-1)) >= 0
}

// endsLine reports whether only blanks or a comment follow i on its line.
func endsLine(s string, i int) bool {
	next := blank.skip(s, i)
	return next >= len(s) || s[next] == '\n' || s[next] == '\r' || escapedSpaceAt(s, next) || next > i && s[next] == '#'
}
