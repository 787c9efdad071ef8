package adapter

import "math/bits"

// document is JSON text and an index of the values in it.
//
// Calls, loops and pointers all cost far more in a guest than natively. So the
// index is flat and holds only offsets, and one loop builds it.
type document struct {
	src   string
	nodes []node // in the order in which the values start
}

// node places a value, and the inside of its key, in the text.
type node struct {
	key, keyEnd, start, end uint32
	// next is the first node that is not inside this one. While the value is
	// still open, it is the node of the value round it.
	next uint32
	// keys has the bit of each of an object's keys, so most absent ones need no search.
	keys uint64
}

func keyBit(key string) uint64 {
	if key == "" {
		return 1
	}
	return 1 << ((uint(len(key))*11 + uint(key[0]) + uint(key[len(key)-1])*5) & 63)
}

// maxDepth spares those who recurse into text that no host has validated.
const maxDepth = 1000

// index adds the nodes of the first value from pos on, if there is one, and returns its end.
func (d *document) index(pos int) int {
	src, nodes := d.src, d.nodes
	var open uint32 // the innermost open value, if depth is above 0
	depth, keyed := 0, false
	var key, keyEnd int // of the value that comes next; keyEnd is 0 until it is read
	for pos < len(src) && depth <= maxDepth {
		c := src[pos]
		if c <= ' ' || c == ',' || c == ':' {
			pos++
			continue
		}
		if keyed && keyEnd == 0 && c == '"' {
			key, pos = pos+1, stringEnd(src, pos+1)
			keyEnd = max(key, pos-1)
			nodes[open].keys |= keyBit(src[key:keyEnd])
			// In compact text, go on to the value without a turn of the loop.
			if pos+1 >= len(src) || src[pos] != ':' || src[pos+1] <= ' ' {
				continue
			}
			pos++
			c = src[pos]
		}
		start, at := pos, uint32(len(nodes))
		switch pos++; {
		case c == '{' || c == '[':
			nodes = append(nodes, node{uint32(key), uint32(keyEnd), uint32(start), 0, open, 0})
			open, depth, keyed, key, keyEnd = at, depth+1, c == '{', 0, 0
			continue
		case depth > 0 && (c == '}' || c == ']'):
			n := &nodes[open]
			open, n.end, n.next = n.next, uint32(pos), at
			depth--
			keyed = depth > 0 && src[nodes[open].start] == '{'
		case c == '"':
			pos = stringEnd(src, pos)
			nodes = append(nodes, node{uint32(key), uint32(keyEnd), uint32(start), uint32(pos), at + 1, 0})
		default:
			for pos < len(src) && inLiteral(src[pos]) {
				pos++
			}
			nodes = append(nodes, node{uint32(key), uint32(keyEnd), uint32(start), uint32(pos), at + 1, 0})
		}
		if key, keyEnd = 0, 0; depth == 0 {
			break
		}
		if pos < len(src) && src[pos] == ',' {
			pos++
		}
	}
	for ; depth > 0; depth-- { // the text was cut short
		n := &nodes[open]
		open, n.end, n.next, pos = n.next, uint32(len(src)), uint32(len(nodes)), len(src)
	}
	d.nodes = nodes
	return pos
}

func inLiteral(c byte) bool { return c > ' ' && c != ',' && c != '}' && c != ']' }

// stringEnd returns the position after the quote that closes the string whose
// inside starts at from.
func stringEnd(s string, from int) int {
	for i := from; i < len(s); i++ {
		for ; i+16 <= len(s); i += 16 {
			pair := s[i : i+16]
			if found := wordAt(pair).equal('"'); found != 0 {
				i += found.first()
				break
			}
			if found := wordAt(pair[8:]).equal('"'); found != 0 {
				i += 8 + found.first()
				break
			}
		}
		if i == len(s) || s[i] != '"' {
			continue
		}
		slashes := i
		for slashes > from && s[slashes-1] == '\\' {
			slashes--
		}
		if (i-slashes)&1 == 0 {
			return i + 1
		}
	}
	return len(s)
}

// word is eight bytes of text, to be searched at once.
type word uint64

const eachByte word = 0x0101010101010101

func wordAt(s string) word {
	_ = s[7]
	return word(s[0]) | word(s[1])<<8 | word(s[2])<<16 | word(s[3])<<24 |
		word(s[4])<<32 | word(s[5])<<40 | word(s[6])<<48 | word(s[7])<<56
}

// below marks the bytes that are less than c, which is at most 128. Only the first mark is exact.
func (w word) below(c byte) word { return (w - eachByte*word(c)) &^ w & (eachByte << 7) }

// unlike has a zero for each byte that is c.
func (w word) unlike(c byte) word { return w ^ eachByte*word(c) }

func (w word) equal(c byte) word { return w.unlike(c).below(1) }

// first returns the place of the first marked byte.
func (w word) first() int { return bits.TrailingZeros64(uint64(w)) >> 3 }
