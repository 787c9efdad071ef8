package member

import (
	"context"
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// HasNewErasures reports whether a hub's offer names an erased line that this home has not heard of.
func (svc *Service) HasNewErasures(offer client.Offer) bool {
	for project, digests := range offer.Erased {
		known, _, _ := svc.store.ErasedByHub().Get(project) // a damaged record is replaced
		if slices.ContainsFunc(digests, func(digest string) bool { return !slices.Contains(known, digest) }) {
			return true
		}
	}
	return false
}

// noteErasedByHub has the rest of the pass scrub the lines that the hub has erased.
func (p *Pass) noteErasedByHub(m store.Membership, offer client.Offer) (err error) {
	if offer.Hub == "" {
		return nil // the hub did not answer
	}
	if p.svc.HasNewErasures(offer) {
		if err := p.Store.WantPurge(); err != nil {
			return err
		}
		// An unsettled edit would keep out the hub's new version, which tells the scrub what stays.
		p.deliver.AbsorbEdits()
	}
	for project := range m.Shared {
		if digests := offer.Erased[project]; len(digests) > 0 {
			err = errors.Join(err, p.Store.ErasedByHub().Put(project, digests))
		} else {
			err = errors.Join(err, p.Store.ErasedByHub().Delete(project))
		}
	}
	return err
}

// TakeErasures fetches the hub's skills just after it has forgotten something, since the copies here may quote that.
// The caller has called [Service.PauseSync].
func (svc *Service) TakeErasures(ctx context.Context, outcome *client.Outcome) error {
	m, err := svc.Connected()
	if err != nil {
		return err
	}
	_, offer, fault := svc.Exchange(ctx, m, false, false) // after a fault the offer is empty
	if fault != nil {
		outcome.Skipped = append(outcome.Skipped, client.Problem{Reason: "the copies of the hub's skills keep their lines until the next sync: " + fault.Error()})
	}
	if len(offer.Skills)+len(offer.Withdrawn) == 0 && !svc.HasNewErasures(offer) {
		return nil
	}
	taken, err := svc.passes.Decide(ctx, false, func(p *Pass) error {
		p.lifecycle.Changes = outcome.Skills
		return p.takeOffer(offer)
	})
	if err == nil {
		outcome.Skills, outcome.Skipped = taken.Skills, append(outcome.Skipped, taken.Skipped...)
		outcome.Install.Writes = append(outcome.Install.Writes, taken.Install.Writes...)
	}
	return err
}
