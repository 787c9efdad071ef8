package model

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// budget keeps a day's spending under the cap. A call is entered in the ledger at its greatest possible cost before it is sent,
// so one that never returns still counts.
type budget struct {
	ledger Ledger
	// most is the cap in the settings, and quota returns the tenant's own, or 0.
	most  int
	quota func() (int, error)
	clock *clock

	mu       sync.Mutex
	inFlight int           // tokens reserved and not yet charged
	charged  chan struct{} // closed at the next charge; nil while nobody waits
}

// limit returns the lower of the two caps. A quota that cannot be read allows no call.
func (b *budget) limit() int {
	if b.quota == nil {
		return b.most
	}
	switch quota, err := b.quota(); {
	case err != nil:
		return 0
	case quota > 0:
		return min(quota, b.most)
	}
	return b.most
}

// Today returns the ledger's key for the present day.
func Today() string { return day(time.Now()) }

type reservation struct {
	day  string
	most domain.Spend
}

// reserve enters a call in the ledger. If it would fit but for the reservations of calls in flight, it waits for them.
func (b *budget) reserve(ctx context.Context, most domain.Spend) (reservation, error) {
	for {
		r := reservation{day(b.clock.now()), most}
		wait, err := b.enter(r)
		if wait == nil {
			return r, err
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return r, ctx.Err()
		}
	}
}

func (b *budget) enter(r reservation) (wait <-chan struct{}, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	limit := b.limit()
	spent, added, err := b.ledger.Spend(r.day, r.most, limit)
	if err != nil {
		return nil, fmt.Errorf("record today's spending: %w", err)
	} else if added {
		b.inFlight += r.most.Tokens()
		return nil, nil
	}
	if over := spent.Tokens() + r.most.Tokens() - limit; over > b.inFlight {
		hint := "raise llm.daily_tokens in config.yaml"
		if limit < b.most {
			hint = "have the hub's operator raise the quota with `knack team quota`"
		}
		if r.most.Tokens() <= limit {
			hint = "wait until tomorrow, or " + hint
		}
		return nil, fmt.Errorf("%w: %d of %d are spent, and the next call may take %d\nhint: %s", ErrCap, spent.Tokens(), limit, r.most.Tokens(), hint)
	}
	if b.charged == nil {
		b.charged = make(chan struct{})
	}
	return b.charged, nil
}

// charge replaces a reservation with what the call cost.
func (b *budget) charge(r reservation, cost domain.Spend) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.inFlight -= r.most.Tokens()
	if b.charged != nil {
		close(b.charged)
		b.charged = nil
	}
	return b.add(r.day, domain.Spend{Input: cost.Input - r.most.Input, Output: cost.Output - r.most.Output})
}

// add records what is spent already, whatever the cap.
func (b *budget) add(day string, change domain.Spend) error {
	if _, _, err := b.ledger.Spend(day, change, math.MaxInt); err != nil {
		return fmt.Errorf("record today's spending: %w", err)
	}
	return nil
}
