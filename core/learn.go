package core

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// pass is one run of the pipeline, or of its later stages. In a dry run its
// store and its shelf keep their changes in memory.
type pass struct {
	*Hub
	store    *store.Store
	shelf    *shelf
	lives    map[string]domain.Life
	dryRun   bool
	progress func(client.Progress)
	// advisor is nil if no model has a part in the pass. Until it is consulted, it only estimates.
	advisor *advisor
	// settled picks the logs to read. If it is nil, all are read.
	settled func(ingest.Log) bool

	// due holds the skills that the person has restored, which are rewritten whatever their candidates weigh.
	due map[string]bool
	// unqueued holds, by skill, the lines that waited in a version which the pass has dropped.
	unqueued map[string][]line
	// installsIn is set by a decision that may make the first writes to agents' folders. It is where the person is.
	installsIn *string
	// uploads is the number of members' uploads that the pass has taken in.
	uploads int64

	// traced hands the events of changed trajectories, up to a size, from identify to distil, so that they are decoded once.
	traced sync.Map

	created       int
	looked        []client.Place
	skipped       []client.Problem
	changes       []client.SkillChange
	withdrawn     []client.WithdrawnLine
	lessonChanges []client.LessonChange
}

// begin starts a pass. The caller holds h.writing.
func (h *Hub) begin(dryRun bool) (*pass, error) {
	p := &pass{Hub: h, store: h.store, dryRun: dryRun, progress: func(client.Progress) {}, advisor: newAdvisor(h.model.Estimating())}
	p.due, p.unqueued = map[string]bool{}, map[string][]line{}
	if dryRun {
		p.store = h.store.Scratch()
	}
	var err error
	if p.lives, err = p.store.Lives.All(); err != nil {
		return nil, err
	}
	p.shelf, err = readShelf(h.library)
	return p, err
}

// Learn runs one pass over the logs as they are now. A pass that is stopped
// loses nothing: the next one goes on from there. Progress may be nil.
func (h *Hub) Learn(ctx context.Context, req client.LearnRequest, progress func(client.Progress)) (client.LearnResult, error) {
	return h.learn(ctx, req, progress, nil)
}

func (h *Hub) learn(ctx context.Context, req client.LearnRequest, progress func(client.Progress), settled func(ingest.Log) bool) (client.LearnResult, error) {
	for _, path := range req.Paths {
		if err := checkPath(path); err != nil {
			return client.LearnResult{}, err
		}
	}
	h.writing.Lock()
	defer h.writing.Unlock()
	p, err := h.begin(req.DryRun)
	if err != nil {
		return client.LearnResult{}, err
	}
	p.settled = settled
	if progress != nil {
		p.progress = progress
	}
	if err := p.chooseWriter(&req); err != nil {
		return client.LearnResult{}, err
	}
	if req.NoModel {
		p.advisor = nil
	}

	if req.ApplyMasks && !p.dryRun {
		h.team.intake.Lock() // an upload that is being redacted without them must be in the inbox first
		err := h.masks().Confirm()
		if h.team.intake.Unlock(); err != nil {
			return client.LearnResult{}, err
		}
	}
	if err := p.ingest(ctx, req); err != nil {
		return client.LearnResult{}, err
	}
	if err := p.takeUploads(); err != nil {
		return client.LearnResult{}, err
	}
	if err := p.digest(ctx); err != nil {
		return client.LearnResult{}, err
	}
	for _, held := range h.heldMasks() {
		p.skipped = append(p.skipped, client.Problem{Reason: held.String()})
	}
	p.putOff("", p.retireUnused(ctx))
	work, err := p.consult(ctx, req)
	if err != nil {
		return client.LearnResult{}, err
	}
	p.putOff("", p.conclude(ctx))
	if !p.dryRun {
		h.team.digested.Store(p.uploads)
		nudge(h.cues.learnt)
	}
	installation, err := p.installLearnt(ctx, req)
	if err != nil {
		return client.LearnResult{}, err
	}
	p.putOff("", p.finishCleaning())
	if !req.NoModel {
		p.fetchVectors(ctx)
	}
	return p.result(installation, work)
}

