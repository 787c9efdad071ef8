package pipeline

import (
	"cmp"
	"context"
	"errors"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/client"
)

// Decide carries out a person's decision, and then the stages that follow from it.
func (svc *Service) Decide(ctx context.Context, dryRun bool, decision func(*Pass) error) (client.Outcome, error) {
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.Outcome{}, err
	}
	defer unlock()
	p, err := svc.Begin(dryRun)
	if err != nil {
		return client.Outcome{}, err
	}
	p.Mining.ReuseEstimates()
	unfinished, _, err := p.Store.Deciding.Get("")
	if err != nil {
		return client.Outcome{}, err
	}
	if err := p.Store.Deciding.Put("", true); err != nil {
		return client.Outcome{}, err
	}
	err = decision(p)
	if _, refused := errors.AsType[fault.Refusal](err); err != nil && !refused {
		return client.Outcome{}, err
	}
	// If an earlier decision was killed after it took effect, repeating it is refused. Its later stages must still run.
	var outcome client.Outcome
	if err == nil || unfinished {
		var failure error
		if outcome, failure = p.followUp(ctx); failure != nil {
			return outcome, failure
		}
	}
	return outcome, cmp.Or(p.Store.Deciding.Delete(""), err)
}

// followUp runs the stages after a decision.
func (p *Pass) followUp(ctx context.Context) (client.Outcome, error) {
	if err := p.runStages(ctx); err != nil {
		return client.Outcome{}, err
	}
	p.PutOff("", p.conclude(ctx))
	// Only learn, install and sync make the first writes to agents' folders.
	dir, apply := "", !p.DryRun && p.Deliver.HasInstalled()
	if p.InstallsIn != nil {
		dir, apply = *p.InstallsIn, !p.DryRun
	}
	installation, err := p.Deliver.InstallUnlessPaused(ctx, dir, apply)
	if err == nil {
		err = p.Scrub.FinishCleaning()
	}
	return client.Outcome{Skills: lists.OrEmpty(p.Lifecycle.Changes), Lessons: p.Lifecycle.LessonChanges, Withdrawn: p.Revision.Withdrawn, Skipped: lists.OrEmpty(p.Skipped), Install: installation}, cmp.Or(err, p.Away)
}
