package teamhub

import (
	"context"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// storage keeps an upper bound of the bytes that sessions take, since measuring them reads them all.
type storage struct {
	mu sync.Mutex
	// atMost is the last measure, plus the uploads since then before compression.
	atMost int64
	// trusted is when the last measure stops being relied on.
	trusted time.Time
	// exact says that nothing was added or erased since that measure.
	exact bool
}

// Quota shows the tenant's limits, and how much of them it uses.
func (svc *Service) Quota(context.Context) (client.QuotaUse, error) {
	team, _, err := svc.store.Team().Get("")
	if err != nil {
		return client.QuotaUse{}, err
	}
	use := client.QuotaUse{Quota: client.Quota(team.Quota)}
	if use.Stored, err = svc.store.SessionBytes(); err != nil {
		return use, err
	}
	spent, err := svc.store.Ledger().Spent(model.Today())
	use.Spent = spent.Tokens()
	return use, err
}

// SetQuota changes the limits that are given. Nothing is erased to meet a lower one.
func (svc *Service) SetQuota(ctx context.Context, change client.QuotaChange) (client.QuotaUse, error) {
	if (change.Storage != nil && *change.Storage < 0) || (change.ModelTokens != nil && *change.ModelTokens < 0) {
		return client.QuotaUse{}, fault.Invalid("a quota cannot be negative\nhint: 0 is no limit")
	}
	_, err := svc.changeTeam(func(t *store.Team) {
		if change.Storage != nil {
			t.Quota.Storage = *change.Storage
		}
		if change.ModelTokens != nil {
			t.Quota.ModelTokens = *change.ModelTokens
		}
	})
	if err != nil {
		return client.QuotaUse{}, err
	}
	return svc.Quota(ctx)
}

// admitSessions refuses an upload's sessions once the quota of storage is used up. The last one that it admits may pass the limit.
func (svc *Service) admitSessions(parts []client.UploadPart) error {
	if len(parts) == 0 {
		return nil
	}
	team, _, err := svc.store.Team().Get("")
	if err != nil {
		return err
	}
	s, limit := &svc.team.storage, team.Quota.Storage
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit > 0 && (time.Now().After(s.trusted) || (s.atMost >= limit && !s.exact)) {
		began := time.Now()
		if s.atMost, err = svc.store.SessionBytes(); err != nil {
			return err
		}
		s.trusted, s.exact = time.Now().Add(svc.measureLife(time.Since(began))), true
	}
	if limit > 0 && s.atMost >= limit {
		return fault.Of(fault.ErrFull, "the team's sessions take %s of its quota of %s, so no more are taken\nhint: an admin can `knack forget` some, or the hub's operator can raise it with `knack team quota`",
			humanize.Bytes(uint64(s.atMost)), humanize.Bytes(uint64(limit)))
	}
	for _, part := range parts {
		for _, e := range part.Events {
			const overhead = 256
			s.atMost += int64(overhead + len(e.Text) + len(e.Command) + len(e.Output) + len(e.Input) + len(e.Diff))
		}
	}
	s.exact = false
	return nil
}

// measureLife is how long a measure of the storage is relied on. Other processes' uploads are not counted in between.
// Measuring takes at most a hundredth of the time, however large the store is.
func (svc *Service) measureLife(took time.Duration) time.Duration {
	if svc.home.Database != nil {
		return max(2*time.Second, 100*took)
	}
	return 24 * time.Hour
}

// mayHaveShrunk notes that a pass or a decision has run, which may have erased sessions.
func (s *storage) mayHaveShrunk() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exact = false
}
