package codex

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/turns"
	"github.com/knack/knack/sdk/adapter"
)

// parser reads one rollout. All that it remembers is in the cursor.
type parser struct {
	out  *adapter.Events
	path string

	state map[string]string
	// run is the trajectory. It has no ID until the first record is read.
	run adapter.Event
	// written says that run is in this part's output as it is now.
	written bool
	open    []*openCall
	// ended holds the IDs of the calls that ended last.
	ended []string
	turns *turns.History
}

// openCall is a command or tool call that has not ended.
type openCall struct {
	adapter.Event
	// edits are what the call's patch will have changed if it applies.
	edits []adapter.Event
	// stale says that the call has changed since it was written. Writing it at
	// each poll would repeat all its output each time.
	stale bool
}

// Keys of the state. Those that end in a colon are followed by an ID.
const (
	keyCwd       = "cwd"       // of the current turn
	keySubagent  = "subagent"  // no person writes to this thread
	keyFirstOwn  = "first"     // the ordinal of the first row that is not inherited
	keyCopying   = "copying"   // while inherited rows go by: the latest time
	keyItemised  = "itemised"  // each command that ran gets a CommandExecution item
	keyAnnounced = "announced" // each prompt gets an event of Codex's own
	keyPrompt    = "prompt"    // the latest prompt that no such event has confirmed
	keySender    = "sender"    // the program that sends the prompts, if one does
	keyTurns     = "turns"     // the latest turns
	keyShell     = "shell"     // the person's latest command came as an event
	keyTotal     = "total"     // the thread's tokens at the latest count
	keyMetered   = "metered"   // each response gets a usage record
	keyEnded     = "ended"     // the calls that ended last
	keyProcess   = "process:"  // a running process: its command
	keyPoll      = "poll:"     // a write_stdin call: the command that it continues
	keyScript    = "script:"   // an exec or wait call: the calls that its script makes
	keyCell      = "cell:"     // a script that is still running: the same
	keyStep      = "step:"     // a call that a script makes: how to know its end

	yes = "yes"
)

const (
	// maxOpen bounds the cursor of a log in which many calls never end.
	maxOpen = 64
	// maxEnded is how many calls can end between a call's output and its end event.
	maxEnded = 32
)

func resume(in *adapter.Source, out *adapter.Events) *parser {
	p := &parser{out: out, path: in.Path, state: in.Cursor.State, turns: turns.Parse(in.Cursor.State[keyTurns])}
	p.run.Type, p.ended = adapter.TrajectoryEvent, strings.Fields(p.state[keyEnded])
	for key, field := range p.runFields() {
		*field = p.state[key]
	}
	for _, e := range in.Cursor.Open {
		if e.Type != adapter.EditEvent {
			p.open = append(p.open, &openCall{Event: e})
		} else if len(p.open) > 0 {
			last := p.open[len(p.open)-1]
			last.edits = append(last.edits, e)
		}
	}
	return p
}

// runFields maps keys of the state to the fields of the run that they keep.
func (p *parser) runFields() map[string]*string {
	return map[string]*string{
		"run.id": &p.run.ID, "run.parent": &p.run.Parent, "run.started": &p.run.Time,
		"run.cwd": &p.run.Cwd, "run.remote": &p.run.Remote, "run.branch": &p.run.Branch, "run.model": &p.run.Model,
	}
}

func (p *parser) suspend() {
	cursor := adapter.Cursor{State: p.state}
	p.state[keyTurns], p.state[keyEnded] = p.turns.String(), strings.Join(p.ended, " ")
	for key, field := range p.runFields() {
		p.state[key] = *field
	}
	for _, c := range p.open {
		if c.stale {
			p.add(c.Event)
		}
		cursor.Open = append(append(cursor.Open, c.Event), c.edits...)
	}
	p.out.SetCursor(cursor)
}

// event starts an event, named after its line: few records have an ID.
func (p *parser) event(kind adapter.EventType, r row) adapter.Event {
	p.ensureRun(r)
	return adapter.Event{Type: kind, Trajectory: p.run.ID, ID: p.run.ID + "-" + strconv.Itoa(r.line), Time: r.time}
}

func (p *parser) add(e adapter.Event) {
	if !p.written {
		p.writeRun()
	}
	p.out.Add(e)
}

// begin writes a call with an unknown status, which fixes its place in the
// order, and keeps it open.
func (p *parser) begin(c *openCall) {
	if len(p.open) >= maxOpen {
		p.end(p.open[0])
	}
	c.Status = adapter.Unknown
	p.add(c.Event)
	p.open = append(p.open, c)
}

// end writes a call as it is now, and forgets it.
func (p *parser) end(c *openCall) {
	p.add(c.Event)
	if c.Type == adapter.CommandEvent {
		p.skillReads(c.Event)
	}
	p.forget(c)
}

func (p *parser) forget(c *openCall) {
	p.open = slices.DeleteFunc(p.open, func(o *openCall) bool { return o == c })
	delete(p.state, keyStep+c.ID)
	maps.DeleteFunc(p.state, func(key, id string) bool { return id == c.ID && strings.HasPrefix(key, keyProcess) })
	p.ended = append(p.ended[max(0, len(p.ended)-maxEnded+1):], c.ID)
}

func (p *parser) hasEnded(id string) bool { return slices.Contains(p.ended, id) }

// find returns the open call with this ID, or nil.
func (p *parser) find(id string) *openCall {
	for _, c := range p.open {
		if c.ID == id {
			return c
		}
	}
	return nil
}

// pop removes and returns a value of the state.
func (p *parser) pop(key string) string {
	value := p.state[key]
	delete(p.state, key)
	return value
}
