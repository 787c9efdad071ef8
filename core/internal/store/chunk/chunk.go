// Package chunk encodes and compresses events, as the store keeps them.
package chunk

import (
	"cmp"
	"encoding/binary"
	"errors"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/parallel"
)

// A chunk is a zstd frame of length-prefixed events in the wire format of Protocol Buffers. Texts need no decoding, so all
// those of a chunk are slices of one string.

// textsOf lists an event's texts. Each one's field number is its index.
func textsOf(e *domain.Event) [16]*string {
	return [...]*string{
		1: (*string)(&e.Type), 2: &e.ID, 3: &e.Text, 4: &e.Command, 5: &e.Description, 6: &e.Output, 7: &e.Cwd,
		8: (*string)(&e.Status), 9: (*string)(&e.By), 10: &e.Path, 11: &e.Diff, 12: &e.Name, 13: &e.Input, 14: &e.Side, 15: &e.SHA,
	}
}

// The other fields. Names is a repeated string, Follows a string, and the rest are sint64.
const (
	namesField        = 16
	secondsField      = 17 // since 1970
	nanosecondsField  = 18
	exitField         = 19
	millisecondsField = 20
	escalatedField    = 21
	inputField        = 22
	cachedField       = 23
	outputField       = 24
	followsField      = 25
	powerShellField   = 26
)

var (
	// Neither constructor can fail with these options.
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil)
		return d
	})
	buffers = sync.Pool{New: func() any { return new([]byte) }}

	// ErrDamaged is in the error of reading events that cannot be decoded.
	ErrDamaged = errors.New("they are damaged")
)

// Encode returns nil if there are no events.
func Encode(events []domain.Event) []byte {
	if len(events) == 0 {
		return nil
	}
	all := buffers.Get().(*[]byte)
	defer buffers.Put(all)
	*all = (*all)[:0]
	var one []byte
	for i := range events {
		one = appendEvent(one[:0], &events[i])
		*all = protowire.AppendBytes(*all, one)
	}
	return Compress(*all)
}

// Compress returns data as one zstd frame.
func Compress(data []byte) []byte { return encoder().EncodeAll(data, make([]byte, 0, len(data)/3)) }

// Decompress is the inverse of [Compress].
func Decompress(frame []byte) (_ string, err error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	if *buffer, err = decoder().DecodeAll(frame, (*buffer)[:0]); err != nil {
		return "", ErrDamaged
	}
	return string(*buffer), nil
}

func appendEvent(b []byte, e *domain.Event) []byte {
	for field, text := range textsOf(e) {
		if text != nil && *text != "" {
			b = protowire.AppendString(protowire.AppendTag(b, protowire.Number(field), protowire.BytesType), *text)
		}
	}
	for _, name := range e.Names {
		b = protowire.AppendString(protowire.AppendTag(b, namesField, protowire.BytesType), name)
	}
	if e.Follows != "" {
		b = protowire.AppendString(protowire.AppendTag(b, followsField, protowire.BytesType), e.Follows)
	}
	number := func(field protowire.Number, n int64, present bool) {
		if present {
			b = protowire.AppendVarint(protowire.AppendTag(b, field, protowire.VarintType), protowire.EncodeZigZag(n))
		}
	}
	number(secondsField, e.Time.Unix(), !e.Time.IsZero())
	number(nanosecondsField, int64(e.Time.Nanosecond()), e.Time.Nanosecond() != 0)
	if e.Exit != nil {
		number(exitField, int64(*e.Exit), true)
	}
	number(millisecondsField, e.Duration.Milliseconds(), e.Duration > 0)
	number(escalatedField, 1, e.Escalated)
	number(powerShellField, 1, e.PowerShell)
	number(inputField, e.Tokens.Input, e.Tokens.Input != 0)
	number(cachedField, e.Tokens.Cached, e.Tokens.Cached != 0)
	number(outputField, e.Tokens.Output, e.Tokens.Output != 0)
	return b
}

// Decode returns the events of the chunks, in order.
func Decode(chunks ...[]byte) ([]domain.Event, error) {
	texts, ends, errs := make([]string, len(chunks)), make([]int, len(chunks)+1), make([]error, len(chunks))
	parallel.For(len(chunks), func(i int) { texts[i], ends[i+1], errs[i] = unpack(chunks[i]) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	for i := range chunks {
		ends[i+1] += ends[i]
	}
	events := make([]domain.Event, ends[len(chunks)])
	parallel.For(len(chunks), func(i int) {
		rest := texts[i]
		for at := ends[i]; at < ends[i+1]; at++ {
			var one string
			if one, rest, _ = cutBytes(rest); !decodeEvent(&events[at], one) {
				errs[i] = ErrDamaged
			}
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return events, nil
}

// unpack decompresses a chunk, and counts its events.
func unpack(chunk []byte) (text string, events int, err error) {
	if text, err = Decompress(chunk); err != nil {
		return "", 0, err
	}
	for rest := text; rest != ""; events++ {
		var ok bool
		if _, rest, ok = cutBytes(rest); !ok {
			return "", 0, ErrDamaged
		}
	}
	return text, events, nil
}

func cutVarint(text string) (n uint64, rest string, ok bool) {
	var start [binary.MaxVarintLen64]byte
	n, size := protowire.ConsumeVarint(start[:copy(start[:], text)])
	return n, text[max(size, 0):], size > 0
}

// cutBytes cuts off a value that follows its length.
func cutBytes(text string) (value, rest string, ok bool) {
	n, rest, ok := cutVarint(text)
	if !ok || n > uint64(len(rest)) {
		return "", "", false
	}
	return rest[:n], rest[n:], true
}

func decodeEvent(e *domain.Event, text string) bool {
	texts := textsOf(e)
	for text != "" {
		tag, rest, ok := cutVarint(text)
		switch field, kind := protowire.DecodeTag(tag); {
		case !ok || field < 1:
			return false
		case kind == protowire.VarintType:
			var n uint64
			n, text, ok = cutVarint(rest)
			setNumber(e, field, protowire.DecodeZigZag(n))
		case kind == protowire.BytesType && field < namesField:
			*texts[field], text, ok = cutBytes(rest)
		case kind == protowire.BytesType && field == namesField:
			e.Names = append(e.Names, "")
			e.Names[len(e.Names)-1], text, ok = cutBytes(rest)
		case kind == protowire.BytesType && field == followsField:
			e.Follows, text, ok = cutBytes(rest)
		case kind == protowire.BytesType: // a field from a later release
			_, text, ok = cutBytes(rest)
		default:
			return false
		}
		if !ok {
			return false
		}
	}
	return true
}

func setNumber(e *domain.Event, field protowire.Number, n int64) {
	switch field {
	case secondsField:
		e.Time = time.Unix(n, 0).UTC()
	case nanosecondsField:
		e.Time = e.Time.Add(time.Duration(n))
	case exitField:
		e.Exit = new(int(n))
	case millisecondsField:
		e.Duration = time.Duration(n) * time.Millisecond
	case escalatedField:
		e.Escalated = true
	case powerShellField:
		e.PowerShell = true
	case inputField:
		e.Tokens.Input = n
	case cachedField:
		e.Tokens.Cached = n
	case outputField:
		e.Tokens.Output = n
	}
}
