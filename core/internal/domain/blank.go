package domain

import "github.com/knack/knack/sdk/adapter"

const blankName = "(left out)"

// Blank returns a placeholder for a private event: a tool call that says only what kind of event it was. It keeps the event's
// place in the order.
func (e Event) Blank(kind adapter.EventType) Event {
	return Event{Type: adapter.ToolEvent, ID: e.ID, Time: e.Time, Name: blankName, Input: string(kind), Status: adapter.Unknown}
}

// IsBlank reports whether e stands in for a private event.
func (e Event) IsBlank() bool { return e.Type == adapter.ToolEvent && e.Name == blankName }

// NewBlanks returns the events that are blank in after, and were not blank at the same index in before.
func NewBlanks(before, after []Event) (blanks []Event) {
	for i, e := range before {
		if after[i].IsBlank() && !e.IsBlank() {
			blanks = append(blanks, after[i])
		}
	}
	return blanks
}
