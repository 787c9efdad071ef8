package core

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/auth"
	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/app/daemon"
	"github.com/knack/knack/core/internal/app/decisions"
	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/maintain"
	"github.com/knack/knack/core/internal/app/member"
	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/pipeline"
	"github.com/knack/knack/core/internal/app/proposals"
	"github.com/knack/knack/core/internal/app/query"
	"github.com/knack/knack/core/internal/app/report"
	"github.com/knack/knack/core/internal/app/rules"
	"github.com/knack/knack/core/internal/app/scrub"
	"github.com/knack/knack/core/internal/app/search"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/app/teamhub"
	"github.com/knack/knack/core/internal/app/transfer"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/postgres/records"
	"github.com/knack/knack/core/internal/postgres/repos"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// services are the use cases of one open home.
type services struct {
	adapters  *adapterset.Service
	auth      *auth.Service
	sessions  *sessions.Service
	decisions *decisions.Service
	rules     *rules.Service
	mining    *mining.Service
	deliver   *deliver.Service
	transfer  *transfer.Service
	proposals *proposals.Service
	teamhub   *teamhub.Service
	member    *member.Service
	query     *query.Service
	report    *report.Service
	search    *search.Service
	pipeline  *pipeline.Service
	maintain  *maintain.Service
	daemon    *daemon.Service
}

// openParts opens what a locked home keeps on disk, and makes its use cases.
func (h *Hub) openParts(ctx context.Context, cfg config.Config) (err error) {
	h.home.Config = cfg
	if h.home.Redactor, err = redact.New(cfg.Ingest.MaskPatterns); err != nil {
		return err
	}
	if h.InDatabase() {
		h.store, err = records.Open(h.home.Database)
	} else if h.store, err = store.Open(filepath.Join(h.home.Dir, "store")); err != nil {
		err = fault.NoStore(err)
	}
	if err != nil {
		return err
	}
	h.home.Masks = func() *cleaning.Masks { return cleaning.ReadMasks(h.store, h.home.Redactor) }
	if !h.InDatabase() { // there it is done under the lock
		if err := h.home.Masks().DropRemoved(); err != nil {
			return err
		}
	}
	if err := h.openSkills(); err != nil {
		return err
	}
	tenants := auth.Tenants{Ensure: h.makeTenant, Revoked: h.removeFromTrials}
	if h.root != nil {
		h.adapters, h.auth = h.root.adapters.ForTenant(h.home, h.store), auth.New(h.home, h.store, h.root.auth, tenants)
	} else {
		if h.adapters, err = adapterset.Open(ctx, h.home, h.store); err != nil {
			return err
		}
		h.auth = auth.New(h.home, h.store, nil, tenants)
	}
	h.wire()
	return nil
}

// openSkills opens the library, and the record of what is installed from it.
func (h *Hub) openSkills() (err error) {
	dir, cfg := h.home.Dir, h.home.Config
	if h.InDatabase() {
		h.library = library.OpenShared(repos.Of(h.home.Database))
		dir = filepath.Join(dir, "database") // never made: the hub installs nothing, and must not see what a person's own library did
	} else if h.library, err = library.Open(cmp.Or(cfg.SkillDir, filepath.Join(dir, "skill"))); err != nil {
		return err
	}
	h.installer, err = install.Open(install.Options{
		Dir: dir, Env: h.home.Env, Copy: cfg.Install.Mode == config.Copy, Tracked: library.Tracked, Vet: adapterset.VetEmitted,
	})
	return err
}

