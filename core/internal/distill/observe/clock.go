package observe

import (
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// EndOfTime is later than any event.
var EndOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// withoutFutureTimes takes the times out of a run that a wrong clock put after the limit, and returns the latest that it had.
// Such a run then counts as the oldest, so that it outranks no other as the latest word on anything.
func withoutFutureTimes(run domain.Run, limit time.Time) (_ domain.Run, latest time.Time) {
	if latest = run.Started; latest.After(limit) {
		run.Started = time.Time{}
	}
	cloned := false
	for i := range run.Events {
		t := run.Events[i].Time
		if t.After(latest) {
			latest = t
		}
		if !t.After(limit) {
			continue
		}
		if !cloned {
			run.Events, cloned = slices.Clone(run.Events), true
		}
		run.Events[i].Time = time.Time{}
	}
	return run, latest
}
