package model

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/config"
)

const (
	defaultInflight = 4
	defaultBurst    = 8
)

// pacer holds calls to a rate limit.
type pacer struct {
	limit config.RateLimit
	slots chan struct{}

	mu sync.Mutex
	// The times at which the calls so far will have used up their share of the request rate, and of the token rate.
	requestsDue, tokensDue time.Time
}

// pacers gives one pacer to the stages that have the same endpoint or program, and the same limit.
type pacers map[pace]*pacer

type pace struct {
	place string
	limit config.RateLimit
}

func (all pacers) of(m config.Model) *pacer {
	key := pace{m.BaseURL + string(m.Command), m.RateLimit}
	if all[key] == nil {
		all[key] = &pacer{limit: m.RateLimit, slots: make(chan struct{}, cmp.Or(m.RateLimit.MaxInflight, defaultInflight))}
	}
	return all[key]
}

// enter waits until a call of so many tokens may start. Unless it fails, leave must follow.
func (p *pacer) enter(ctx context.Context, clock *clock, tokens int) error {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	err := ctx.Err()
	if wait := p.book(clock.now(), tokens); wait > 0 {
		err = clock.sleep(ctx, wait)
	}
	if err != nil {
		p.leave()
	}
	return err
}

func (p *pacer) leave() { <-p.slots }

func (p *pacer) book(now time.Time, tokens int) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	take := func(due *time.Time, n, perMinute, burst int) time.Duration {
		if perMinute == 0 {
			return 0
		}
		if due.Before(now) {
			*due = now
		}
		each := time.Minute / time.Duration(perMinute)
		*due = due.Add(each * time.Duration(n))
		return due.Sub(now) - each*time.Duration(max(burst, n))
	}
	return max(
		take(&p.requestsDue, 1, p.limit.RPM, cmp.Or(p.limit.Burst, min(defaultBurst, p.limit.RPM))),
		take(&p.tokensDue, tokens, p.limit.TPM, p.limit.TPM))
}
