package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// untoldIn returns the forgotten trajectories that the team's hub has yet to hear of.
func untoldIn(s *store.Store) (refs []client.TrajectoryRef, _ error) {
	all, err := s.Forgotten().All()
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if all[key].Untold {
			refs = append(refs, client.TrajectoryRef(domain.RefOf(key)))
		}
	}
	return refs, err
}

func markTold(s *store.Store, refs []client.TrajectoryRef) (err error) {
	for _, ref := range refs {
		key := domain.Ref(ref).Key()
		err = errors.Join(err, s.Sent().Delete(key), s.Forgotten().Put(key, store.Forgotten{}))
	}
	return err
}

// retractNow tells the team's hub, if there is one, what to forget. The caller holds h.syncing.
func (h *Hub) retractNow(ctx context.Context) (retracted int, _ error) {
	m, err := h.store.Membership()
	if err != nil || m.URL == "" {
		return 0, err
	}
	if m.Role == string(client.Reader) {
		untold, err := untoldIn(h.store)
		if len(untold) > 0 {
			err = fmt.Errorf("a reader's token erases nothing there, so ask an admin to run `knack forget --person %s`, or for a member's token", m.Name)
		}
		return 0, err
	}
	hub, done, err := dialHub(m)
	if err != nil {
		return 0, err
	}
	defer done()
	s := newSender(&pass{Hub: h, store: h.store}, &m, hub)
	if err = s.retract(ctx); err != nil {
		m.Fault = err.Error() // which has a daemon try again
		err = errors.Join(err, h.store.PutMembership(m))
	}
	return len(s.result.Retracted), err
}

// Retract forgets those of the given trajectories that the caller uploaded, and returns them.
func (h *Hub) Retract(ctx context.Context, caller client.Token, req client.Retraction) (erased client.Retraction, err error) {
	defer func() { err = errors.Join(err, h.forgetCopies(ctx)) }()
	_, err = h.decide(ctx, false, func(p *pass) error {
		if err := p.takeUploads(); err != nil {
			return err
		}
		var own []domain.Trajectory
		for _, ref := range req.Trajectories {
			if t, _, err := p.store.Trajectory(domain.Ref(ref)); err != nil {
				return err
			} else if t.Member != "" && t.Member == caller.Name {
				own = append(own, t)
			}
		}
		if erased.Trajectories = []client.TrajectoryRef{}; len(own) > 0 {
			erased.Trajectories, err = p.erase(own)
		}
		return err
	})
	return erased, err
}
