package verify

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/redact"
)

// Scrub masks each secret that gitleaks finds in text, and each value that looks generated.
// If the rules cannot be loaded, it masks everything.
func Scrub(text string) string {
	suspect := suspectLines(text)
	if suspect == "" {
		return redact.Opaque(text)
	}
	detector, err := gitleaks()
	if err != nil {
		return redact.Mask
	}
	var found []string
	for _, leak := range detector.DetectString(setApart(suspect)) {
		if leak.Secret != "" {
			found = append(found, leak.Secret)
		}
	}
	// The longest goes first, since one secret may hold another.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	for _, secret := range slices.Compact(found) {
		text = strings.ReplaceAll(text, secret, redact.Mask)
	}
	return redact.Opaque(text)
}

// suspectLines returns each line that has a long word with a digit, and the line before it, which may name the word.
// gitleaks reads only about a megabyte a second, and most text has no such word.
func suspectLines(text string) string {
	if strings.Contains(text, "-----BEGIN") { // a key is known only as a whole
		return text
	}
	var suspect strings.Builder
	before := ""
	for line := range strings.Lines(text) {
		if !hasLongWordWithDigit(line) {
			before = line
			continue
		}
		suspect.WriteString(before)
		suspect.WriteString(line)
		before = ""
	}
	return suspect.String()
}

func hasLongWordWithDigit(line string) bool {
	const long = 10
	run, digit := 0, false
	for at := range len(line) {
		if c := line[at]; !inSecret(c) {
			run, digit = 0, false
		} else if run, digit = run+1, digit || '0' <= c && c <= '9'; digit && run >= long {
			return true
		}
	}
	return false
}

func inSecret(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("_-+/=", c) >= 0
}

// setApart puts a space between a long word and the punctuation after it. Most of gitleaks' rules
// know a secret only before a space or a plain quote, and so miss one in brackets or at a sentence's end.
func setApart(text string) string {
	const long = 16
	var b strings.Builder
	copied, run := 0, 0
	for at := range len(text) {
		c := text[at]
		if inSecret(c) {
			run++
			continue
		}
		ends := c >= utf8.RuneSelf || strings.IndexByte(",)]}<>&|*!?", c) >= 0 || strings.HasPrefix(text[at:], `\"`) ||
			(c == '.' || c == ':') && (at+1 == len(text) || text[at+1] <= ' ' || text[at+1] >= utf8.RuneSelf)
		if ends && run >= long {
			b.WriteString(text[copied:at])
			b.WriteByte(' ')
			copied = at
		}
		run = 0
	}
	return b.String() + text[copied:]
}
