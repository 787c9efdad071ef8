package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/domain"
)

const (
	// Unless request_timeout is set, a call gets timePerToken for each token that it may give out, and at least leastTimeout.
	leastTimeout = 3 * time.Minute
	timePerToken = 60 * time.Millisecond
	mostTries    = 4
	// longestWait is the most that a Retry-After may ask for.
	longestWait = time.Minute
)

// target is a model with its limits.
type target struct {
	config.Model
	pacer *pacer
}

func newTarget(m config.Model, pacers pacers) target {
	return target{m, pacers.of(m)}
}

func (t target) name() string {
	switch {
	case t.Name == "":
		return cmp.Or(string(t.Command), t.BaseURL)
	case t.Command != "":
		return t.Name + " through " + string(t.Command)
	}
	return t.Name + " at " + t.BaseURL
}

// fault is a failed call, and what to do about it.
type fault struct {
	cause, hint string
	kind        error // ErrOverflow, ErrBadReply or nil
	// free says that the model did no work. Any other fault costs all that was reserved.
	free bool
	// retry says that another try may succeed, after a back-off from pause or else exactly retryAfter.
	retry      bool
	pause      time.Duration
	retryAfter *time.Duration
}

func (f *fault) Error() string { return f.cause + "\nhint: " + f.hint }
func (f *fault) Unwrap() error { return f.kind }

// usage is the tokens of one call.
type usage struct{ input, output int }

func (u usage) spend() domain.Spend { return domain.Spend{Calls: 1, Input: u.input, Output: u.output} }

// call runs send, which may use up to most tokens, and retries after a temporary failure.
func (c *Client) call(ctx context.Context, t target, most usage, send func(context.Context) (usage, error)) error {
	for try := 1; ; try++ {
		err := c.callOnce(ctx, t, most, send)
		f, ok := errors.AsType[*fault](err)
		if !ok {
			return err
		}
		wait := f.pause << (try - 1)
		if f.retryAfter != nil {
			wait = *f.retryAfter
		}
		switch {
		case f.retry && wait > longestWait:
			return fmt.Errorf("%s asks for a wait of %s: %w", t.name(), wait.Round(time.Second), f)
		case !f.retry:
			return fmt.Errorf("%s: %w", t.name(), f)
		case try == mostTries:
			return fmt.Errorf("%s, tried %d times: %w", t.name(), try, f)
		}
		if err := c.clock.sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (c *Client) callOnce(ctx context.Context, t target, most usage, send func(context.Context) (usage, error)) error {
	if c.opts.BeforeCall != nil {
		c.opts.BeforeCall()
	}
	if err := t.pacer.enter(ctx, c.clock, most.input+most.output); err != nil {
		return err
	}
	defer t.pacer.leave()
	reserved, err := c.budget.reserve(ctx, most.spend())
	if err != nil {
		return err
	}
	timeout := cmp.Or(t.RequestTimeout, max(leastTimeout, time.Duration(most.output)*timePerToken).Round(time.Minute))
	timed, cancel := c.clock.timeout(ctx, timeout)
	defer cancel()
	cost, err := send(timed)
	if err != nil {
		f, ok := errors.AsType[*fault](err)
		if cost == (usage{}) && (!ok || !f.free) {
			cost = most
		}
		if ctx.Err() != nil {
			err = ctx.Err()
		} else if timed.Err() != nil {
			// The model may have done the work, so a second try could be paid for twice.
			err = &fault{
				cause: fmt.Sprintf("no reply within %s", timeout),
				hint:  "check that the model is running; if it is only slow, raise llm.request_timeout",
			}
		}
	}
	c.count(cost.spend())
	return cmp.Or(c.budget.charge(reserved, cost.spend()), err)
}
