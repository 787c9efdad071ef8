package daemon

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/member"

	"github.com/knack/knack/sdk/client"
)

// keepSynced syncs with the team's hub, if there is one, after each pass over the logs and at each poll.
func (svc *Service) keepSynced(ctx context.Context, logger *slog.Logger) {
	journal := passJournal{Logger: logger}
	var last client.Offer
	var shared []string
	for unsent := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-svc.home.Cues.Learnt:
			unsent, last = true, client.Offer{}
		case <-time.After(svc.home.Config.Watcher.Poll):
		}
		err := func() error {
			defer svc.member.PauseSync()()
			m, err := svc.member.Connected()
			if m.URL == "" {
				return nil
			} else if err != nil {
				return err
			}
			result, offer, err := svc.member.Exchange(ctx, m, unsent || !slices.Equal(shared, member.SharedProjects(m)) || m.Fault != "", false)
			if unsent, shared = false, member.SharedProjects(m); err != nil {
				return err
			}
			// The hub repeats its offer of a skill that could not be taken, so skip an offer that has not changed.
			if (len(offer.Skills)+len(offer.Withdrawn) > 0 || svc.member.HasNewErasures(offer)) && !reflect.DeepEqual(offer, last) {
				outcome, err := svc.member.Take(ctx, offer, "", nil)
				if err != nil {
					return err
				}
				last, result.Skills, result.Skipped = offer, outcome.Skills, slices.Concat(result.Skipped, outcome.Skipped)
			}
			journal.synced(result)
			return nil
		}()
		if ctx.Err() == nil {
			journal.warnOnce("the sync failed, and will be tried again", err)
		}
	}
}
