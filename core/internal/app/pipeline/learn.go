package pipeline

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/client"
)

// Learn runs one pass over the logs as they are now. A pass that is stopped
// loses nothing: the next one goes on from there. Progress may be nil.
func (svc *Service) Learn(ctx context.Context, req client.LearnRequest, progress func(client.Progress)) (client.LearnResult, error) {
	for _, path := range req.Paths {
		if err := fault.CheckPath(path); err != nil {
			return client.LearnResult{}, err
		}
	}
	return svc.pass(ctx, req, true, func(p *Pass) error {
		if progress != nil {
			p.Progress = progress
		}
		return p.readLogs(ctx, req)
	})
}

// LearnSettled runs a pass over the logs that settled accepts. It only counts the calls that a model is due.
func (svc *Service) LearnSettled(ctx context.Context, settled func(ingest.Log) bool) (client.LearnResult, error) {
	return svc.pass(ctx, client.LearnRequest{}, false, func(p *Pass) error {
		p.Sessions.Settled = settled
		p.Mining.ReuseEstimates()
		return p.readLogs(ctx, client.LearnRequest{})
	})
}

// LearnUploads runs a pass that reads none of this machine's logs. Without callModel, it only counts the calls that a model is due.
func (svc *Service) LearnUploads(ctx context.Context, callModel bool) (client.LearnResult, error) {
	return svc.pass(ctx, client.LearnRequest{}, callModel, func(p *Pass) error {
		p.Mining.ReuseEstimates()
		return nil
	})
}

// pass runs one, which begins with read. It holds the home's lock, except while it waits for a model.
func (svc *Service) pass(ctx context.Context, req client.LearnRequest, callModel bool, read func(*Pass) error) (none client.LearnResult, err error) {
	lock := &heldLock{home: svc.home}
	if err := lock.take(ctx); err != nil {
		return none, err
	}
	defer lock.release()
	if began := time.Now(); !req.DryRun {
		defer func() { svc.tally.add(began, err) }()
	}
	p, err := svc.Begin(req.DryRun)
	if err != nil {
		return none, err
	}
	if err := p.Mining.ChooseWriter(&req); err != nil {
		return none, err
	}
	if req.NoModel {
		p.Mining.WithoutModel()
	}
	if err := p.holdingWrites(func() error { return read(p) }, func() error { return p.learn(ctx) }); err != nil {
		return none, err
	}
	work, err := p.Mining.Estimate(req)
	if err == nil && callModel && !req.DryRun && p.Mining.HasCounted() && !work.NeedsApproval {
		p, err = svc.consult(ctx, p, lock, work)
	}
	if err != nil {
		return none, err
	}
	var result client.LearnResult
	err = p.holdingWrites(func() error { return p.Mining.NoteLeft(work) }, func() (err error) {
		result, err = p.finish(ctx, req, work)
		return err
	})
	if lock.release(); err == nil && !req.NoModel {
		p.Search.FetchVectors(ctx)
	}
	result.Skipped = lists.OrEmpty(p.Skipped)
	return result, err
}

// holdingWrites runs steps until one fails, and lets the store hold their writes back until then.
func (p *Pass) holdingWrites(steps ...func() error) (err error) {
	release := p.Store.HoldWrites()
	for i := 0; i < len(steps) && err == nil; i++ {
		err = steps[i]()
	}
	return cmp.Or(release(), err, p.Away)
}

func (p *Pass) readLogs(ctx context.Context, req client.LearnRequest) error {
	if req.ApplyMasks && !p.DryRun {
		resume, err := p.Store.PauseUploads() // waits for uploads that are being redacted with the old masks
		if err != nil {
			return err
		}
		err = p.Home.Masks().Confirm()
		if resume(); err != nil {
			return err
		}
	}
	if err := p.Sessions.Ingest(ctx, req); err != nil {
		return err
	}
	if p.Sessions.Settled == nil { // nobody sees the result of a pass that the daemon starts itself
		var err error
		p.drift, err = p.Sessions.Drift()
		p.PutOff("", err)
	}
	return nil
}

