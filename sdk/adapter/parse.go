package adapter

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"
)

// Cursor is what an adapter needs to go on where it stopped, once a JSON lines
// file has grown. The host redacts it and hands it back with the new lines.
type Cursor struct {
	// State holds short values, such as the trajectory's ID.
	State map[string]string `json:"state,omitempty"`
	// Open holds the calls whose results have not been written yet.
	Open []Event `json:"open,omitempty"`
}

// Source is one log, or the part of it that is new.
type Source struct {
	// Format is the Name of the manifest's format that the log matched.
	Format string `json:"format"`
	// Path is where the log lies, with forward slashes.
	Path string `json:"path"`
	// Cursor is empty when the records start at the beginning of the log.
	Cursor Cursor `json:"cursor"`

	in    *input
	ended bool
	err   error
}

// Record is one line, document, row or file of a source.
type Record struct {
	// Line counts from 1 in a file of lines. It runs ahead after a line that held
	// several records, so that no two have the same.
	Line int
	// Name is the table of a row, or the path of a file below its folder.
	Name string
	Data Value
}

// Records yields the source's records. They can be ranged over only once.
func (s *Source) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for !s.ended {
			v, err := s.in.next()
			if err != nil || v.Get("end").Bool() {
				s.ended, s.err = true, err
				return
			}
			if !yield(Record{Line: int(v.Get("line").Int()), Name: v.Get("name").String(), Data: v.Get("data")}) {
				return
			}
		}
	}
}

// Summary is the line that ends the output for a source. Its type is "end".
type Summary struct {
	Cursor Cursor `json:"cursor"`
	// Skipped counts the records that the adapter could not use, by cause.
	Skipped map[string]int `json:"skipped,omitempty"`
	// HookExit is the code with which knack's hook failed after the log's latest command, or -1
	// if it ran out of time. It is 0 if the log shows no such failure.
	HookExit int `json:"hook_exit,omitempty"`
}

// Events takes what an adapter finds in a source.
type Events struct {
	out     *bufio.Writer
	summary Summary
}

// Add writes an event.
func (e *Events) Add(event Event) {
	// The writer keeps its first error for Flush.
	_, _ = e.out.Write(append(event.appendJSON(e.out.AvailableBuffer()), '\n'))
}

// Skip counts a record that is damaged or of an unknown type. The person is
// told the cause, so a record that is known and of no interest is not skipped.
func (e *Events) Skip(cause string) {
	if e.summary.Skipped == nil {
		e.summary.Skipped = map[string]int{}
	}
	e.summary.Skipped[cause]++
}

// SetCursor sets the cursor that the next part of this source will come with.
func (e *Events) SetCursor(c Cursor) { e.summary.Cursor = c }

// SetHookExit sets [Summary.HookExit]. It speaks for the whole log, so set it for each part that is read.
func (e *Events) SetHookExit(code int) { e.summary.HookExit = code }

func parseSources(parse func(*Source, *Events) error, in *input, out *bufio.Writer) error {
	for {
		line, err := in.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		header := line.Get("source")
		source := Source{
			Format: header.Get("format").String(),
			Path:   header.Get("path").String(),
			Cursor: decodeCursor(header.Get("cursor")),
			in:     in,
		}
		events := Events{out: out}
		if err := parse(&source, &events); err != nil {
			return err
		}
		for range source.Records() { //nolint:revive // it skips what the adapter left unread
		}
		if source.err != nil {
			return source.err
		}
		_, _ = out.Write(append(events.summary.appendJSON(nil), '\n'))
		if err := out.Flush(); err != nil {
			return err
		}
	}
}

func decodeCursor(v Value) Cursor {
	c := Cursor{State: map[string]string{}}
	for key, value := range v.Get("state").Members() {
		c.State[key] = value.String()
	}
	for _, open := range v.Get("open").Items() {
		c.Open = append(c.Open, decodeEvent(open))
	}
	return c
}

func (c Cursor) appendJSON(b []byte) []byte {
	o := openObject(b)
	o.key("state")
	state := openObject(o.b)
	for _, key := range slices.Sorted(maps.Keys(c.State)) {
		state.string(Escape(key), c.State[key])
	}
	o.b = state.close()
	o.key("open")
	o.b = appendArray(o.b, c.Open, func(e Event, b []byte) []byte { return e.appendJSON(b) })
	return o.close()
}

func (s Summary) appendJSON(b []byte) []byte {
	o := openObject(b)
	o.text("type", "end")
	o.key("cursor")
	o.b = s.Cursor.appendJSON(o.b)
	o.key("skipped")
	skipped := openObject(o.b)
	for _, cause := range slices.Sorted(maps.Keys(s.Skipped)) {
		skipped.int(Escape(cause), int64(s.Skipped[cause]))
	}
	o.b = skipped.close()
	if s.HookExit != 0 {
		o.int("hook_exit", int64(s.HookExit))
	}
	return o.close()
}
