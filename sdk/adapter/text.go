package adapter

import (
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// Text is the inside of a JSON string, still escaped, so that long output can
// pass through an adapter without being decoded and encoded again. The host
// escapes only quotes, backslashes and control characters, so any other text
// can be searched for in it directly. Texts may be joined with +.
type Text string

// Escape returns s as a Text.
func Escape(s string) Text {
	const hex = "0123456789abcdef"
	var b []byte
	done := 0
	for i := nextSpecial(s, 0); i < len(s); i = nextSpecial(s, i+1) {
		c := s[i]
		if b == nil {
			b = make([]byte, 0, len(s)+len(s)/8+8)
		}
		b = append(b, s[done:i]...)
		done = i + 1
		switch c {
		case '"', '\\':
			b = append(b, '\\', c)
		case '\n':
			b = append(b, `\n`...)
		case '\r':
			b = append(b, `\r`...)
		case '\t':
			b = append(b, `\t`...)
		default:
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	if b == nil {
		return Text(s)
	}
	return Text(append(b, s[done:]...))
}

// nextSpecial returns the place of the first byte from i on that needs an escape, or len(s).
func nextSpecial(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		w := wordAt(s[i:])
		if found := w.below(' ') | w.equal('"') | w.equal('\\'); found != 0 {
			return i + found.first()
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// String returns the text with its escapes decoded. A broken escape becomes U+FFFD.
func (t Text) String() string {
	s := string(t)
	if !hasBackslash(s) {
		return s
	}
	b := make([]byte, 0, len(s))
	for s != "" {
		// Escapes lie so close together that eight bytes at a time beats a search and a copy.
		for len(s) >= 8 {
			w := wordAt(s)
			b = binary.LittleEndian.AppendUint64(b, uint64(w))
			if found := w.equal('\\'); found != 0 {
				b, s = b[:len(b)-8+found.first()], s[found.first():]
				break
			}
			s = s[8:]
		}
		switch {
		case s == "":
		case s[0] != '\\':
			b, s = append(b, s[0]), s[1:]
		case len(s) > 1 && shortEscapes[s[1]] != 0:
			b, s = append(b, shortEscapes[s[1]]), s[2:]
		default:
			r, n := unescape(s[1:])
			b, s = utf8.AppendRune(b, r), s[1+n:]
		}
	}
	return unsafe.String(unsafe.SliceData(b), len(b)) // as strings.Builder does: nothing else holds b
}

// hasBackslash takes eight bytes at a time, where package strings in a guest takes one.
func hasBackslash(s string) bool {
	if len(s) < 8 {
		return strings.IndexByte(s, '\\') >= 0
	}
	for rest := s; len(rest) > 8; rest = rest[8:] {
		if wordAt(rest).equal('\\') != 0 {
			return true
		}
	}
	return wordAt(s[len(s)-8:]).equal('\\') != 0
}

// shortEscapes holds what each letter stands for after a backslash.
var shortEscapes = [256]byte{'n': '\n', 't': '\t', '"': '"', '\\': '\\', 'r': '\r', '/': '/', 'b': '\b', 'f': '\f'}

// unescape decodes the \u escape that s, which follows the backslash, starts with.
func unescape(s string) (r rune, size int) {
	r, ok := codeUnit(s)
	if !ok {
		return utf8.RuneError, 0
	}
	if rest, escaped := strings.CutPrefix(s[5:], `\`); escaped && utf16.IsSurrogate(r) {
		low, _ := codeUnit(rest)
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 11
		}
	}
	return r, 5
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 5 || s[0] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(s[1:5], 16, 16)
	return rune(n), err == nil
}
