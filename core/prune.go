package core

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// pruneAfter is how often a skill may be offered or retrieved with no use.
const pruneAfter = 40

// noteRetrieved counts the live skills that a search returns, if unused ones are pruned.
func (h *Hub) noteRetrieved(hits []client.SkillHit) error {
	for _, hit := range hits {
		if !h.config.Mine.AutoPrune || hit.State != client.Live {
			continue
		}
		if err := h.store.Expose(hit.Name, func(e *store.Exposure) { e.Retrieved++ }); err != nil {
			return err
		}
	}
	return nil
}

// retireUnused retires the live skills that have had their chances and were never
// loaded, if the person opted in. One that they froze or restored stays.
func (p *pass) retireUnused(ctx context.Context) error {
	if !p.config.Mine.AutoPrune {
		return nil
	}
	exposures, err := p.store.Exposures().All()
	if err != nil {
		return err
	}
	uses, err := p.store.Uses.All()
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, family := range uses {
		for _, use := range family {
			used[use.Skill] = true
		}
	}
	unused := slices.DeleteFunc(p.shelf.names(), func(name string) bool {
		return p.shelf.skills[name].current().branch != domain.Main || used[name] || p.lives[name].Frozen || p.shelf.skills[name].fromHub() || exposures[name].Pruned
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
		if err := p.apply(name, retireEvent{reason: domain.Retirement{Code: domain.RetiredUnused, Detail: strconv.Itoa(chances)}}); err != nil {
			return err
		}
		if err := p.store.Expose(name, func(e *store.Exposure) { e.Pruned = true }); err != nil {
			return err
		}
	}
	return nil
}

// offers sums those of all projects, and reads the events only of those that have changed.
func (p *pass) offers(ctx context.Context) (store.Offers, error) {
	total := store.Offers{Offered: map[string]int{}, Loaded: map[string]int{}}
	counted, err := p.store.Offers().All()
	if err != nil {
		return total, err
	}
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return total, err
	}
	for _, group := range groupByProject(trajectories) {
		digest := sha256.New()
		for _, t := range group {
			fmt.Fprintln(digest, t.Ref, t.Root, t.Tally)
		}
		key := fmt.Sprintf("%x", digest.Sum(nil))
		offers, known := counted[key]
		if delete(counted, key); !known {
			runs, err := p.loadRuns(ctx, group)
			if err != nil {
				return total, err
			}
			offers = countOffers(runs)
			if err := p.store.Offers().Put(key, offers); err != nil {
				return total, err
			}
		}
		for _, name := range p.shelf.names() {
			total.Offered[name] += offers.Offered[name]
			total.Loaded[name] += offers.Loaded[name]
		}
	}
	for stale := range counted {
		if err := p.store.Offers().Delete(stale); err != nil {
			return total, err
		}
	}
	return total, nil
}

// countOffers takes a load with no marker for a use too.
func countOffers(runs []domain.Run) store.Offers {
	offers := store.Offers{Offered: map[string]int{}, Loaded: map[string]int{}}
	for _, f := range familiesOf(runs) {
		offered, loaded := map[string]bool{}, map[string]bool{}
		for _, run := range f.runs {
			for _, e := range run.Events {
				switch e.Type {
				case adapter.SkillEvent:
					loaded[e.Name] = true
				case adapter.OfferedEvent:
					for _, name := range e.Names {
						offered[name] = true
					}
				}
			}
		}
		for name := range offered {
			offers.Offered[name]++
		}
		for name := range loaded {
			offers.Loaded[name]++
		}
	}
	return offers
}
