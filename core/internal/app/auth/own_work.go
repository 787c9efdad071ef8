package auth

import (
	"slices"
	"sync/atomic"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// The default tenant's members and readers share its library only while it holds none of the owner's own work. Once it does,
// they move permanently to [client.TeamTenant], which starts with a copy of what they shared.

// ownWork remembers what [Service.HoldsOwnWork] has found.
type ownWork struct {
	found, lookedBack atomic.Bool
}

// followOwnWork starts with nothing found, and does so again whenever another process may have restored a backup.
func (svc *Service) followOwnWork() {
	if svc.ownWork.Store(&ownWork{}); svc.home.Database != nil {
		svc.home.Database.Follow(func(c postgres.Changes) {
			if c.All {
				svc.ownWork.Store(&ownWork{})
			}
		})
	}
}

// HoldsOwnWork reports whether this library has ever read a log on this machine, adopted a skill, or joined another hub.
// The default tenant's members and readers then belong to [client.TeamTenant].
func (svc *Service) HoldsOwnWork() (bool, error) {
	if svc.owner != nil {
		return svc.owner.HoldsOwnWork()
	}
	state := svc.ownWork.Load()
	if state.found.Load() {
		return true, nil
	}
	found, err := svc.findOwnWork(!state.lookedBack.Load())
	if err != nil {
		return false, err
	}
	if found {
		state.found.Store(true)
	}
	state.lookedBack.Store(true)
	return found, nil
}

// findOwnWork checks the few records that say so. With lookBack, it also checks for what an earlier release left.
func (svc *Service) findOwnWork(lookBack bool) (bool, error) {
	if lookBack {
		if made, err := svc.home.HasTeamTenant(); err != nil || made {
			return made, err
		}
		if hubs, err := svc.store.LeftHubs().Keys(); err != nil || len(hubs) > 0 {
			return true, err
		}
		if logs, err := svc.store.Sources.Keys(); err != nil || len(logs) > 0 {
			return true, err
		}
		all, err := svc.store.Catalogue()
		if err != nil || slices.ContainsFunc(all, func(t domain.Trajectory) bool { return t.Member == "" }) {
			return true, err
		}
	}
	for _, key := range []string{store.BeganAdopting, store.BeganReading} {
		if began, _, err := svc.store.Began.Get(key); err != nil || began {
			return true, err
		}
	}
	m, err := svc.store.Membership()
	return m.URL != "", err
}

// withServingTenant sets a token's tenant to the one that serves its requests, which may be [client.TeamTenant].
func (svc *Service) withServingTenant(token client.Token) (client.Token, error) {
	if token.Tenant != client.DefaultTenant || token.Role == client.Admin || token.Role == client.Monitor {
		return token, nil
	}
	apart, err := svc.HoldsOwnWork()
	if err != nil {
		return client.Token{}, err
	} else if apart {
		token.Tenant = client.TeamTenant
	}
	return token, nil
}
