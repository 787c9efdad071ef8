package plugins

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/knack/knack/sdk/adapter"
)

// exchange frames one source for a guest and reads the guest's answer.
type exchange struct {
	agent     string
	next      func() (Record, error, bool)
	sink      func(adapter.Event) error
	allowance *allowance

	input         *bytes.Buffer
	begun, framed bool   // whether any input was read, and all of it is in the buffer
	partial       []byte // an output line that is not yet whole

	summary    adapter.Summary
	damagedIDs int
	hostErr    error // from next or sink, and so no fault of the guest's
	done       chan struct{}
}

func newExchange(input *bytes.Buffer, source adapter.Source, next func() (Record, error, bool), sink func(adapter.Event) error) (*exchange, error) {
	input.Reset()
	x := &exchange{input: input, next: next, sink: sink, done: make(chan struct{})}
	encoder := json.NewEncoder(input)
	encoder.SetEscapeHTML(false)
	return x, encoder.Encode(map[string]adapter.Source{"source": source})
}

// read gives io.EOF to a guest that reads on without having ended the source.
func (x *exchange) read(p []byte) (int, error) {
	defer x.allowance.pause()()
	x.begun = true
	for !x.framed && x.input.Len() < len(p) {
		record, err, ok := x.next()
		switch {
		case err != nil:
			x.hostErr = err
			return 0, err
		case ok:
			x.frame(record)
		default:
			x.input.WriteString(`{"end":true}` + "\n")
			x.framed = true
		}
	}
	if x.input.Len() == 0 {
		return 0, io.EOF
	}
	n, _ := x.input.Read(p) // not empty, so no error
	x.allowance.grow(n)
	return n, nil
}

func (x *exchange) frame(r Record) {
	b := append(x.input.AvailableBuffer(), '{')
	if r.Line > 0 {
		b = append(strconv.AppendInt(append(b, `"line":`...), int64(r.Line), 10), ',')
	}
	if r.Name != "" {
		b = append(append(append(b, `"name":"`...), adapter.Escape(r.Name)...), `",`...)
	}
	x.input.Write(append(b, `"data":`...))
	x.input.Write(r.Data)
	x.input.WriteString("}\n")
}

func (x *exchange) write(p []byte) (ended bool, err error) {
	if err := x.allowance.spend(len(p)); err != nil {
		return false, err
	}
	defer x.allowance.pause()()
	for len(p) > 0 && !ended {
		line, rest, whole := bytes.Cut(p, []byte("\n"))
		if len(x.partial) > 0 || !whole {
			x.partial = append(x.partial, line...)
			line = x.partial
		}
		if p = rest; !whole {
			break
		}
		if ended, err = x.take(line); err != nil {
			return false, err
		}
		x.partial = x.partial[:0]
	}
	if ended && (!x.framed || x.input.Len() > 0) {
		return false, errors.New("it ended a source that it had not read")
	}
	return ended, nil
}

// take handles one line of output.
func (x *exchange) take(line []byte) (ended bool, err error) {
	var event adapter.Event
	if !fastjson.Valid(line) || !utf8.Valid(line) || event.UnmarshalJSON(line) != nil {
		return false, errors.New("it wrote a line that is not JSON")
	}
	if event.Type == "end" {
		const maxSummary = 4 << 20
		if len(line) > maxSummary {
			return false, errors.New("its cursor is over 4 MiB")
		}
		if err := json.Unmarshal(line, &x.summary); err != nil {
			return false, fmt.Errorf("it wrote a malformed end line: %w", err)
		}
		if x.damagedIDs > 0 {
			if x.summary.Skipped == nil {
				x.summary.Skipped = map[string]int{}
			}
			x.summary.Skipped[causeDamagedID] = x.damagedIDs
		}
		return true, nil
	}
	if err := checkEvent(event); err != nil {
		return false, fmt.Errorf("it wrote an invalid event: %w", err)
	}
	if event.Agent != "" && event.Agent != x.agent {
		return false, fmt.Errorf("it claimed a session of the agent %.40q, and may write only its own", event.Agent)
	}
	if hasDamagedID(event) {
		x.damagedIDs++
		return false, nil
	}
	x.hostErr = x.sink(event)
	return false, x.hostErr
}
