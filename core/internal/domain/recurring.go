package domain

import (
	"cmp"
	"slices"
	"time"
)

// Recurring is a cause of failure that several root trajectories of a project met, or a correction that was typed in several.
type Recurring struct {
	Project string `json:"project"`
	// Correction says that Cause is the person's words, and no error.
	Correction bool   `json:"correction,omitempty"`
	Cause      string `json:"cause"`
	Sessions   int    `json:"sessions"`
	// Seconds is the sum over its occurrences.
	Seconds int `json:"seconds"`
	// Latest is its last occurrence, at Time. For a failure, Command is what ran then.
	Latest  Evidence  `json:"latest"`
	Command string    `json:"command"`
	Time    time.Time `json:"time,omitzero"`
	// Lessons holds the IDs of the lessons that answer it.
	Lessons []string `json:"lessons,omitempty"`
	// Occurrences are oldest first.
	Occurrences []Occurrence `json:"occurrences,omitempty"`
}

// Occurrence is one failed command or one correction, with what was spent until its cure.
type Occurrence struct {
	// Session numbers its root among those of the project.
	Session int       `json:"session"`
	Time    time.Time `json:"time,omitzero"`
	Cured   bool      `json:"cured,omitempty"`
	// Timed says that its log has times, and Metered that it has tokens. Without them, the figures below are zero.
	Timed   bool          `json:"timed,omitempty"`
	Metered bool          `json:"metered,omitempty"`
	Spent   time.Duration `json:"spent,omitempty"`
	// Tokens leaves out those that were read from a cache, which are Cached.
	Tokens int64 `json:"tokens,omitempty"`
	Cached int64 `json:"cached,omitempty"`
}

// Activity holds when things happened in a project, in Unix seconds, or 0 if the log does not say.
type Activity struct {
	// Sessions has the last event of each root, and Failures each failed command.
	Sessions []int64 `json:"sessions,omitempty"`
	Failures []int64 `json:"failures,omitempty"`
}

// Costliest returns the ten failures that took most time, in a list that is never nil.
func Costliest(all []Recurring) []Recurring {
	const most = 10
	failures := slices.DeleteFunc(append([]Recurring{}, all...), func(r Recurring) bool { return r.Correction })
	slices.SortFunc(failures, func(a, b Recurring) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(b.Sessions, a.Sessions), cmp.Compare(a.Project, b.Project), cmp.Compare(a.Cause, b.Cause))
	})
	return failures[:min(len(failures), most)]
}
