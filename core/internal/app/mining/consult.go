package mining

import (
	"context"
	"errors"
	"fmt"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// consultation is a model's work on one project. Each answer is saved as it arrives, so the work can stop at any point.
type consultation struct {
	*Pass
	*MinedProject
	// counted is true if a call was only counted for the estimate, so the work is still to do.
	counted bool
	// unlocks is true if the home's lock is given up during calls. Once ended is set, nothing more may be sent or stored.
	unlocks bool
	ended   error
}

// consultOn counts the calls that a project is due, and takes the replies that are cached.
func (p *Pass) consultOn(ctx context.Context, m *MinedProject) store.ModelWork {
	if p.advisor == nil {
		return ""
	}
	delete(p.advisor.unmined, m.ID)
	before := p.advisor.Client.Used()
	defer func() {
		if counted := p.advisor.Client.Used().Minus(before); counted.Calls == 0 || p.DryRun {
			p.svc.counted.Delete(m.ID)
		} else {
			p.svc.counted.Store(m.ID, counted)
		}
	}()
	last, consulted := p.advisor.outcomes[m.ID]
	if consulted && (last.work == store.ModelPending || last.events == m.events()) {
		return last.work
	}
	work := store.ModelPending
	if p.advisor.halted == nil {
		work = (&consultation{Pass: p, MinedProject: m}).run(ctx)
	}
	if consulted && work == store.ModelPending {
		return "" // the skills take what the model has answered, and the next pass counts the calls for what came meanwhile
	}
	return work
}

// run has the model split, judge and write what it has not seen of the project.
func (c *consultation) run(ctx context.Context) store.ModelWork {
	const mostFaults = 3
	m := c.MinedProject
	m.Notes.Asked = domain.Union(m.Notes.Asked, nil)
	err := c.split(ctx)
	if err == nil {
		err = c.judge(ctx)
	}
	if err == nil {
		err = c.write(ctx)
	}
	switch {
	case c.ended != nil, err == nil && c.counted:
		return store.ModelPending
	case err == nil:
		m.Notes.Faults, m.Notes.Halts = 0, 0
	case isUseless(err):
		m.Notes.Faults++
	default:
		m.Notes.Halts++
	}
	if err != nil && m.Notes.Faults >= mostFaults {
		m.Notes.Faults = 0
		c.warn(err, "that was the third pass in a row, so the skills go ahead without the model")
		err = nil
	}
	if err = errors.Join(err, c.save()); err == nil {
		return store.ModelDone
	}
	if c.advisor.halted == nil {
		c.warn(err, "the work stays pending")
	}
	return store.ModelPending
}

func (c *consultation) warn(err error, consequence string) {
	c.Skipped = append(c.Skipped, client.Problem{Path: c.ID, Reason: consequence + ": " + err.Error()})
}

func (c *consultation) save() error {
	if c.counted {
		return nil
	}
	return c.Store.Notes.Put(c.ID, c.Notes)
}

// once has the model redo work that the built-in stage has already done, unless the model has seen this input at this size. If
// the reply is unusable, the built-in result stays and the pass goes on.
func (c *consultation) once(stage model.Stage, id string, size int, work func() error) error {
	key := AskedKey(stage, id)
	if !c.advisor.Client.Serves(stage) || c.Notes.Asked[key] == size {
		return nil
	}
	switch err := c.advisor.recordResult(work()); {
	case errors.Is(err, model.ErrNotAsked):
		c.counted = true
		return nil
	case c.advisor.halted != nil, c.ended != nil:
		return err
	case err != nil:
		c.warn(err, fmt.Sprintf("the built-in stage did the %s of %s", stage, id))
	}
	c.Notes.Asked[key] = size
	return c.save()
}

// AskedKey names a piece of work in [domain.Notes.Asked].
func AskedKey(stage model.Stage, id string) string { return string(stage) + "/" + id }

func (c *consultation) split(ctx context.Context) error {
	for _, s := range c.Sessions {
		if err := c.once(model.Split, s.ID, s.Length(), func() error { return c.cutSession(ctx, c, s) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *consultation) judge(ctx context.Context) error {
	adopted := c.adoptedMarkers(c.Project.Project)
	for _, f := range familiesOf(c.Sessions) {
		if len(f.skills(nil)) > 0 {
			if err := c.once(model.Judge, f.key, f.length(), func() error { return c.score(ctx, c.advisor, f, adopted) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// write sends the dossier to the model, if enough in it is new.
func (c *consultation) write(ctx context.Context) error {
	if !c.advisor.Client.Serves(model.Write) || c.Supplied(c.Project.Project) {
		return nil
	}
	desk := c.deskOf(c.MinedProject)
	if err := c.Err(); err != nil || !desk.Due() {
		return err
	}
	result, err := desk.Consult(ctx, c.advisor.Client)
	switch {
	case c.ended != nil:
		return c.ended
	case errors.Is(err, model.ErrNotAsked):
		c.counted = true
		return nil
	case isUseless(err):
		return err // a bad reply about this project need not halt the others
	case c.advisor.recordResult(err) != nil:
		return err
	}
	c.warnOfRefused(result.Refused)
	if result.Empty {
		c.warn(errors.New("if you agree, `knack mine` lists its skills for you to retire"), "the model found nothing worth a line, so nothing was changed")
	}
	p := c.Pass
	if c.unlocks { // the skills may have changed during the call
		if p, err = c.svc.passes.Begin(false); err != nil {
			return err
		}
	}
	_, err = p.markUnwanted(c.Project.Project, result.Empty)
	return err
}

func (c *consultation) warnOfRefused(refused []writing.Refused) {
	if len(refused) > 0 {
		c.warn(refused[0].Refusal, fmt.Sprintf("the check refused %d of the model's lines, such as %.80q", len(refused), refused[0].Text))
	}
}
