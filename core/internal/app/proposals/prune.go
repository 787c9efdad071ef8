package proposals

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/sessions"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// pruneAfter is how often a skill may be offered or retrieved with no use.
const pruneAfter = 40

// NoteRetrieved counts each live skill that a search returned as retrieved once. It does nothing unless auto-pruning is on.
func (svc *Service) NoteRetrieved(hits []client.SkillHit) error {
	for _, hit := range hits {
		if !svc.home.Config.Mine.AutoPrune || hit.State != client.Live {
			continue
		}
		if err := svc.store.Expose(hit.Name, func(e *store.Exposure) { e.Retrieved++ }); err != nil {
			return err
		}
	}
	return nil
}

// RetireUnused retires the live skills that were offered or retrieved pruneAfter times and never loaded, if the person opted
// in. It skips skills that they froze or restored, and their dictated rules.
func (p *Pass) RetireUnused(ctx context.Context) error {
	if !p.Home.Config.Mine.AutoPrune {
		return nil
	}
	exposures, err := p.Store.Exposures().All()
	if err != nil {
		return err
	}
	uses, err := p.Store.Uses.All()
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, family := range uses {
		for _, use := range family {
			used[use.Skill] = true
		}
	}
	unused := slices.DeleteFunc(p.Shelf.Names(), func(name string) bool {
		v := p.Shelf.Skills[name].Current()
		isPersons := v.Topic == domain.RulesTopic || v.Adopted() != nil
		return v.Branch != domain.Main || isPersons || used[name] || p.Lives[name].Frozen || p.Shelf.Skills[name].FromHub() || exposures[name].Pruned
	})
	if len(unused) == 0 {
		return nil
	}
	offers, err := p.offers(ctx)
	if err != nil {
		return err
	}
	for _, name := range unused {
		chances := offers.Offered[name] + exposures[name].Retrieved
		if chances < pruneAfter || offers.Loaded[name] > 0 {
			continue
		}
		if err := p.lifecycle.Apply(name, lifecycle.Retire{Reason: domain.Retirement{Code: domain.RetiredUnused, Detail: strconv.Itoa(chances)}}); err != nil {
			return err
		}
		if err := p.Store.Expose(name, func(e *store.Exposure) { e.Pruned = true }); err != nil {
			return err
		}
	}
	return nil
}

// offers totals how often each skill was offered and loaded. It counts again only for the projects that have changed.
func (p *Pass) offers(ctx context.Context) (store.Offers, error) {
	total := store.Offers{Offered: map[string]int{}, Loaded: map[string]int{}}
	counted, err := p.Store.Offers().All()
	if err != nil {
		return total, err
	}
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return total, err
	}
	for _, group := range sessions.GroupByProject(trajectories) {
		digest := sha256.New()
		for _, t := range group {
			fmt.Fprintln(digest, t.Ref, t.Root, t.Tally)
		}
		key := fmt.Sprintf("%x", digest.Sum(nil))
		offers, known := counted[key]
		if delete(counted, key); !known {
			observed, _, err := p.sessions.Observe(ctx, group)
			if err != nil {
				return total, err
			}
			offers = mining.CountOffers(observed)
			if err := p.Store.Offers().Put(key, offers); err != nil {
				return total, err
			}
		}
		for _, name := range p.Shelf.Names() {
			total.Offered[name] += offers.Offered[name]
			total.Loaded[name] += offers.Loaded[name]
		}
	}
	for stale := range counted {
		if err := p.Store.Offers().Delete(stale); err != nil {
			return total, err
		}
	}
	return total, nil
}
