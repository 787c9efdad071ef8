package opencode

import (
	"cmp"

	"github.com/knack/knack/sdk/adapter"
)

// An undo first only marks the session with the message that it goes back to. The next
// prompt deletes that message and the later ones, which knack may have stored by then.
// So each prompt says which one it follows.

// follows returns the value for the Follows of an event that comes now.
func (w *writer) follows() string { return cmp.Or(w.lastPromptID, w.session.id) }

// revertAt returns the event for an undo of the given message and all later ones.
// It has to be written after them.
func (w *writer) revertAt(m *message) adapter.Event {
	last := w.session.messages[len(w.session.messages)-1]
	e := w.event(adapter.InterruptEvent, last, "revert-"+decimal(m.created()), 0)
	e.Follows = w.follows()
	return e
}
