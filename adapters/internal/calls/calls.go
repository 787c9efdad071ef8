// Package calls joins tool calls to their results, for logs that hold the two in separate records.
package calls

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

// kept is the number of events that may wait for a result. It bounds the cursor.
const kept = 128

// background parts the ID of a kept command from the hash of its new key.
const background = "~"

// Call is a command or tool event, with the edits that it makes if it succeeds.
type Call struct {
	adapter.Event
	edits []adapter.Event
}

// New makes a call of an event whose ID is unique in its session. The key is the id by which the result will name
// the call. Models choose such ids, so they may repeat or be too long for an event, and only a hash goes into the ID.
func New(e adapter.Event, key string, changes ...toolcall.Change) Call {
	e.ID, e.Status = e.ID+suffix(key), adapter.Unknown
	c := Call{Event: e}
	for i, change := range changes {
		if change.Path != "" {
			c.edits = append(c.edits, adapter.Event{
				Type: adapter.EditEvent, Trajectory: e.Trajectory, ID: e.ID + "." + strconv.Itoa(i), Time: e.Time,
				Path: change.Path, Diff: change.Diff,
			})
		}
	}
	return c
}

// Write writes a call that has its result. One that edited files is written as its edits.
func (c Call) Write(out *adapter.Events) {
	if c.Status != adapter.OK || len(c.edits) == 0 {
		out.Add(c.Event)
		return
	}
	for _, edit := range c.edits {
		out.Add(edit)
	}
}

// Skill starts a skill event for what the call loaded. The label tells it from the call's other events.
func (c Call) Skill(label string) adapter.Event {
	return adapter.Event{Type: adapter.SkillEvent, Trajectory: c.Trajectory, ID: c.ID + "-" + label, Time: c.Time}
}

// Waiting holds the calls that have no result yet, each followed by its edits. It can be a cursor's Open.
type Waiting []adapter.Event

// Add writes a call as it stands, and keeps it for its result. A call that edits is not written yet, since its edits
// would not replace it.
func (w *Waiting) Add(c Call, out *adapter.Events) {
	if len(c.edits) == 0 {
		out.Add(c.Event)
	}
	w.push(append([]adapter.Event{c.Event}, c.edits...)...)
}

// Keep holds a command that went on in the background, under the key by which later records will name it.
func (w *Waiting) Keep(c Call, key string) {
	c.ID += background + suffix(key)
	w.push(c.Event)
}

func (w *Waiting) push(events ...adapter.Event) {
	*w = append(*w, events...)
	*w = (*w)[max(0, len(*w)-kept):]
}

// Take removes and returns the latest call with this key.
func (w *Waiting) Take(key string) (Call, bool) {
	all, wanted := *w, suffix(key)
	for i, e := range slices.Backward(all) {
		if !strings.HasSuffix(e.ID, wanted) {
			continue
		}
		end := i + 1
		for end < len(all) && all[end].Type == adapter.EditEvent {
			end++
		}
		e.ID = strings.TrimSuffix(e.ID, background+wanted)
		c := Call{Event: e, edits: slices.Clone(all[i+1 : end])}
		*w = slices.Delete(all, i, end)
		return c, true
	}
	return Call{}, false
}

func suffix(key string) string {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(key)) // a hash never fails
	return "-" + strconv.FormatUint(uint64(hash.Sum32()), 36)
}

// Exited records a command's exit code, and the status that follows from it.
func (c *Call) Exited(code int) {
	c.Exit, c.Status = &code, adapter.OK
	if code != 0 {
		c.Status = adapter.Failed
	}
}
