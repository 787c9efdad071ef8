package member

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/pass"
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

// RetractNow tells the team's hub, if there is one, what to forget. The caller has called [Service.PauseSync].
func (svc *Service) RetractNow(ctx context.Context) (retracted int, _ error) {
	m, err := svc.store.Membership()
	if err != nil || m.URL == "" {
		return 0, err
	}
	if m.Role == string(client.Reader) {
		untold, err := untoldIn(svc.store)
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
	s := newSender(&Pass{State: &pass.State{Home: svc.home, Store: svc.store}, svc: svc}, &m, hub)
	if err = s.retract(ctx); err != nil {
		m.Fault = err.Error() // which has a daemon try again
		err = errors.Join(err, svc.store.PutMembership(m))
	}
	return len(s.result.Retracted), err
}
