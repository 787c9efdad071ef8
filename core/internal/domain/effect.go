package domain

import "time"

// Effect counts what root trajectories did with one lesson, before and since it went live.
type Effect struct {
	// HasCommand says that the lesson is about a command. Without one, only its showings are counted.
	HasCommand bool `json:"has_command,omitempty"`
	// Shown counts the sessions that were given its line, and Followed those that then did as it says.
	Shown      int       `json:"shown,omitempty"`
	Followed   int       `json:"followed,omitempty"`
	FirstShown time.Time `json:"first_shown,omitzero"`
	LastShown  time.Time `json:"last_shown,omitzero"`
	// A session is in Before or in After by when it first ran the command.
	Before Rate `json:"before,omitzero"`
	After  Rate `json:"after,omitzero"`
	// Needed says that the command may have been run since the lesson went live.
	Needed bool `json:"needed,omitempty"`
}

// Rate counts the sessions that ran a lesson's command, and those of them that met its failure.
type Rate struct {
	Ran    int `json:"ran"`
	Failed int `json:"failed"`
}

// Plus adds up the effects of one lesson in two projects.
func (e Effect) Plus(other Effect) Effect {
	e.HasCommand, e.Needed = e.HasCommand || other.HasCommand, e.Needed || other.Needed
	e.Shown, e.Followed = e.Shown+other.Shown, e.Followed+other.Followed
	e.Before = Rate{e.Before.Ran + other.Before.Ran, e.Before.Failed + other.Before.Failed}
	e.After = Rate{e.After.Ran + other.After.Ran, e.After.Failed + other.After.Failed}
	e.FirstShown = Earliest(e.FirstShown, other.FirstShown)
	if other.LastShown.After(e.LastShown) {
		e.LastShown = other.LastShown
	}
	return e
}

// Earliest returns the earlier of two times, or the one that is not zero.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
