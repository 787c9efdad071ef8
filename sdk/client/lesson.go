package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// LessonKind says what sort of claim a lesson makes.
type LessonKind string

// The kinds of lesson.
const (
	Fix     LessonKind = "fix"
	Recipe  LessonKind = "recipe"
	Pitfall LessonKind = "pitfall"
	Rule    LessonKind = "rule"
)

// EvidenceRole says what a piece of evidence shows.
type EvidenceRole string

// The roles: a command that failed, one that passed, something that the person said, and a note that an agent keeps for itself.
const (
	RoleFailure   EvidenceRole = "failure"
	RolePass      EvidenceRole = "pass"
	RoleStatement EvidenceRole = "statement"
	RoleNote      EvidenceRole = "note"
)

// Lesson is one checkable claim of a skill.
type Lesson struct {
	ID   string     `json:"id"`
	Kind LessonKind `json:"kind"`
	// State is that of the version that holds it, or [Rejected].
	State   State  `json:"state"`
	Skill   string `json:"skill"`
	Project string `json:"project"`
	// Text is its line in the skill, as Markdown.
	Text string `json:"text"`
	// Digest is a hash of its wording. A decision that gives it is refused if the line has changed.
	Digest string `json:"digest,omitempty"`
	// Edited says that Text is the person's wording.
	Edited bool `json:"edited,omitempty"`
	// Rewording is a new text for it that waits for approval, if any.
	Rewording string `json:"rewording,omitempty"`
	// Modelled says that a model wrote it.
	Modelled bool `json:"modelled,omitempty"`
	// Why is the end of Text that a model added to explain it, or that names the commands it blocks.
	Why string `json:"why,omitempty"`
	// Cause is the error text that it answers, if any.
	Cause string `json:"cause,omitempty"`
	// Blocks are the commands that it stops agents from running, once it is live.
	Blocks []string `json:"blocks,omitempty"`
	// Sessions is the number of distinct root trajectories behind it.
	Sessions int       `json:"sessions"`
	Last     time.Time `json:"last,omitzero"`
	// Worked and Failed count the roots that met a fix's failure, were given the fix and tried it. They are no part of Sessions.
	Worked int `json:"worked"`
	Failed int `json:"failed"`
	// Effect is set for a live lesson.
	Effect *LessonEffect `json:"effect,omitempty"`
	// Evidence is the latest of it. [Client.Lessons] leaves it out.
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Evidence is an event that a lesson rests on.
type Evidence struct {
	Role       EvidenceRole `json:"role"`
	Agent      string       `json:"agent"`
	Trajectory string       `json:"trajectory"`
	Event      string       `json:"event"`
	Time       time.Time    `json:"time,omitzero"`
	// Text is the command, the prompt, the edit's path or the note. It is empty if that is no longer stored.
	Text string `json:"text"`
	// File is the name of a note's file. A note has no Trajectory, and its ID is in Event.
	File string `json:"file,omitempty"`
}

// Lessons lists the lessons of all skills, and then the rejected ones.
func (c *Client) Lessons(ctx context.Context) ([]Lesson, error) {
	return call[[]Lesson](ctx, c, http.MethodGet, "/lessons", nil)
}

// LessonEdit is the person's wording of a line.
type LessonEdit struct {
	Text string `json:"text"`
	// Seen, if it is not empty, must be the line's [Lesson.Digest].
	Seen string `json:"seen,omitempty"`
}

// LessonOutcome is what followed from a decision that leaves a lesson live.
type LessonOutcome struct {
	ID    string `json:"id"`
	Skill string `json:"skill"`
	// Was is the state that the line had before.
	Was State `json:"was"`
	Outcome
}

// ApproveLesson makes one waiting line live. Of a live line it only notes that the person kept it.
// If seen is not empty, it must be the line's [Lesson.Digest].
func (c *Client) ApproveLesson(ctx context.Context, id, seen string) (LessonOutcome, error) {
	return call[LessonOutcome](ctx, c, http.MethodPost, "/lessons/"+url.PathEscape(id)+"/approve?seen="+url.QueryEscape(seen), nil)
}

// EditLesson gives a live or waiting line the person's wording, as a hand edit. The line is then live.
func (c *Client) EditLesson(ctx context.Context, id string, edit LessonEdit) (LessonOutcome, error) {
	return call[LessonOutcome](ctx, c, http.MethodPut, "/lessons/"+url.PathEscape(id), edit)
}

// DiscardRewording turns down the new wording that waits for a live line. Seen is as for [Client.ApproveLesson].
func (c *Client) DiscardRewording(ctx context.Context, id, seen string) (LessonOutcome, error) {
	return call[LessonOutcome](ctx, c, http.MethodPost, "/lessons/"+url.PathEscape(id)+"/discard?seen="+url.QueryEscape(seen), nil)
}

// RejectLesson takes a lesson out of its skill, and keeps it out.
func (c *Client) RejectLesson(ctx context.Context, id string) (Outcome, error) {
	return call[Outcome](ctx, c, http.MethodPost, "/lessons/"+url.PathEscape(id)+"/reject?seen="+url.QueryEscape(c.expected(0)), nil)
}

// RestoreLesson undoes a rejection.
func (c *Client) RestoreLesson(ctx context.Context, id string) (Outcome, error) {
	return call[Outcome](ctx, c, http.MethodPost, "/lessons/"+url.PathEscape(id)+"/restore", nil)
}
