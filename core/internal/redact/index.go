package redact

import "strings"

// literal is a text of three bytes or more, and what finding it means.
type literal[T any] struct {
	text    string
	anyCase bool
	value   T
}

func (l *literal[T]) isAt(s string, at int) bool {
	if last := len(l.text) - 1; at+last >= len(s) || s[at+last]|0x20 != l.text[last]|0x20 { // most candidates fail here
		return false
	}
	if l.anyCase {
		return hasPrefixFold(s[at:], l.text)
	}
	return strings.HasPrefix(s[at:], l.text)
}

// index finds any of up to 255 literals in one pass. It looks up the low five
// bits of three bytes, which are the same in either case.
type index[T any] struct {
	slots  [1 << 15]uint8
	groups [][]literal[T] // by slot; the first is empty
}

func trigram(a, b, c byte) uint { return uint(a&31)<<10 | uint(b&31)<<5 | uint(c&31) }

func newIndex[T any](literals []literal[T]) *index[T] {
	x := &index[T]{groups: make([][]literal[T], 1)}
	for _, l := range literals {
		slot := &x.slots[trigram(l.text[0], l.text[1], l.text[2])]
		if *slot == 0 {
			*slot = uint8(len(x.groups))
			x.groups = append(x.groups, nil)
		}
		x.groups[*slot] = append(x.groups[*slot], l)
	}
	return x
}

// next returns the first place at or after from where some literals may start,
// for the caller to confirm. At the end of s there are no candidates.
func (x *index[T]) next(s string, from int) (at int, candidates []literal[T]) {
	if from+3 > len(s) {
		return len(s), nil
	}
	gram := trigram(0, s[from], s[from+1])
	for i, c := range []byte(s[from+2:]) {
		gram = gram<<5 | uint(c&31)
		if slot := x.slots[gram%uint(len(x.slots))]; slot != 0 {
			return from + i, x.groups[slot]
		}
	}
	return len(s), nil
}
