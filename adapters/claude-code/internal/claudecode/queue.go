package claudecode

import (
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// queuedCommand reads a message that reached the model in the middle of a turn.
func (p *parser) queuedCommand(r row, attachment adapter.Value) {
	text := escaped.Content(attachment.Get("prompt"))
	p.taskNotification(text)
	mode := attachment.Get("commandMode").Text()
	if (mode == "" || mode == "prompt") && !attachment.Get("isMeta").Bool() && byPerson(r, attachment.Get("origin")) {
		p.prompt(r, r.id, typedPart(text), "")
	}
}

// queueOperation follows the queue of messages that wait for the model. A
// dequeued message gets a user row. A removed one was given to the model in the
// middle of a turn, and in older versions the queue is the only trace of it.
func (p *parser) queueOperation(r row) {
	isQueued := func(e *adapter.Event) bool { return e.Type == adapter.PromptEvent }
	switch r.Get("operation").Text() {
	case "enqueue":
		text := escaped.Content(r.Get("content"))
		p.taskNotification(text)
		// Some versions log the start of a task here, and never take it out.
		if !escaped.HasPrefix(text, `{\"task_id\":`) {
			e := r.event(adapter.PromptEvent)
			if !escaped.HasPrefix(text, "/") { // a slash command waits for the turn to end
				e.Text = typedPart(text)
			}
			p.hold(e)
		}
	case "dequeue":
		p.takeFirst(isQueued)
	case "remove":
		if e, _ := p.takeFirst(isQueued); e.Text != "" && !attachesQueuedCommands(p.state[keyVersion]) {
			p.add(e)
		}
	case "popAll": // the person took the messages back to edit them
		p.open = slices.DeleteFunc(p.open, func(e adapter.Event) bool { return isQueued(&e) && e.Text != "" })
	}
}

// attachesQueuedCommands reports whether a version writes queued_command
// attachments. 2.1.91 does not, and 2.1.101 does.
func attachesQueuedCommands(version string) bool {
	var parts []int
	for part := range strings.SplitSeq(version, ".") {
		if n := escaped.Number(adapter.Text(part)); n != nil {
			parts = append(parts, *n)
		}
	}
	return slices.Compare(parts, []int{2, 1, 100}) >= 0
}
