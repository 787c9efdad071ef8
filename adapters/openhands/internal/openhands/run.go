package openhands

import (
	"cmp"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/adapters/internal/localtime"
	"github.com/knack/knack/adapters/internal/toolcall"
	"github.com/knack/knack/sdk/adapter"
)

// nudges start the messages that OpenHands sends in the person's name.
var nudges = []string{
	"The task appears incomplete (iteration ",
	"Your last response did not include a function call",
	"Your previous response was blocked by the model's content filter",
	"Please continue on whatever approach you think is suitable",
}

// run gathers the events of one trajectory, since its head is complete only at the end.
type run struct {
	head   adapter.Event
	events []adapter.Event
	shell  shell
}

// add completes an event with the id and time of the record that it comes of.
func (r *run) add(record adapter.Value, e adapter.Event) {
	e.ID = idOf(record) + "-" + string(e.Type)
	if e.Type == adapter.SkillEvent { // a message may bring several
		e.ID += "-" + e.Name
	}
	e.Time = localtime.AsUTC(record.Get("timestamp").String())
	r.events = append(r.events, e)
}

// idOf returns the id of a record, which is a string in V1 and a number in V0.
func idOf(record adapter.Value) string { return strings.Trim(record.Get("id").Raw(), `"`) }

func (r *run) write(out *adapter.Events) {
	if len(r.events) == 0 || len(r.events) == 1 && r.events[0].Type == adapter.OfferedEvent {
		return
	}
	r.head.Type, r.head.Time = adapter.TrajectoryEvent, r.events[0].Time
	out.Add(r.head)
	for _, e := range r.events {
		e.Trajectory = r.head.ID
		out.Add(e)
	}
}

func (r *run) prompt(record adapter.Value, text adapter.Text) {
	if text = harness.Typed(text); text != "" && r.head.Parent == "" && !escaped.HasPrefix(text, nudges...) {
		r.add(record, adapter.Event{Type: adapter.PromptEvent, Text: text})
	}
}

func (r *run) reply(record adapter.Value, text adapter.Text) {
	if text = escaped.TrimSpace(text); text != "" {
		r.add(record, adapter.Event{Type: adapter.ReplyEvent, Text: text})
	}
}

func (r *run) usage(record adapter.Value, prompt, cached, completion int64) {
	if tokens := (adapter.Tokens{Input: max(0, prompt-cached), Cached: cached, Output: completion}); tokens != (adapter.Tokens{}) {
		r.add(record, adapter.Event{Type: adapter.UsageEvent, Tokens: tokens})
	}
}

// skill adds a skill by the marker in its text, or else by the name if there is one.
func (r *run) skill(record adapter.Value, name string, text adapter.Text) {
	m, marked := adapter.FindMarker(text)
	if !marked {
		m = adapter.Marker{Name: name}
	}
	if m.Name != "" {
		r.add(record, adapter.Event{Type: adapter.SkillEvent, Name: m.Name, Side: m.Side, SHA: m.SHA, Text: text})
	}
}

// call is an action with its observation.
type call struct {
	// action is the record that the call's events take their id and time from.
	action    adapter.Value
	tool      string
	arguments adapter.Value
	output    adapter.Text
	status    adapter.Status
}

func (r *run) tool(c call) {
	input := cmp.Or(c.arguments.Text(), adapter.Escape(c.arguments.Raw()))
	r.add(c.action, adapter.Event{Type: adapter.ToolEvent, Name: c.tool, Input: input, Output: c.output, Status: c.status})
	r.skillRead(c)
}

// skillRead notices a skill that the call read as a plain file.
func (r *run) skillRead(c call) {
	if strings.Contains(c.arguments.Raw(), "SKILL.md") {
		r.skill(c.action, "", c.output)
	}
}

// edit adds a call of the file editor, which also views files. The diff is the recorded one, if any.
func (r *run) edit(c call, diff adapter.Text) {
	text := func(key string) adapter.Text { return c.arguments.Get(key).Text() }
	diff = cmp.Or(diff, toolcall.Diff(text("old_str"), cmp.Or(text("new_str"), text("file_text"), text("content"))))
	if diff == "" || text("path") == "" || text("command") == "view" || c.status != adapter.OK {
		r.tool(c)
		return
	}
	r.add(c.action, adapter.Event{Type: adapter.EditEvent, Path: text("path").String(), Diff: diff})
}
