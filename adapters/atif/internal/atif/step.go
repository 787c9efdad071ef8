package atif

import (
	"strconv"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/sdk/adapter"
)

// writer turns the steps of one document into events.
type writer struct {
	out      *adapter.Events
	run      adapter.Event
	terminus bool
	// id and time are those of the step at hand.
	id, time string
	// running holds the commands that had not ended when their call did, by the id of their process.
	running map[string]*adapter.Event
}

// add completes an event of the step at hand. N tells it from others of its type.
func (w *writer) add(n int, e adapter.Event) adapter.Event {
	e.Trajectory, e.ID, e.Time = w.run.ID, w.id+"-"+string(e.Type)+"-"+strconv.Itoa(n), w.time
	w.out.Add(e)
	return e
}

func (w *writer) step(step adapter.Value) {
	message := escaped.TrimSpace(escaped.Content(step.Get("message")))
	switch source := step.Get("source").String(); source {
	case "system":
	case "user":
		typed := harness.TypedParts(step.Get("message"))
		if w.terminus {
			message = task(message)
			typed = harness.Typed(message)
		}
		// Harbor drops the marks by which Claude Code and Codex tell a skill's text from a prompt.
		isSkill := w.skill(0, message) || escaped.HasPrefix(message, "Base directory for this skill: ", `<skill>\n<name>`)
		delegated := w.run.Parent != "" || step.Get("extra", "is_sidechain").Bool()
		if !isSkill && typed != "" && !delegated {
			w.add(0, adapter.Event{Type: adapter.PromptEvent, Text: typed})
		}
	case "agent":
		w.agent(step, message)
	default:
		w.out.Skip("step from an unknown source " + strconv.Quote(source))
	}
}

func (w *writer) agent(step adapter.Value, message adapter.Text) {
	calls := decodeCalls(step)
	if w.terminus {
		screen := shared(step)
		if len(calls) == 0 {
			message, calls = decodeResponse(message, screen)
		}
		divideScreen(screen, calls)
	}
	if message != "" {
		w.add(0, adapter.Event{Type: adapter.ReplyEvent, Text: message})
	}
	for i, c := range calls {
		w.call(i, c)
	}
	metrics := step.Get("metrics")
	cached := metrics.Get("cached_tokens").Int()
	tokens := adapter.Tokens{Input: max(0, metrics.Get("prompt_tokens").Int()-cached), Cached: cached, Output: metrics.Get("completion_tokens").Int()}
	if tokens != (adapter.Tokens{}) {
		w.add(0, adapter.Event{Type: adapter.UsageEvent, Tokens: tokens})
	}
}

// skill reports whether the text is that of a skill with a marker.
func (w *writer) skill(n int, text adapter.Text) bool {
	m, found := adapter.FindMarker(text)
	if found {
		w.add(n, adapter.Event{Type: adapter.SkillEvent, Name: m.Name, Side: m.Side, SHA: m.SHA, Text: text})
	}
	return found
}
