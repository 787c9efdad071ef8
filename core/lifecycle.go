package core

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

var byThePerson = domain.Retirement{Code: domain.RetiredByPerson}

// decideOn carries out a person's decision about a skill.
func (h *Hub) decideOn(ctx context.Context, name string, decision func(*pass, skill) error) (client.Outcome, error) {
	return h.decide(ctx, false, func(p *pass) error {
		if _, err := h.skill(name); err != nil {
			return err
		}
		return decision(p, maps.Clone(p.shelf.skills[name]))
	})
}

func (s skill) require(name string, branch domain.Branch) error {
	if _, ok := s[branch]; ok {
		return nil
	}
	switch branch {
	case domain.Review:
		return invalid("no version of %s waits for approval\nhint: `knack status` lists those that do; `knack lesson reject` takes a line out of a live skill", name)
	case domain.Staging:
		return invalid("no version of %s is on trial\nhint: `knack skill trials %[1]s` shows what came of the earlier ones", name)
	}
	return invalid("%s is not live\nhint: `knack skill list` shows its state", name)
}

// PromoteSkill makes the version on trial live. [Hub.RollbackSkill] undoes that.
func (h *Hub) PromoteSkill(ctx context.Context, name string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		if err := s.require(name, domain.Staging); err != nil {
			return err
		}
		return p.promote(name, domain.Promoted)
	})
}

// DiscardSkill turns down the version on trial. [Hub.RestoreSkill] undoes that.
func (h *Hub) DiscardSkill(ctx context.Context, name string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		if err := s.require(name, domain.Staging); err != nil {
			return err
		}
		return p.discard(name, domain.Discarded)
	})
}

func riskyIn(lessons, approved []domain.Lesson) []domain.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l domain.Lesson) bool { return len(risks(l, approved)) == 0 })
}

// FreezeSkill keeps a skill's live version as it is, but for the person's own edits and rejections.
func (h *Hub) FreezeSkill(ctx context.Context, name string) (client.Outcome, error) {
	return h.freeze(ctx, name, true)
}

// UnfreezeSkill undoes [Hub.FreezeSkill].
func (h *Hub) UnfreezeSkill(ctx context.Context, name string) (client.Outcome, error) {
	return h.freeze(ctx, name, false)
}

func (h *Hub) freeze(ctx context.Context, name string, frozen bool) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		if err := s.require(name, domain.Main); frozen && err != nil {
			return err
		}
		return errors.Join(p.store.Unmined.Put(s.current().Project, struct{}{}), p.changeLife(name, func(l *domain.Life) { l.Frozen = frozen }))
	})
}

// RetireSkill takes a skill from the agents, whatever is learnt later. [Hub.RestoreSkill] undoes that.
func (h *Hub) RetireSkill(ctx context.Context, name string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, _ skill) error { return p.retireForGood(name, byThePerson) })
}

func (p *pass) retireForGood(name string, reason domain.Retirement) error {
	_, live := p.shelf.skills[name][domain.Main]
	if err := p.retire(name); err != nil || p.lives[name].Retired {
		return err
	}
	return p.changeLife(name, func(l *domain.Life) { l.Retired, l.WasLive, l.Retirement = true, live, reason })
}

// RestoreSkill brings back a skill that was retired or merged into another. Of a live skill, it has the changes that were last turned down proposed again.
func (h *Hub) RestoreSkill(ctx context.Context, name string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		life, v := p.lives[name], s.current()
		switch {
		case life.Retired && v.branch == domain.Retired:
			return p.revive(name, s)
		case v.branch == domain.Retired:
			return invalid("%s was retired because none of its lessons stands\nhint: it comes back by itself with new evidence, or with `knack lesson restore`", name)
		case life.Frozen:
			return invalid("%s is frozen\nhint: `knack skill unfreeze %[1]s`", name)
		case len(life.Discards) == 0:
			return invalid("%s is not retired, and has no discarded change\nhint: `knack lesson restore` brings back a rejected lesson, and `knack skill rollback` an earlier version", name)
		}
		if err := p.store.Unmined.Put(v.Project, struct{}{}); err != nil {
			return err
		}
		p.restored = name
		return p.changeLife(name, func(l *domain.Life) { l.Discards = l.Discards[:len(l.Discards)-1] })
	})
}

// revive makes a retired version live again. If it never was live, it is as a new skill: its risky lessons wait for approval.
func (p *pass) revive(name string, s skill) error {
	to := domain.Main
	if !p.lives[name].WasLive {
		to = domain.Baby
		if s[domain.Retired].Topic == domain.OwnTopic {
			to = domain.Review
		}
	}
	if err := errors.Join(p.remine(name), p.shelf.move(name, domain.Retired, to)); err != nil {
		return err
	}
	return errors.Join(p.changeLife(name, func(l *domain.Life) { l.Retired, l.MergedInto, l.Retirement = false, "", domain.Retirement{} }), p.settle(name, s))
}

// createOwn makes a skill that is the person's to write. It waits for their approval.
func (p *pass) createOwn(name, project string, files map[string][]byte, reasons ...string) error {
	if p.shelf.taken(name) {
		return invalid("there is a skill named %s already\nhint: `knack skill show %[1]s` prints it", name)
	}
	rev := domain.Revision{Files: files, Provenance: domain.Provenance{Project: project, Topic: domain.OwnTopic}}
	if findings := verify.Skill(name, rev); findings.Refused() {
		return invalid("%s does not pass verify: %s", name, findings)
	}
	if err := p.shelf.commit(name, domain.Review, rev, "Start from a draft\n\n"+strings.Join(reasons, "\n")); err != nil {
		return err
	}
	return errors.Join(p.changeLife(name, func(l *domain.Life) { l.Holds = domain.NoteHolds(reasons...) }), p.settle(name, nil))
}
