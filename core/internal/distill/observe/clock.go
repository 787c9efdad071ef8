package observe

import (
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// withoutFutureTimes takes the times out of each run that a wrong clock put in the future.
// Such a run then counts as the oldest, so that it outranks no other as the latest word on anything.
func withoutFutureTimes(runs []domain.Run, now time.Time) []domain.Run {
	limit := now.Add(24 * time.Hour) // a clock in the wrong time zone is less than a day ahead
	runs = slices.Clone(runs)
	for i := range runs {
		run := &runs[i]
		if run.Started.After(limit) {
			run.Started = time.Time{}
		}
		cloned := false
		for j := range run.Events {
			if !run.Events[j].Time.After(limit) {
				continue
			}
			if !cloned {
				run.Events, cloned = slices.Clone(run.Events), true
			}
			run.Events[j].Time = time.Time{}
		}
	}
	return runs
}
