package observe

import (
	"github.com/klauspost/compress/snappy"

	"github.com/knack/knack/core/internal/distill/codec"
)

// keeping says how a digest keeps a call's output.
type keeping int32

const (
	// atHand is for the outputs that every pass reads: those of failures.
	atHand keeping = iota
	// packed is for those of other work, which are compressed until one of the session's is asked for.
	packed
	// leftOut is for most of a log: what commands such as cat and grep printed.
	leftOut
)

// OptionRefused is in what a utility prints when it lacks an option. A digest keeps every output that has it at hand.
const OptionRefused = " option -- "

func (c *Call) keeping() keeping {
	switch {
	case c.kept != atHand || c.output == "" || c.Failed || c.refusesOption:
		return c.kept
	case len(c.work) > 0:
		return packed
	}
	return leftOut
}

// Output returns what the call printed, unless that shows a skill.
func (c *Call) Output() string {
	if c.kept == packed {
		c.Session.log.unpacking.Do(c.Session.unpack)
	}
	if c.kept == leftOut || (c.kept == packed && c.output == "") { // the second is for a damaged digest
		return c.Session.event(c.Position()).Output
	}
	return c.output
}

func (s *Session) codePacked(c *codec.Coder) {
	for _, call := range s.Calls {
		if call.keeping() == packed {
			c.String(&call.output)
		}
	}
}

func (s *Session) pack() { s.log.packed = string(snappy.Encode(nil, codec.Write(s.codePacked))) }

func (s *Session) unpack() {
	if outputs, err := snappy.Decode(nil, []byte(s.log.packed)); err == nil {
		codec.Read(string(outputs), s.codePacked)
	}
}
