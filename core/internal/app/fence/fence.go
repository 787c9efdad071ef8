// Package fence finds the events of a session that happened in folders which are off limits.
package fence

import (
	"cmp"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Place is an absolute, clean path that an event touched.
type Place struct {
	Path string
	// Entered says that a command ran there. Any other place was only named.
	Entered bool
	// Origin is that of the folder around it.
	Origin Origin
}

// Fence says which places are off limits.
type Fence struct {
	// Home is what ~ and $HOME stand for.
	Home   string
	Closed func(Place) bool
}

// verdict is where an event happened. Prompts, replies and many tool calls do not say.
type verdict int

const (
	unplaced verdict = iota
	open
	closed
)

// Apply returns the events of a session that began in dir, with a blank for each that is off limits.
// Applying it again changes nothing.
//
// A prompt goes by the first work that follows it in its turn, or else by the last work before it.
// A reply may quote anything that its turn saw, so all that follow closed work in a turn are blanked.
func (f Fence) Apply(dir string, events []domain.Event) []domain.Event {
	verdicts := f.judge(dir, events)
	result := slices.Clone(events)
	var last, shell verdict // of the last work, and of the last command
	var turnClosed bool
	for i, e := range events {
		kind, blank := kindOf(e), verdicts[i] == closed
		switch {
		case verdicts[i] != unplaced:
			last, turnClosed = verdicts[i], turnClosed || blank
			if kind == adapter.CommandEvent {
				shell = last
			}
		case kind == adapter.PromptEvent:
			turnClosed = cmp.Or(firstOfTurn(events[i+1:], verdicts[i+1:]), last) == closed
			blank = turnClosed
		case kind == adapter.ToolEvent: // it may have searched the shell's folder
			blank, kind = turnClosed || shell == closed, adapter.ReplyEvent
		case kind == adapter.ReplyEvent, kind == adapter.SkillEvent:
			blank = turnClosed
		}
		if blank && !e.IsBlank() {
			result[i] = e.Blank(kind)
		}
	}
	return result
}

// kindOf returns an event's type, or the one that a blank stands for.
func kindOf(e domain.Event) adapter.EventType {
	if e.IsBlank() {
		return adapter.EventType(e.Input)
	}
	return e.Type
}

func firstOfTurn(events []domain.Event, verdicts []verdict) verdict {
	for i, e := range events {
		if verdicts[i] != unplaced || kindOf(e) == adapter.PromptEvent {
			return verdicts[i]
		}
	}
	return unplaced
}

func (f Fence) judge(dir string, events []domain.Event) []verdict {
	verdicts := make([]verdict, len(events))
	known := map[Place]bool{}
	var folders made
	isClosed := func(p Place) bool {
		p.Origin = folders.origin(p.Path)
		if _, ok := known[p]; !ok {
			known[p] = f.Closed(p)
		}
		return known[p]
	}
	for i, e := range events {
		if kind := kindOf(e); kind != adapter.CommandEvent && kind != adapter.EditEvent && kind != adapter.ToolEvent {
			continue
		}
		if e.Cwd != "" {
			dir = join(dir, e.Cwd)
		}
		found, before := f.placesOf(dir, e), folders
		switch folders = folders.after(dir, found.script); {
		case e.IsBlank() || slices.ContainsFunc(found.places, isClosed):
			// It may have copied what is off limits into any folder that was empty.
			verdicts[i], folders = closed, made{worktrees: before.worktrees}
		case e.Type != adapter.ToolEvent || found.absolute:
			verdicts[i] = open
		}
	}
	return verdicts
}