// digest runs the stages between reading and installing.
func (p *pass) digest(ctx context.Context) error {
	if _, _, err := p.sweepIgnored(); err != nil {
		return err
	}
	p.putOff("", errors.Join(p.cleanStored(ctx), p.cleanWithdrawn()))
	if err := p.identify(ctx); err != nil {
		return err
	}
	// Only now is it known of some trajectories that their project is ignored.
	deleted, err := p.forgetIgnored()
	if err != nil {
		return err
	}
	p.created = max(0, p.created-deleted)
	for _, name := range p.shelf.names() {
		p.putOff(name, p.apply(name, recoverEvent{}))
	}
	p.absorbEdits()
	p.putOff("", p.tendReceived())
	if err := p.advance(ctx); err != nil {
		return err
	}
	return p.scrubErased(ctx)
}

// conclude shows what the pass has done to those who do not read the library: hints, and a team's members.
// It then rids the disk of what was forgotten.
func (p *pass) conclude(ctx context.Context) error {
	if p.dryRun {
		return nil
	}
	stock, err := p.restock()
	p.team.stock.Store(stock)
	return errors.Join(err, p.writeHints(), p.store.Purge(ctx))
}

// advance revises the skills, and then runs their trials. The end of one lets the next revision through.
func (p *pass) advance(ctx context.Context) error {
	for {
		if err := p.distil(ctx); err != nil {
			return err
		}
		if ended, err := p.runTrials(); err != nil || !ended {
			return err
		}
	}
}

func (p *pass) result(installation client.Installation, work *client.ModelWork) (client.LearnResult, error) {
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return client.LearnResult{}, err
	}
	mined, err := p.store.Mined.All()
	var replay domain.Replay
	unwritten := 0
	for _, m := range mined {
		replay, unwritten = replay.Plus(m.Replay), unwritten+m.Unwritten
	}
	return client.LearnResult{
		Trajectories: len(trajectories), New: p.created,
		Skipped: orEmpty(p.skipped), Skills: orEmpty(p.changes), Looked: orEmpty(p.looked),
		Install: installation, Backtest: client.BacktestTotals(replay), Withdrawn: p.withdrawn, Model: work, Unwritten: unwritten,
	}, err
}

// decide carries out a person's decision, and then the stages that follow from it.
func (h *Hub) decide(ctx context.Context, dryRun bool, decision func(*pass) error) (client.Outcome, error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	p, err := h.begin(dryRun)
	if err != nil {
		return client.Outcome{}, err
	}
	unfinished, _, err := p.store.Deciding.Get("")
	if err == nil {
		err = p.store.Deciding.Put("", true)
	}
	if err != nil {
		return client.Outcome{}, err
	}
	err = decision(p)
	if _, refused := errors.AsType[refusal](err); err != nil && !refused {
		return client.Outcome{}, err
	}
	// A decision that was cut short after it took effect is refused when it is repeated. What follows from it is still due.
	var outcome client.Outcome
	if err == nil || unfinished {
		var failure error
		if outcome, failure = p.followUp(ctx); failure != nil {
			return outcome, failure
		}
	}
	return outcome, cmp.Or(p.store.Deciding.Delete(""), err)
}

// followUp runs the stages after a decision.
func (p *pass) followUp(ctx context.Context) (client.Outcome, error) {
	if err := p.digest(ctx); err != nil {
		return client.Outcome{}, err
	}
	p.putOff("", p.conclude(ctx))
	// Only learn, install and sync make the first writes to agents' folders.
	dir, apply := "", !p.dryRun && p.hasInstalled()
	if p.installsIn != nil {
		dir, apply = *p.installsIn, !p.dryRun
	}
	installation, err := p.installUnlessPaused(ctx, dir, apply)
	if err == nil {
		err = p.finishCleaning()
	}
	return client.Outcome{Skills: orEmpty(p.changes), Lessons: p.lessonChanges, Withdrawn: p.withdrawn, Skipped: orEmpty(p.skipped), Install: installation}, err
}

// orEmpty keeps an empty list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