// learn takes in the uploads, and brings the skills up to date. It calls no model.
func (p *Pass) learn(ctx context.Context) error {
	if err := p.Team.TakeUploads(); err != nil {
		return err
	}
	if err := p.runStages(ctx); err != nil {
		return err
	}
	for _, held := range p.Home.HeldMasks() {
		p.Skipped = append(p.Skipped, client.Problem{Reason: held.String()})
	}
	p.PutOff("", p.Proposals.RetireUnused(ctx))
	return nil
}

// finish hands the skills to members and agents.
func (p *Pass) finish(ctx context.Context, req client.LearnRequest, work *client.ModelWork) (client.LearnResult, error) {
	if p.PutOff("", p.conclude(ctx)); p.Away != nil {
		return client.LearnResult{}, p.Away
	}
	if !p.DryRun {
		if err := p.Team.NoteUploadsLearnt(); err != nil {
			return client.LearnResult{}, err
		}
		home.Nudge(p.Home.Cues.Learnt)
	}
	installation, err := p.Deliver.InstallLearnt(ctx, req)
	if err != nil {
		return client.LearnResult{}, err
	}
	p.PutOff("", p.Scrub.FinishCleaning())
	return p.result(installation, work)
}

// runStages runs the stages between reading and installing.
func (p *Pass) runStages(ctx context.Context) error {
	if _, _, err := p.Sessions.SweepIgnored(); err != nil {
		return err
	}
	p.PutOff("", errors.Join(p.Scrub.CleanStored(ctx), p.Scrub.CleanWithdrawn()))
	if err := p.Sessions.Identify(ctx); err != nil {
		return err
	}
	// Some sessions were matched to a project only just now, and that project may be ignored.
	deleted, err := p.Sessions.ForgetIgnored()
	if err != nil {
		return err
	}
	p.Sessions.Created = max(0, p.Sessions.Created-deleted)
	p.PutOff("", p.Sessions.UpdateMemories())
	for _, name := range p.Shelf.Names() {
		p.PutOff(name, p.Lifecycle.Apply(name, lifecycle.Recover{}))
	}
	p.Deliver.AbsorbEdits()
	p.PutOff("", p.Transfer.FollowAdopted())
	p.PutOff("", p.Revision.TendReceived())
	p.PutOff("", p.Report.NoteLive()) // mining counts sessions as before or after that time
	if err := p.advance(ctx); err != nil {
		return err
	}
	if err := p.Scrub.ScrubErased(ctx, p.advance); err != nil {
		return err
	}
	p.PutOff("", p.Deliver.OfferArrivals())
	return nil
}

// conclude notes which lessons went live, updates the hints and what a team's members are offered, and then purges forgotten data from the disk.
// The steps are independent, so each runs even if another fails.
func (p *Pass) conclude(ctx context.Context) error {
	if p.DryRun {
		return nil
	}
	err := errors.Join(p.Report.NoteLive(), p.Team.OfferToMembers())
	err = errors.Join(err, p.Deliver.WriteHints(), p.Search.Purge(ctx))
	if p.Away != nil || errors.Is(err, fault.ErrAway) {
		return err
	}
	return errors.Join(err, home.EndRestore(p.Store))
}

// advance revises the skills, and then runs their trials. It repeats when a trial ends, since a revision may have waited for that.
func (p *Pass) advance(ctx context.Context) error {
	for {
		if err := p.Mining.Distil(ctx); err != nil {
			return err
		}
		if ended, err := p.Revision.RunTrials(); err != nil || !ended {
			return err
		}
	}
}

func (p *Pass) result(installation client.Installation, work *client.ModelWork) (client.LearnResult, error) {
	trajectories, err := p.Store.Catalogue()
	if err != nil {
		return client.LearnResult{}, err
	}
	mined, err := p.Store.Mined.All()
	var replay domain.Replay
	unwritten := 0
	for _, m := range mined {
		replay, unwritten = replay.Plus(m.Replay), unwritten+m.Unwritten
	}
	return client.LearnResult{
		Trajectories: len(trajectories), New: p.Sessions.Created,
		Skills: lists.OrEmpty(p.Lifecycle.Changes), Looked: lists.OrEmpty(p.Sessions.Looked),
		Install: installation, Backtest: client.BacktestTotals(replay), Withdrawn: p.Revision.Withdrawn, Model: work, Unwritten: unwritten,
		Drift: p.drift,
	}, err
}
