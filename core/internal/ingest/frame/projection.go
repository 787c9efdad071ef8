package frame

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/knack/knack/sdk/adapter"
)

const maxDepth = 200

var (
	errInvalid = errors.New("not valid JSON")
	errTooDeep = errors.New("JSON nested more than 200 deep")
)

var keySelector = &selector{limit: defaultLimit}

// projector checks JSON and copies the selected parts of it, compact, with
// long strings clipped and the fewest escapes. The inside of a string is
// repaired if it is kept and not looked at if it is dropped, which makes it fast.
type projector struct {
	clip func(s string, limit int) string
	src  []byte
	pos  int
	out  []byte
}

// project appends the projection of src to out.
func project(out, src []byte, s *selector, clip func(string, int) string) ([]byte, error) {
	projected, rest, err := projectFirst(out, src, s, clip)
	if len(rest) > 0 {
		return out, errInvalid
	}
	return projected, err
}

// projectFirst appends the projection of the first value in src, and returns what follows that.
func projectFirst(out, src []byte, s *selector, clip func(string, int) string) (projected, rest []byte, err error) {
	p := projector{clip: clip, src: src, out: out}
	if err := p.value(s, 0); err != nil {
		return out, nil, err
	}
	p.peek()
	return p.out, src[p.pos:], nil
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *projector) peek() byte {
	for ; p.pos < len(p.src); p.pos++ {
		if c := p.src[p.pos]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *projector) value(s *selector, depth int) error {
	switch c := p.peek(); {
	case depth > maxDepth:
		return errTooDeep
	case c == '{':
		return p.container(s, depth, '}')
	case c == '[':
		return p.container(s, depth, ']')
	case c == '"':
		inside, err := p.string()
		if err == nil && s != nil {
			p.keepString(inside, s)
		}
		return err
	default:
		return p.literal(s != nil)
	}
}

func (p *projector) container(s *selector, depth int, closer byte) error {
	if s != nil {
		p.out = append(p.out, p.src[p.pos])
	}
	p.pos++
	start := len(p.out)
	for more := p.peek() != closer; more; {
		if err := p.element(s, depth, closer == '}', len(p.out) > start); err != nil {
			return err
		}
		if more = p.peek() == ','; more {
			p.pos++
		}
	}
	if p.peek() != closer {
		return errInvalid
	}
	p.pos++
	if s != nil {
		p.out = append(p.out, closer)
	}
	return nil
}

func (p *projector) element(s *selector, depth int, keyed, comma bool) error {
	var key []byte
	if keyed {
		var err error
		if key, err = p.string(); err != nil || p.peek() != ':' {
			return errInvalid
		}
		p.pos++
		s = s.child(key)
	}
	if s != nil && comma {
		p.out = append(p.out, ',')
	}
	if s != nil && keyed {
		p.keepString(key, keySelector)
		p.out = append(p.out, ':')
	}
	return p.value(s, depth+1)
}

// string moves past a string and returns its inside.
func (p *projector) string() ([]byte, error) {
	if p.peek() != '"' {
		return nil, errInvalid
	}
	start := p.pos + 1
	for from := start; ; {
		n := bytes.IndexByte(p.src[from:], '"')
		if n < 0 {
			return nil, errInvalid
		}
		quote := from + n
		slashes := quote
		for slashes > from && p.src[slashes-1] == '\\' {
			slashes--
		}
		if from = quote + 1; (quote-slashes)%2 == 0 {
			p.pos = from
			return p.src[start:quote], nil
		}
	}
}

func (p *projector) literal(keep bool) error {
	rest := p.src[p.pos:]
	n := 0
	for n < len(rest) && inLiteral(rest[n]) {
		n++
	}
	word := rest[:n]
	if s := string(word); s != "true" && s != "false" && s != "null" && !isNumber(word) {
		return errInvalid
	}
	p.pos += n
	if keep {
		p.out = append(p.out, word...)
	}
	return nil
}

// inLiteral reports whether a byte could be part of a number, true, false or null.
func inLiteral(c byte) bool {
	return 'a' <= c && c <= 'u' || '0' <= c && c <= '9' || c == '.' || c == '-' || c == '+' || c == 'E'
}

func isNumber(word []byte) bool {
	whole := bytes.TrimPrefix(word, []byte("-"))
	rest, ok := cutDigits(whole)
	if !ok || (whole[0] == '0' && len(whole)-len(rest) > 1) {
		return false
	}
	if len(rest) > 0 && rest[0] == '.' {
		rest, ok = cutDigits(rest[1:])
	}
	if ok && len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		if rest = rest[1:]; rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		rest, ok = cutDigits(rest)
	}
	return ok && len(rest) == 0
}

func cutDigits(b []byte) (rest []byte, found bool) {
	for rest = b; len(rest) > 0 && '0' <= rest[0] && rest[0] <= '9'; {
		rest = rest[1:]
	}
	return rest, len(rest) < len(b)
}

func (p *projector) keepString(inside []byte, s *selector) {
	if !s.json && len(inside) <= s.limit && isMinimal(inside) {
		p.out = append(append(append(p.out, '"'), inside...), '"')
		return
	}
	p.out = appendText(p.out, adapter.Text(inside).String(), s, p.clip)
}

// appendText appends a decoded string as s wants it.
func appendText(out []byte, text string, s *selector, clip func(string, int) string) []byte {
	if trimmed := strings.TrimSpace(text); s.json && (strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")) {
		inner := *s
		inner.json = false
		if projected, err := project(out, []byte(trimmed), &inner, clip); err == nil {
			return projected
		}
	}
	if text = clip(text, s.limit); !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return append(append(append(out, '"'), adapter.Escape(text)...), '"')
}

// isMinimal reports whether the inside of a string is as adapter.Escape would write it.
func isMinimal(inside []byte) bool {
	const each, high = 0x0101010101010101, 0x8080808080808080
	var all uint64 // has a high bit if some byte may not be ASCII
	for i := 0; i < len(inside); i++ {
		for ; i+8 < len(inside); i += 8 {
			w := binary.LittleEndian.Uint64(inside[i:])
			all |= w
			slashes := w ^ each*'\\'
			if special := ((w-each*' ')&^w | (slashes-each)&^slashes) & high; special != 0 {
				i += bits.TrailingZeros64(special) / 8
				break
			}
		}
		all |= uint64(inside[i])
		switch c := inside[i]; {
		case c < ' ':
			return false
		case c == '\\':
			// A backslash is never last: it would have escaped the closing quote.
			i++
			if c = inside[i]; c != 'n' && c != '"' && c != 't' && c != '\\' && c != 'r' {
				return false
			}
		}
	}
	return all&high == 0 || utf8.Valid(inside)
}
