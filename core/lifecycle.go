package core

import (
	"context"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// decideOn carries out a person's decision about a skill that exists.
func (h *Hub) decideOn(ctx context.Context, name string, decision func(*pass, skill) error) (client.Outcome, error) {
	return h.decide(ctx, false, func(p *pass) error {
		if _, err := h.skill(name); err != nil {
			return err
		}
		return decision(p, maps.Clone(p.shelf.skills[name]))
	})
}

// decideEvent carries out a decision that is one event.
func (h *Hub) decideEvent(ctx context.Context, name string, e event) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, _ skill) error { return p.apply(name, e) })
}

// PromoteSkill makes the version on trial live. [Hub.RollbackSkill] undoes that.
// Here and below, seen may be empty, or else is the start of the commit that the person saw.
func (h *Hub) PromoteSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, _ skill) error { return p.promote(name, seen, domain.Promoted) })
}

// DiscardSkill turns down the version on trial. [Hub.RestoreSkill] undoes that.
func (h *Hub) DiscardSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return h.decideEvent(ctx, name, discardEvent{seen: seen, outcome: domain.Discarded})
}

// FreezeSkill keeps a skill's live version as it is, but for the person's own edits and rejections.
func (h *Hub) FreezeSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return h.decideEvent(ctx, name, freezeEvent{seen: seen, frozen: true})
}

// UnfreezeSkill undoes [Hub.FreezeSkill].
func (h *Hub) UnfreezeSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return h.decideEvent(ctx, name, freezeEvent{seen: seen})
}

// RetireSkill takes a skill from the agents, whatever is learnt later. [Hub.RestoreSkill] undoes that.
func (h *Hub) RetireSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return h.decideEvent(ctx, name, retireEvent{seen: seen, reason: domain.Retirement{Code: domain.RetiredByPerson}})
}

// RestoreSkill brings back a skill that was retired, was merged into another, or had all its lessons rejected.
// For a live skill, it has the changes that were last turned down proposed again.
func (h *Hub) RestoreSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		e, v := restoreEvent{seen: seen}, s.current()
		if life := p.lives[name]; v.branch == domain.Retired && (!life.Retired || life.Retirement.Code == domain.RetiredAllRejected) {
			all, err := rejections(p.store)
			if err != nil {
				return err
			}
			e.rejections = all.of(v.Project, v.Lessons).ids()
		}
		return p.apply(name, e)
	})
}

// ApproveSkill releases the version that waits for approval, which takes the place of one on trial.
func (h *Hub) ApproveSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, _ skill) error {
		use, err := p.trafficOf(name)
		if err != nil {
			return err
		}
		fork, err := p.forkOf(name, domain.Review)
		if err != nil {
			return err
		}
		return p.apply(name, approveEvent{seen: seen, traffic: use, fork: fork})
	})
}

// RejectSkill rejects the risky lessons for which a version waits for approval. If it has none, the version
// is discarded. If what waits is a run file that the person added to the live version, that is taken out.
func (h *Hub) RejectSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		e := rejectEvent{seen: seen}
		if life := p.lives[name]; len(runRisks(s[domain.Main], life)) > 0 {
			history, err := p.mainHistory(name)
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(history, func(rev domain.Revision) bool { return len(runRisks(version{Revision: rev}, life)) == 0 }); i >= 0 {
				e.earlierRun = version{Revision: history[i]}.runFile().Content
			}
		}
		return p.apply(name, e)
	})
}
