package core

import (
	"context"
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// erasedForMembers returns the digests of erased lines under each remote of their project, less those that were learnt again.
func (p *pass) erasedForMembers(projects map[string]domain.Project) (map[string][]string, error) {
	all, err := p.store.ErasedLines().All()
	byRemote := map[string][]string{}
	for id, digests := range all {
		for _, name := range p.shelf.namesIn(id) {
			for _, v := range p.shelf.skills[name] {
				held := erasure.Digests(v.Revision)
				digests = slices.DeleteFunc(digests, func(digest string) bool { return slices.Contains(held, digest) })
			}
		}
		for _, remote := range append([]string{id}, projects[id].Remotes...) {
			byRemote[remote] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(byRemote[remote], digests))))
		}
	}
	return byRemote, err
}

// hasNewErasures reports whether a hub's offer names an erased line that this home has not heard of.
func (h *Hub) hasNewErasures(offer client.Offer) bool {
	for project, digests := range offer.Erased {
		known, _, _ := h.store.ErasedByHub().Get(project) // a damaged record is replaced
		if slices.ContainsFunc(digests, func(digest string) bool { return !slices.Contains(known, digest) }) {
			return true
		}
	}
	return false
}

// noteErasedByHub has the rest of the pass scrub the lines that the hub has erased.
func (p *pass) noteErasedByHub(m store.Membership, offer client.Offer) (err error) {
	if offer.Hub == "" {
		return nil // the hub did not answer
	}
	if p.hasNewErasures(offer) {
		if err := p.store.WantPurge(); err != nil {
			return err
		}
	}
	for project := range m.Shared {
		if digests := offer.Erased[project]; len(digests) > 0 {
			err = errors.Join(err, p.store.ErasedByHub().Put(project, digests))
		} else {
			err = errors.Join(err, p.store.ErasedByHub().Delete(project))
		}
	}
	return err
}

// takeErasures fetches the hub's skills just after it has forgotten something, since the copies here may quote that.
// The caller holds h.syncing.
func (h *Hub) takeErasures(ctx context.Context, outcome *client.Outcome) error {
	m, err := h.membership()
	if err != nil {
		return err
	}
	_, offer, fault := h.exchange(ctx, m, false, false) // after a fault the offer is empty
	if fault != nil {
		outcome.Skipped = append(outcome.Skipped, client.Problem{Reason: "the copies of the hub's skills keep their lines until the next sync: " + fault.Error()})
	}
	if len(offer.Skills)+len(offer.Withdrawn) == 0 && !h.hasNewErasures(offer) {
		return nil
	}
	taken, err := h.decide(ctx, false, func(p *pass) error {
		p.changes = outcome.Skills
		return p.takeOffer(offer)
	})
	if err == nil {
		outcome.Skills, outcome.Skipped = taken.Skills, append(outcome.Skipped, taken.Skipped...)
		outcome.Install.Writes = append(outcome.Install.Writes, taken.Install.Writes...)
	}
	return err
}
