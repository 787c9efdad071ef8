package mining

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// The home's lock is given up during each call of a model, so other passes and decisions run meanwhile. The reply is about the
// project as it was mined before. It is kept even if sessions have arrived since, or a busy project would never get one.

// errOvertaken says that a reply was dropped, because of what happened during the call. The model is asked again.
var errOvertaken = errors.New("the project changed during the model's call")

// witnessKey names a made-up entry in the cache of replies. Whatever erases or masks text empties that cache, so a reply is safe
// to keep only if the entry has outlasted the call.
const witnessKey = "witness"

// Unlocked gives up the home's lock while it runs call. If it fails, the lock is no longer held.
type Unlocked func(call func()) error

// outcome is what came of a model's work on a project, when that had so many events.
type outcome struct {
	work   store.ModelWork
	events int
}

// Consult has the model do the work on some projects that the pass has only estimated, and stores its answers. The pass is then
// out of date, and a new one must [Pass.TakeOver].
func (p *Pass) Consult(ctx context.Context, pending []string, unlocked Unlocked) (_ client.Spend, err error) {
	p.advisor = newAdvisor(p.svc.model.Counting())
	if p.advisor == nil { // the person has just withdrawn their writer
		return client.Spend{}, nil
	}
	for i := 0; i < len(pending) && err == nil && p.advisor.halted == nil; i++ {
		p.Progress(client.Progress{Stage: client.StageDistil, Done: i, Total: len(pending)})
		err = cmp.Or(p.consultUnlocked(ctx, pending[i], unlocked), ctx.Err())
	}
	for id := range p.advisor.outcomes {
		if err == nil {
			err = p.Store.Unmined.Put(id, struct{}{})
		}
	}
	return client.Spend(p.advisor.Client.Used()), err
}

// InTurn lists the projects that wait for the model. Those at which its work has often stopped come last, so that a project
// whose request the server always refuses holds up the others for only one pass.
func (p *Pass) InTurn() ([]string, error) {
	pending, err := AwaitingModel(p.Store)
	halts := map[string]int{}
	for _, id := range pending {
		notes, _, _ := p.Store.Notes.Get(id) // mining the project reports the error
		halts[id] = notes.Halts
	}
	slices.SortStableFunc(pending, func(a, b string) int { return halts[a] - halts[b] })
	return pending, err
}

// TakeOver has the pass make skills of the answers that another has stored. It only counts any further calls.
func (p *Pass) TakeOver(consulted *Pass) {
	if p.advisor != nil && consulted.advisor != nil {
		p.advisor.halted, p.advisor.outcomes = consulted.advisor.halted, consulted.advisor.outcomes
		p.ReuseEstimates()
	}
}

func (p *Pass) consultUnlocked(ctx context.Context, id string, unlocked Unlocked) error {
	fresh, err := p.svc.passes.Begin(false)
	if err != nil {
		return err
	}
	m, err := fresh.mineStored(ctx, id, id)
	if errors.Is(err, fault.ErrNotFound) { // it was forgotten during an earlier call
		return nil
	} else if p.PutOff(id, err); err != nil {
		p.svc.counted.Delete(id) // or each pass would find calls due, and ask for another
		return p.Away
	}
	witness := rand.Text()
	if err := p.Store.Ledger().KeepReply(witnessKey, witness, time.Now()); err != nil {
		return err
	}
	fresh.advisor = p.advisor
	c := &consultation{Pass: fresh, MinedProject: m, unlocks: true}
	p.advisor.Client.Around(func(call func()) error {
		if c.ended == nil {
			c.ended = c.callUnlocked(unlocked, call, witness)
		}
		return c.ended
	})
	work := c.run(ctx)
	if errors.Is(c.ended, errOvertaken) {
		return nil
	}
	p.advisor.outcomes[id], p.Skipped = outcome{work, m.events()}, append(p.Skipped, fresh.Skipped...)
	return c.ended
}

// callUnlocked makes a call, and returns an error if its reply must not be kept.
func (c *consultation) callUnlocked(unlocked Unlocked, call func(), witness string) error {
	before, err := c.storedReply()
	if err != nil {
		return err
	}
	if err := unlocked(call); err != nil {
		return err
	}
	after, err := c.storedReply()
	kept, _, unread := c.Store.Ledger().Reply(witnessKey)
	_, exists, unfound := c.Store.Projects.Get(c.ID)
	if err = cmp.Or(err, unread, unfound); err == nil && (kept != witness || !exists || !reflect.DeepEqual(before, after)) {
		return errOvertaken
	}
	return err
}

// storedReply returns the part of the project's notes that a writer's reply replaces, as one from `knack propose` does.
func (c *consultation) storedReply() (domain.Notes, error) {
	notes, _, err := c.Store.Notes.Get(c.ID)
	notes.Asked, notes.Faults, notes.Halts = nil, 0, 0
	return notes, err
}

// Split is the model's, but gives no atoms for a session that has grown since it was mined.
func (c *consultation) Split(ctx context.Context, run domain.Run) ([]domain.Atom, error) {
	atoms, err := c.advisor.Split(ctx, run)
	if err != nil || atoms == nil || !c.unlocks {
		return atoms, err
	}
	if events, err := c.Store.Events(run.Ref); err != nil || len(events) != len(run.Events) {
		return nil, err
	}
	return atoms, nil
}

// events counts those of all its sessions.
func (m *MinedProject) events() int { return family{members: m.Sessions}.length() }
