package client

import (
	"context"
	"net/http"
	"time"
)

// Overview says what has happened lately.
type Overview struct {
	// Learnt holds the latest revisions of live skills, newest first.
	Learnt []Learnt `json:"learnt"`
	// Recurring holds the costliest of the failures that came in several root trajectories.
	Recurring []RecurringFailure `json:"recurring"`
	// Activity counts root trajectories by UTC day and agent, oldest first. A day with none is left out.
	Activity []Activity `json:"activity"`
}

// Learnt is the live revision of a skill.
type Learnt struct {
	Skill   string `json:"skill"`
	Project string `json:"project"`
	Commit
	// Lessons are the lines that it added, as Markdown, in the wording that agents get.
	Lessons []string `json:"lessons"`
}

// RecurringFailure is one cause of failure in one project.
type RecurringFailure struct {
	Project string `json:"project"`
	// Cause is the error text.
	Cause string `json:"cause"`
	// Sessions counts the root trajectories that met it.
	Sessions int `json:"sessions"`
	// Seconds were spent from the failure up to its cure, in the sessions that found one.
	Seconds int      `json:"seconds"`
	Latest  Sighting `json:"latest"`
	// Skill is the live one that has a fix or a warning for it, if any.
	Skill string `json:"skill,omitempty"`
	// OnTrial and InReview name a skill that has one in its version on trial, or in one that waits for approval.
	OnTrial  string `json:"on_trial,omitempty"`
	InReview string `json:"in_review,omitempty"`
	// Found says that knack has a lesson for it which was not rejected, even if no skill holds that yet, as during another trial.
	Found bool `json:"found,omitempty"`
}

// Activity is what one agent did on one day.
type Activity struct {
	Day          time.Time `json:"day"`
	Agent        string    `json:"agent"`
	Trajectories int       `json:"trajectories"`
}

// Overview returns what has happened lately.
func (c *Client) Overview(ctx context.Context) (Overview, error) {
	return call[Overview](ctx, c, http.MethodGet, "/overview", nil)
}
