package distill

import (
	"time"

	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
)

// Failures returns each command of a run that [Failed], by its event's ID, with its cure if it had one. Now is the present time.
func Failures(run domain.Run, now time.Time) map[string]domain.Cure {
	s := observe.Alone(run, now)
	failures, cures := map[string]domain.Cure{}, fix.Cures(s)
	for _, failure := range s.Failures {
		failures[failure.Event] = cures[failure.Event]
	}
	return failures
}

// IsOwn reports whether an event holds knack's own text, such as an answer that it gave to the agent.
func IsOwn(e domain.Event) bool { return observe.IsOwn(e) }
