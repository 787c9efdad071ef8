package domain

import "github.com/knack/knack/sdk/adapter"

const blankName = "(left out)"

// Blank returns what stands in for an event that is private: a tool call that
// says only what kind of event it was. It keeps the event's place in the order.
func (e Event) Blank(kind adapter.EventType) Event {
	return Event{Type: adapter.ToolEvent, ID: e.ID, Time: e.Time, Name: blankName, Input: string(kind), Status: adapter.Unknown}
}

// IsBlank reports whether e stands in for a private event.
func (e Event) IsBlank() bool { return e.Type == adapter.ToolEvent && e.Name == blankName }

// NewBlanks returns the blanks in after whose events, at the same index of before, were not blank.
func NewBlanks(before, after []Event) (blanks []Event) {
	for i, e := range before {
		if after[i].IsBlank() && !e.IsBlank() {
			blanks = append(blanks, after[i])
		}
	}
	return blanks
}
