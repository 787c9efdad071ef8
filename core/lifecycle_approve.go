package core

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// stillWaits refuses a decision on a commit if another waits, or none. An empty commit stands for whichever does.
func (s skill) stillWaits(name, commit string) error {
	if strings.HasPrefix(cmp.Or(s[domain.Review].commit, s[domain.Main].commit), commit) {
		return nil
	} else if err := s.require(name, domain.Review); err != nil {
		return err
	}
	return invalid("%.12q is not the version of %s that waits, so nothing was changed\nhint: it may have been rewritten since you read it; `knack skill why %[2]s --side review` shows it", commit, name)
}

// ApproveSkill releases the version that waits for approval, which takes the place of one on trial.
// If commit is not empty, it must be the start of that version's.
func (h *Hub) ApproveSkill(ctx context.Context, name, commit string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		if err := s.stillWaits(name, commit); err != nil {
			return err
		}
		if err := s.require(name, domain.Review); err != nil && len(runRisks(s[domain.Main], p.lives[name])) > 0 {
			return p.approveRun(name, s[domain.Main])
		} else if err != nil {
			return err
		}
		if err := errors.Join(p.endTrial(name, domain.Withdrawn), p.releaseApproved(name), p.approveRun(name, s[domain.Review])); err != nil {
			return err
		}
		return errors.Join(p.settle(name, s), p.changeLife(name, func(l *domain.Life) {
			l.Holds, l.Untried, l.Approved = nil, false, append(l.Approved, riskyIn(s[domain.Review].Lessons, s[domain.Main].Lessons)...)
		}))
	})
}

// releaseApproved makes the version in review live, or puts it on trial if it would have gone there but for a team's need of approval.
func (p *pass) releaseApproved(name string) error {
	life := p.lives[name]
	busy, err := p.hasTraffic(name)
	if err != nil {
		return err
	}
	if _, live := p.shelf.skills[name][domain.Main]; !live || !busy || life.Untried || !slices.Equal(life.Holds, domain.Holds{{Code: domain.HoldTeam}}) {
		return p.land(name, domain.Review)
	}
	return errors.Join(p.shelf.move(name, domain.Review, domain.Staging), p.openTrial(name))
}

// RejectSkill rejects the risky lessons for which a version waits for approval. If it has none,
// the version is discarded. The commit is as for [Hub.ApproveSkill].
func (h *Hub) RejectSkill(ctx context.Context, name, commit string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		if err := s.stillWaits(name, commit); err != nil {
			return err
		}
		if err := s.require(name, domain.Review); err != nil && len(runRisks(s[domain.Main], p.lives[name])) > 0 {
			return invalid("what waits in %s is your own edit, which cannot be run as it is\nhint: `knack skill rollback %[1]s` takes the last change out", name)
		} else if err != nil {
			return err
		}
		pending := s[domain.Review]
		risky := riskyIn(pending.Lessons, s[domain.Main].Lessons)
		if s.importWaits() { // it is turned down whole, and only another import proposes it again
			risky, pending.Lessons = nil, s[domain.Main].Lessons
		}
		for _, l := range risky {
			if err := p.reject(pending.Project, l); err != nil {
				return err
			}
		}
		if len(risky) > 0 {
			return nil
		} else if _, live := s[domain.Main]; !live {
			return p.retireForGood(name, byThePerson)
		}
		if err := errors.Join(p.turnDown(name, pending), p.shelf.setAside(name, domain.Review)); err != nil {
			return err
		}
		return p.changeLife(name, func(l *domain.Life) { l.Holds, l.Untried = nil, false })
	})
}
