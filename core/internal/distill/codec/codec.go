// Package codec writes and reads the compact form in which a session's digest is stored.
//
// One function describes a type for both directions, so they cannot disagree. What is read shares the memory of the input.
package codec

import (
	"encoding/binary"
	"time"
)

// Coder either writes the values that it is given, or reads into them.
type Coder struct {
	reading, damaged bool
	in               string
	out              []byte
}

// Write returns what code writes.
func Write(code func(*Coder)) []byte {
	var c Coder
	code(&c)
	return c.out
}

// Read has code read from data, and reports whether data held exactly that.
func Read(data string, code func(*Coder)) bool {
	c := Coder{reading: true, in: data}
	code(&c)
	return !c.damaged && c.in == ""
}

// Reading reports whether the coder reads.
func (c *Coder) Reading() bool { return c.reading }

// Uint codes a number. Small ones take one byte.
func (c *Coder) Uint(n *uint64) {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, *n)
		return
	}
	*n = 0
	for i := 0; i < len(c.in) && i < binary.MaxVarintLen64; i++ {
		if *n |= uint64(c.in[i]&0x7f) << (7 * i); c.in[i] < 0x80 {
			c.in = c.in[i+1:]
			return
		}
	}
	*n, c.in, c.damaged = 0, "", true
}

// Int codes a number that is seldom negative.
func Int[T ~int | ~int32 | ~int64](c *Coder, n *T) {
	u := uint64(*n)
	if c.Uint(&u); c.reading {
		*n = T(u)
	}
}

// Bools codes up to 64 flags.
func (c *Coder) Bools(flags ...*bool) {
	var bits uint64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if c.Uint(&bits); c.reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// length codes the number of bytes or items that follow. None takes less than a byte, which bounds what damaged data can ask for.
func (c *Coder) length(n int) int {
	u := uint64(n)
	if c.Uint(&u); c.reading && u > uint64(len(c.in)) {
		u, c.in, c.damaged = 0, "", true
	}
	return int(u)
}

// String codes a text.
func (c *Coder) String(text *string) {
	if n := c.length(len(*text)); c.reading {
		*text, c.in = c.in[:n], c.in[n:]
	} else {
		c.out = append(c.out, *text...)
	}
}

// Strings codes a list of texts.
func (c *Coder) Strings(texts *[]string) { List(c, texts, (*Coder).String) }

// Time codes a time, which is read as UTC.
func (c *Coder) Time(t *time.Time) {
	seconds, nanoseconds := t.Unix(), int64(t.Nanosecond())
	Int(c, &seconds)
	if Int(c, &nanoseconds); c.reading {
		*t = time.Unix(seconds, nanoseconds).UTC()
	}
}

// List codes a list. An empty one is read as nil.
func List[T any](c *Coder, list *[]T, code func(*Coder, *T)) {
	if n := c.length(len(*list)); c.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		code(c, &(*list)[i])
	}
}

// ListOf returns the function that codes a list of what code does.
func ListOf[T any](code func(*Coder, *T)) func(*Coder, *[]T) {
	return func(c *Coder, list *[]T) { List(c, list, code) }
}

// Bool codes one flag.
func (c *Coder) Bool(flag *bool) { c.Bools(flag) }
