package printed

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// anchor is a cause's longest part, which is looked for by eight of its bytes, from offset on.
type anchor struct {
	cause, part string
	offset      int
}

// An output is read in steps of stride bytes, so each part has as many anchors, one after the other.
const width, stride, sieveBits = 8, 4, 18

// Index finds which of many causes a text may hold.
type Index struct {
	sieve   [1 << sieveBits]bool
	anchors map[uint64][]anchor
	// short are the causes that have no part long enough for its anchors.
	short []string
}

// wordAt returns the first eight bytes of a text as a number.
func wordAt(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:width])) }

func slotOf(word uint64) uint64 { return word * 0x9e3779b97f4a7c15 >> (64 - sieveBits) }

// NewIndex returns an index of the causes.
func NewIndex(causes []string) *Index {
	x := &Index{anchors: map[uint64][]anchor{}}
	for _, cause := range causes {
		part := slices.MaxFunc(strings.Split(cause, Gap), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		spare := len(part) - (width + stride - 1)
		if spare < 0 {
			x.short = append(x.short, cause)
			continue
		}
		for offset := spare / 2; offset < spare/2+stride; offset++ {
			word := wordAt(part[offset:])
			x.sieve[slotOf(word)], x.anchors[word] = true, append(x.anchors[word], anchor{cause, part, offset})
		}
	}
	return x
}

// Suspects returns the causes that a text may hold. It holds no other.
func (x *Index) Suspects(text string) []string {
	suspects := slices.Clone(x.short)
	for i := 0; i+width <= len(text); i += stride {
		word := wordAt(text[i:])
		if !x.sieve[slotOf(word)] {
			continue
		}
		for _, a := range x.anchors[word] {
			if start := i - a.offset; start >= 0 && strings.HasPrefix(text[start:], a.part) && !slices.Contains(suspects, a.cause) {
				suspects = append(suspects, a.cause)
			}
		}
	}
	return suspects
}
