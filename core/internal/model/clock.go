package model

import (
	"context"
	"time"
)

// clock holds all of the package's uses of time, so that tests can replace them and need not wait.
type clock struct {
	now     func() time.Time
	sleep   func(context.Context, time.Duration) error
	timeout func(context.Context, time.Duration) (context.Context, context.CancelFunc)
}

func newClock(now func() time.Time) *clock {
	if now == nil {
		now = time.Now
	}
	return &clock{now: now, sleep: sleep, timeout: context.WithTimeout}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// day names the day of t in its own time zone.
func day(t time.Time) string { return t.Format(time.DateOnly) }