// wire makes each use case, and gives it only what it needs.
func (h *Hub) wire() {
	at, db, lib, installer := h.home, h.store, h.library, h.installer
	llm := model.New(model.Options{
		Config: at.Config, Ledger: db.Ledger(), Getenv: at.Top.Env.Getenv, BeforeCall: h.opts.BeforeModelCall,
		Quota: func() (int, error) {
			team, _, err := db.Team().Get("")
			return team.Quota.ModelTokens, err
		},
		Allowed: func() model.Agent { return h.mining.AllowedWriter() },
		Scrub:   func(text string) string { return verify.Scrub(at.Redactor.Text(text)) },
	})
	skills := skillset.New(db, lib)
	h.sessions = sessions.New(at, db, installer, h.adapters)
	h.decisions = decisions.New(lib, skills,
		runner(h, func(p *pipeline.Pass) *decisions.Pass { return h.decisions.NewPass(p.State, p.Lifecycle) }))
	h.rules = rules.New(h.sessions,
		runner(h, func(p *pipeline.Pass) *rules.Pass { return rules.NewPass(p.State, p.Sessions, p.Lifecycle) }))
	h.mining = mining.New(at, lib, llm, h.adapters, h.sessions,
		runner(h, func(p *pipeline.Pass) *mining.Pass { return p.Mining }))
	h.deliver = deliver.New(at, db, lib, installer, llm, skills, h.adapters, h.sessions,
		runner(h, func(p *pipeline.Pass) *deliver.Pass { return p.Deliver }))
	h.transfer = transfer.New(at, db, lib, installer, h.adapters,
		runner(h, func(p *pipeline.Pass) *transfer.Pass { return p.Transfer }))
	h.proposals = proposals.New(at, db, lib, h.sessions, h.mining,
		runner(h, func(p *pipeline.Pass) *proposals.Pass { return p.Proposals }))
	h.teamhub = teamhub.New(at, db, lib, h.sessions,
		runner(h, func(p *pipeline.Pass) *teamhub.Pass { return p.Team }))
	h.member = member.New(at, db, lib, installer, h.auth, h.sessions, runner(h, h.memberPass), h.Learn)
	h.report = report.New(db, skills, h.sessions)
	h.query = query.New(at, db, lib, installer, llm, skills, h.adapters, h.sessions, h.mining, h.proposals, h.teamhub, h.member, h.report)
	h.search = search.New(at, db, llm, skills, h.proposals, h.query)
	h.pipeline = pipeline.New(at, db, lib, pipeline.Stages{
		Sessions: h.sessions, Lifecycle: lifecycle.New(lib, h.auth), Scrub: scrub.New(lib, installer), Mining: h.mining,
		Deliver: h.deliver, Transfer: h.transfer, Proposals: h.proposals, Team: h.teamhub, Search: h.search,
	})
	h.maintain = maintain.New(at, db, lib, installer, llm, h.adapters, h.sessions, h.teamhub, h.member, h.query, h.search,
		runner(h, h.maintainPass), h.maintenanceOf, h.opts.Reopen)
	h.daemon = daemon.New(at, db, h.adapters, h.sessions, h.deliver, h.teamhub, h.member, h.query, h.search, h.pipeline)
}

// runner lets a use case start passes without importing the pipeline, which imports most use cases.
func runner[P any](h *Hub, partOf func(*pipeline.Pass) P) pass.Runner[P] {
	return pass.Runner[P]{
		Begin: func(dryRun bool) (part P, _ error) {
			p, err := h.pipeline.Begin(dryRun)
			if err != nil {
				return part, err
			}
			return partOf(p), nil
		},
		Decide: func(ctx context.Context, dryRun bool, decision func(P) error) (client.Outcome, error) {
			return h.pipeline.Decide(ctx, dryRun, func(p *pipeline.Pass) error { return decision(partOf(p)) })
		},
	}
}

func (h *Hub) memberPass(p *pipeline.Pass) *member.Pass {
	return h.member.NewPass(p.State, p.Sessions, p.Lifecycle, p.Mining, p.Deliver)
}

func (h *Hub) maintainPass(p *pipeline.Pass) *maintain.Pass {
	return h.maintain.NewPass(p.State, p.Sessions, p.Mining, p.Deliver, p.Team, h.memberPass(p))
}

// maintenanceOf returns the maintenance service of the named tenant.
func (h *Hub) maintenanceOf(ctx context.Context, tenant string) (*maintain.Service, error) {
	t, err := cmp.Or(h.root, h).Tenant(ctx, tenant)
	if err != nil {
		return nil, err
	}
	return t.maintain, nil
}

// removeFromTrials takes the holder of a revoked token out of their tenant's trials.
func (h *Hub) removeFromTrials(ctx context.Context, token client.Token) error {
	t, err := h.Tenant(ctx, token.Tenant)
	if err != nil {
		return err
	}
	return t.teamhub.RemoveFromTrials(token.Name)
}
