package postgres

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// escape starts two hexadecimal digits that stand for a byte which a text column refuses, or for itself.
const escape = "\x01"

// Text returns s in a form that a text column takes. That is s itself, unless it holds a NUL, an escape, or invalid UTF-8.
func Text(s string) string {
	if utf8.ValidString(s) && !strings.ContainsAny(s, "\x00"+escape) {
		return s
	}
	var text strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r <= 1 || (r == utf8.RuneError && size == 1) {
			text.WriteString(escape + hex.EncodeToString([]byte{s[0]}))
		} else {
			text.WriteString(s[:size])
		}
		s = s[size:]
	}
	return text.String()
}

// FromText is the inverse of [Text].
func FromText(text string) string {
	if !strings.Contains(text, escape) {
		return text
	}
	parts := strings.Split(text, escape)
	for i, part := range parts[1:] {
		digits := min(2, len(part))
		b, _ := hex.DecodeString(part[:digits]) // Text wrote them
		parts[i+1] = string(b) + part[digits:]
	}
	return strings.Join(parts, "")
}
