package pipeline

import (
	"context"
	"slices"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/sdk/client"
)

// heldLock is the home's lock, which a pass may give up and take again.
type heldLock struct {
	home *home.Home
	// unlock is nil while it is not held.
	unlock func()
}

func (l *heldLock) take(ctx context.Context) (err error) {
	l.unlock, err = l.home.Lock(ctx)
	return err
}

func (l *heldLock) release() {
	if l.unlock != nil {
		l.unlock()
		l.unlock = nil
	}
}

// without runs wait while the lock is not held.
func (l *heldLock) without(ctx context.Context, wait func()) error {
	l.release()
	wait()
	return l.take(ctx)
}

// consult makes the calls that p has counted, and returns a new pass that has made skills of the answers. If another pass is
// calling the model, it waits, since that pass may lack the person's yes to a backlog. A hub in PostgreSQL needs no such yes,
// so there it leaves the calls to the other pass, and returns p.
func (svc *Service) consult(ctx context.Context, p *Pass, lock *heldLock, work *client.ModelWork) (next *Pass, err error) {
	pending, err := p.Mining.InTurn() // a project that arrives during a wait is in no estimate
	if err != nil {
		return nil, err
	}
	endTurn, err := svc.home.TakeModelTurn(ctx)
	for err == nil && endTurn == nil && svc.home.Database == nil {
		if err = lock.without(ctx, func() { svc.home.AwaitModel()() }); err == nil {
			endTurn, err = svc.home.TakeModelTurn(ctx)
		}
	}
	if err != nil || endTurn == nil {
		return p, err
	}
	defer func() { endTurn(err == nil && next.Mining.HasCounted()) }()
	work.Spent, err = p.Mining.Consult(ctx, pending, func(call func()) error { return lock.without(ctx, call) })
	if err != nil {
		return nil, err
	}
	if next, err = svc.Begin(false); err != nil {
		return nil, err
	}
	next.Mining.TakeOver(p.Mining)
	next.Progress, next.drift, next.Lifecycle.Changes, next.Revision.Withdrawn = p.Progress, p.drift, p.Lifecycle.Changes, p.Revision.Withdrawn
	next.Sessions.Created, next.Sessions.Looked = p.Sessions.Created, p.Sessions.Looked
	err = next.holdingWrites(func() error { return next.learn(ctx) })
	repeated := func(problem client.Problem) bool { return slices.Contains(p.Skipped, problem) }
	next.Skipped = slices.Concat(p.Skipped, slices.DeleteFunc(next.Skipped, repeated))
	return next, err
}
