package claudecode

import (
	"slices"

	"github.com/knack/knack/adapters/internal/turns"
	"github.com/knack/knack/sdk/adapter"
)

// parser reads one transcript. All that it remembers is in the cursor.
type parser struct {
	out  *adapter.Events
	path string

	state map[string]string
	runs  map[string]*run
	// open holds what a later row will complete: calls, the edits and skill
	// loads that they ask for, and prompts that wait in the queue.
	open  []adapter.Event
	chain chain
	turns *turns.History
}

// Keys of the state. Those that end in a colon are followed by an ID.
const (
	keySession = "session" // of the latest row of the main conversation
	keyVersion = "version" // of Claude Code, in the latest row
	keyUsage   = "usage"   // the latest message ID and token counts
	keySlash   = "slash"   // the slash command whose expansion comes next
	keyShell   = "shell"   // the person's command whose output comes next
	keyInline  = "inline"  // the latest sub-agent without an ID
	keyHook    = "hook"    // the code with which knack's hook failed after the latest command
	keyTurns   = "turns"   // the latest turns
	keyLeadIn  = "lead-in" // this and the next two are the fields of the chain
	keyBranch  = "branch"
	keyLinked  = "linked"
	keyActive  = "active:" // a trajectory that has events
	keyFork    = "fork:"   // a fork whose start is not yet known: the best guess
	keyChain   = "chain:"  // the last row of a sub-agent without an ID: its trajectory
	keyTask    = "task:"   // a background task: the call that started it
)

// maxOpen bounds the cursor of a log in which many calls never end.
const maxOpen = 256

func resume(in *adapter.Source, out *adapter.Events) *parser {
	state := in.Cursor.State
	return &parser{
		out: out, path: in.Path, state: state, runs: map[string]*run{}, open: in.Cursor.Open,
		chain: parseChain(state), turns: turns.Parse(state[keyTurns]),
	}
}

func (p *parser) cursor() adapter.Cursor {
	for _, r := range p.runs {
		for key, field := range r.fields() {
			p.state[key] = *field
		}
	}
	p.chain.save(p.state)
	p.state[keyTurns] = p.turns.String()
	return adapter.Cursor{State: p.state, Open: p.open}
}

// add writes an event, after its trajectory if that is new or has changed.
func (p *parser) add(e adapter.Event) {
	if r := p.run(e.Trajectory, ""); !r.written {
		p.out.Add(r.Event)
		r.written, p.state[keyActive+r.ID] = true, "yes"
	}
	if e.Type == adapter.PromptEvent && e.Trajectory == p.state[keySession] {
		p.turns.Prompted(e.ID)
	}
	p.out.Add(e)
}

func (p *parser) hold(e adapter.Event) {
	if len(p.open) >= maxOpen {
		p.open = slices.Delete(p.open, 0, 1)
	}
	p.open = append(p.open, e)
}

// take removes and returns the open event with this type and ID.
func (p *parser) take(kind adapter.EventType, id string) (adapter.Event, bool) {
	return p.takeFirst(func(e *adapter.Event) bool { return e.ID == id && e.Type == kind })
}

func (p *parser) takeFirst(match func(*adapter.Event) bool) (adapter.Event, bool) {
	for i := range p.open {
		if match(&p.open[i]) {
			e := p.open[i]
			p.open = slices.Delete(p.open, i, i+1)
			return e, true
		}
	}
	return adapter.Event{}, false
}

// pop removes and returns a value of the state.
func (p *parser) pop(key string) string {
	value := p.state[key]
	delete(p.state, key)
	return value
}
