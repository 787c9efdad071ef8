package maintain

import (
	"context"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// forgetCopies forgets the same members and sessions in the other tenant that may hold copies of them. The team's tenant began
// as a copy of the default tenant, so each does this for the other.
func (svc *Service) forgetCopies(ctx context.Context) error {
	name := client.DefaultTenant
	if !svc.home.IsTenant() {
		made, err := svc.home.HasTeamTenant()
		if err != nil || !made {
			return err
		}
		name = client.TeamTenant
	} else if svc.home.Tenant != client.TeamTenant {
		return nil
	}
	other, err := svc.openOther(ctx, name)
	if err != nil {
		return err
	}
	people, sessions, err := forgottenIn(svc.store, other.store)
	if err != nil || len(people)+len(sessions) == 0 {
		return err
	}
	_, err = other.passes.Decide(ctx, false, func(p *Pass) error {
		resume, err := other.store.PauseUploads()
		if err != nil {
			return err
		}
		defer resume()
		if err := p.teamhub.TakeUploads(); err != nil {
			return err
		}
		people, sessions, err := forgottenIn(svc.store, p.Store)
		if err == nil {
			_, err = p.erase(sessions)
		}
		if err != nil {
			return err
		}
		for name, when := range people {
			if _, err := p.forgetPerson(name, sessions); err != nil {
				return err
			}
			// Store the same time in both, so that neither mistakes the other's record for a new one.
			if err := p.Store.ForgottenPeople().Put(name, when); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// forgottenIn returns the members and the uploaded sessions that one store has forgotten and another still has.
func forgottenIn(s, other *store.Store) (people map[string]time.Time, sessions []domain.Trajectory, _ error) {
	people, err := s.ForgottenPeople().All()
	if err != nil {
		return nil, nil, err
	}
	for name, when := range people {
		known, _, err := other.ForgottenPeople().Get(name)
		if err != nil {
			return nil, nil, err
		}
		if _, member, err := other.Members().Get(name); err != nil {
			return nil, nil, err
		} else if !member || !known.Before(when) {
			delete(people, name)
		}
	}
	all, err := other.Catalogue()
	if err != nil {
		return nil, nil, err
	}
	for _, t := range all {
		if t.Member == "" {
			continue
		}
		if record, gone, err := s.Forgotten().Get(t.Key()); err != nil {
			return nil, nil, err
		} else if (gone && record.Member == t.Member) || !people[t.Member].IsZero() {
			sessions = append(sessions, t)
		}
	}
	return people, sessions, nil
}
