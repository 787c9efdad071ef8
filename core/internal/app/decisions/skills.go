package decisions

import (
	"context"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// decideOn carries out a person's decision about a skill that exists.
func (svc *Service) decideOn(ctx context.Context, name string, decision func(*Pass, skillset.Skill) error) (client.Outcome, error) {
	return svc.passes.Decide(ctx, false, func(p *Pass) error {
		if _, err := svc.skillset.Skill(name); err != nil {
			return err
		}
		return decision(p, maps.Clone(p.Shelf.Skills[name]))
	})
}

// decideEvent carries out a decision that is one event.
func (svc *Service) decideEvent(ctx context.Context, name string, e lifecycle.Event) (client.Outcome, error) {
	return svc.decideOn(ctx, name, func(p *Pass, _ skillset.Skill) error { return p.lifecycle.Apply(name, e) })
}

// PromoteSkill makes the version on trial live. [Service.RollbackSkill] undoes that.
// Here and below, seen may be empty, or else is the start of the commit that the person saw.
func (svc *Service) PromoteSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return svc.decideOn(ctx, name, func(p *Pass, _ skillset.Skill) error { return p.lifecycle.Promote(name, seen, domain.Promoted) })
}

// DiscardSkill turns down the version on trial. [Service.RestoreSkill] undoes that.
func (svc *Service) DiscardSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return svc.decideEvent(ctx, name, lifecycle.Discard{Seen: seen, Outcome: domain.Discarded})
}

// FreezeSkill keeps a skill's live version as it is, but for the person's own edits and rejections.
func (svc *Service) FreezeSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return svc.decideEvent(ctx, name, lifecycle.Freeze{Seen: seen, Frozen: true})
}

// UnfreezeSkill undoes [Service.FreezeSkill].
func (svc *Service) UnfreezeSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return svc.decideEvent(ctx, name, lifecycle.Freeze{Seen: seen})
}

// RetireSkill takes a skill from the agents, whatever is learnt later. [Service.RestoreSkill] undoes that.
func (svc *Service) RetireSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return svc.decideEvent(ctx, name, lifecycle.Retire{Seen: seen, Reason: domain.Retirement{Code: domain.RetiredByPerson}})
}

// RestoreSkill brings back a skill that was retired, was merged into another, or had all its lessons rejected.
// For a live skill, it has the changes that were last turned down proposed again.
func (svc *Service) RestoreSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return svc.decideOn(ctx, name, func(p *Pass, s skillset.Skill) error {
		all, err := skillset.ReadRejections(p.Store)
		if err != nil {
			return err
		}
		var undone skillset.Rejections
		v, life := s.Current(), p.Lives[name]
		stands := func(l domain.Lesson) bool { return !all.Cover(domain.Project{ID: v.Project}, l) }
		// A skill that the person retired keeps its rejections, unless they would leave it empty.
		if v.Branch == domain.Retired && (!life.Retired || !slices.ContainsFunc(v.Lessons, stands)) {
			undone = all.Of(v.Project, v.Lessons)
		}
		if err := p.lifecycle.Apply(name, lifecycle.Restore{Seen: seen, Rejections: undone.IDs()}); err != nil {
			return err
		}
		for _, r := range undone {
			if err := p.restoreWording(ctx, r); err != nil {
				return err
			}
		}
		return nil
	})
}

// ApproveSkill releases the version that waits for approval, which takes the place of one on trial.
func (svc *Service) ApproveSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return svc.decideOn(ctx, name, func(p *Pass, _ skillset.Skill) error {
		use, err := p.lifecycle.TrafficOf(name)
		if err != nil {
			return err
		}
		fork, err := p.lifecycle.ForkOf(name, domain.Review)
		if err != nil {
			return err
		}
		return p.lifecycle.Apply(name, lifecycle.Approve{Seen: seen, Traffic: use, Fork: fork})
	})
}

// RejectSkill rejects the risky lessons for which a version waits for approval. If it has none, the version
// is discarded. If what waits is a run file that the person added to the live version, that is taken out.
func (svc *Service) RejectSkill(ctx context.Context, name, seen string) (client.Outcome, error) {
	return svc.decideOn(ctx, name, func(p *Pass, s skillset.Skill) error {
		pending, err := p.lifecycle.DraftOf(name, s[domain.Review])
		if err != nil {
			return err
		}
		e := lifecycle.Reject{Seen: seen, Pending: pending}
		if life := p.Lives[name]; len(skillset.RunRisks(s[domain.Main], life)) > 0 {
			history, err := p.lifecycle.MainHistory(name)
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(history, func(rev domain.Revision) bool {
				return len(skillset.RunRisks(skillset.Version{Revision: rev}, life)) == 0
			}); i >= 0 {
				e.EarlierRun = skillset.Version{Revision: history[i]}.RunFile().Content
			}
		}
		return p.lifecycle.Apply(name, e)
	})
}
