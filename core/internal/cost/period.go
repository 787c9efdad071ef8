package cost

import (
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// Total adds up occurrences.
type Total struct {
	Sessions, Occurrences, Uncured int
	// Timed and Metered count the occurrences that Spent and the tokens come from.
	Timed, Metered int
	Spent          time.Duration
	Tokens, Cached int64
}

// Sum adds up occurrences. Its Sessions is right only if they are of one project.
func Sum(occurrences []domain.Occurrence) Total {
	t, sessions := Total{Occurrences: len(occurrences)}, map[int]bool{}
	for _, o := range occurrences {
		sessions[o.Session] = true
		t.Spent, t.Tokens, t.Cached = t.Spent+o.Spent, t.Tokens+o.Tokens, t.Cached+o.Cached
		t.Uncured, t.Timed, t.Metered = t.Uncured+one(!o.Cured), t.Timed+one(o.Timed), t.Metered+one(o.Metered)
	}
	t.Sessions = len(sessions)
	return t
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

// Within returns the occurrences from a time on, or none if they are not of several sessions. One with no date is in every period.
func Within(r domain.Recurring, since time.Time) []domain.Occurrence {
	within := slices.DeleteFunc(slices.Clone(r.Occurrences), func(o domain.Occurrence) bool { return !o.Time.IsZero() && o.Time.Before(since) })
	if Sum(within).Sessions < threshold.Sessions {
		return nil
	}
	return within
}

// Repeats returns when each session met a failure or needed a correction that an earlier session had, from a time on.
func Repeats(r domain.Recurring, since time.Time) (times []time.Time) {
	seen := map[int]bool{}
	for _, o := range r.Occurrences {
		if len(seen) > 0 && !seen[o.Session] && !o.Time.IsZero() && !o.Time.Before(since) {
			times = append(times, o.Time)
		}
		seen[o.Session] = true
	}
	return times
}

// WeekOf returns the start of the Monday, in UTC, of the week that holds a time.
func WeekOf(t time.Time) time.Time {
	return t.UTC().Truncate(7 * 24 * time.Hour) // the zero time was a Monday
}
