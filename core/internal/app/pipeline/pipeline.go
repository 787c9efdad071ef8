// Package pipeline runs the stages of a pass in order, after new logs or after a decision.
package pipeline

import (
	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/proposals"
	"github.com/knack/knack/core/internal/app/report"
	"github.com/knack/knack/core/internal/app/revision"
	"github.com/knack/knack/core/internal/app/scrub"
	"github.com/knack/knack/core/internal/app/search"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/app/teamhub"
	"github.com/knack/knack/core/internal/app/transfer"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Stages are the use cases that have a part in each pass.
type Stages struct {
	Sessions  *sessions.Service
	Lifecycle *lifecycle.Service
	Scrub     *scrub.Service
	Mining    *mining.Service
	Deliver   *deliver.Service
	Transfer  *transfer.Service
	Proposals *proposals.Service
	Team      *teamhub.Service
	Search    *search.Service
}

// Service runs the passes of one open home.
type Service struct {
	home    *home.Home
	store   *store.Store
	library *library.Library
	stages  Stages
	tally   tally
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, library *library.Library, stages Stages) *Service {
	return &Service{home: home, store: store, library: library, stages: stages}
}

// Pass is one pass, with each stage's part of it.
type Pass struct {
	*pass.State
	Sessions  *sessions.Pass
	Lifecycle *lifecycle.Pass
	Revision  *revision.Pass
	Scrub     *scrub.Pass
	Mining    *mining.Pass
	Deliver   *deliver.Pass
	Transfer  *transfer.Pass
	Proposals *proposals.Pass
	Report    *report.Pass
	Team      *teamhub.Pass
	Search    *search.Pass

	drift []client.Finding
}

// Begin starts a pass. A caller that changes anything holds the home's write lock.
func (svc *Service) Begin(dryRun bool) (_ *Pass, err error) {
	state := &pass.State{Home: svc.home, Store: svc.store, DryRun: dryRun, Progress: func(client.Progress) {}}
	if dryRun {
		state.Store = svc.store.Scratch()
	}
	if state.Lives, err = state.Store.Lives.All(); err != nil {
		return nil, err
	}
	if state.Shelf, err = skillset.ReadShelf(svc.library); err != nil {
		return nil, err
	}
	s, p := svc.stages, &Pass{State: state}
	p.Process, p.Conclude = p.runStages, p.conclude
	p.Sessions = s.Sessions.NewPass(state)
	p.Lifecycle = s.Lifecycle.NewPass(state)
	p.Revision = revision.NewPass(state, p.Lifecycle)
	p.Scrub = s.Scrub.NewPass(state, p.Sessions, p.Lifecycle)
	p.Mining = s.Mining.NewPass(state, p.Sessions, p.Lifecycle, p.Revision)
	p.Deliver = s.Deliver.NewPass(state, p.Lifecycle, p.Scrub)
	p.Transfer = s.Transfer.NewPass(state, p.Lifecycle, p.Deliver)
	p.Proposals = s.Proposals.NewPass(state, p.Sessions, p.Lifecycle, p.Mining)
	p.Report = report.NewPass(state, svc.library)
	p.Team = s.Team.NewPass(state, p.Sessions, p.Lifecycle)
	p.Search = s.Search.NewPass(state)
	return p, nil
}
