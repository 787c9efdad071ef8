package ingest

import (
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/adapter"
)

// How many bytes of a text are stored. Lessons come from prompts and commands,
// so the rest need only show a person what went on.
const (
	fullLimit  = 32 << 10
	replyLimit = 4 << 10
	briefLimit = 1 << 10
)

func (in *Ingester) keep(text string, limit int) string {
	return in.redactor.Text(in.redactor.Clip(text, limit))
}

func (in *Ingester) redactEvent(e domain.Event) domain.Event {
	textLimit, outputLimit := fullLimit, fullLimit
	switch {
	case e.Type == adapter.ReplyEvent:
		textLimit = replyLimit
	case e.Type == adapter.ToolEvent && !e.AsksKnack(): // what knack said is needed whole, to tell it from what the agent found
		outputLimit = briefLimit
	}
	e.Output = redact.Answer(e.Command, e.Output)
	e.Text, e.Command, e.Output = in.keep(e.Text, textLimit), in.keep(e.Command, fullLimit), in.keep(e.Output, outputLimit)
	for _, field := range []*string{&e.Description, &e.Cwd, &e.Path, &e.Diff, &e.Name, &e.Input, &e.Side, &e.SHA} {
		*field = in.keep(*field, briefLimit)
	}
	for i, name := range e.Names {
		e.Names[i] = in.keep(name, briefLimit)
	}
	return e
}

func (in *Ingester) redactHeader(e adapter.Event) domain.Header {
	h := domain.Header{Parent: e.Parent, Cwd: e.Cwd, Remote: e.Remote, Branch: e.Branch, Model: e.Model, Started: domain.ParseTime(e.Time)}
	for _, field := range []*string{&h.Cwd, &h.Remote, &h.Branch, &h.Model} {
		*field = in.keep(*field, briefLimit)
	}
	return h
}

func (in *Ingester) redactCursor(c adapter.Cursor) adapter.Cursor {
	state := make(map[string]string, len(c.State))
	for key, value := range c.State {
		state[in.redactor.Text(key)] = in.redactor.Text(value)
	}
	c.State = state
	for i, open := range c.Open {
		c.Open[i] = in.redactEvent(domain.FromWire(open)).Wire(open.Trajectory)
	}
	return c
}
