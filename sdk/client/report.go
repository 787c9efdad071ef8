package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// ReportRequest asks what repeats cost in a period that ends now.
type ReportRequest struct {
	// Project is a name, an ID or a folder. Empty means all projects.
	Project string
	// Since is read by [ParseSince].
	Since string
}

// ParseSince reads the start of a period: a date in now's time zone, an RFC 3339 time, a number of days such as "90d", or "all".
// Days start at midnight. Empty means "30d".
func ParseSince(text string, now time.Time) (time.Time, error) {
	const mostDays = 36500
	if text == "all" {
		return time.Unix(0, 0).UTC(), nil
	}
	if digits, ok := strings.CutSuffix(cmp.Or(text, "30d"), "d"); ok {
		if days, err := strconv.Atoi(digits); err == nil && days > 0 && days <= mostDays {
			return time.Date(now.Year(), now.Month(), now.Day()-days, 0, 0, 0, 0, now.Location()), nil
		}
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q starts no period: give a date such as 2026-03-01, a number of days such as 90d, or all", text)
}

// Report says what repeated failures and corrections cost in a period, as of the last pass. docs/report.md defines each figure.
type Report struct {
	Since time.Time `json:"since"`
	// Project is the ID of the one that was asked for, if any. Projects are the IDs of all.
	Project  string   `json:"project,omitempty"`
	Projects []string `json:"projects"`
	// Sessions counts those that were active in the period, each with its forks and sub-agents, and Failures its failed commands.
	Sessions int `json:"sessions"`
	Failures int `json:"failures"`
	// Undated counts those of Sessions whose logs have no date. They are in every period.
	Undated int `json:"undated"`
	// Uncounted counts the stored sessions that are left out, since no pass has counted their project yet.
	Uncounted int `json:"uncounted"`
	// Latest is when a session was last active, in the period or before it.
	Latest time.Time `json:"latest,omitzero"`
	// Repeated holds the failures that came in several of the period's sessions, costliest first. Total is their sum.
	Repeated []Repeat `json:"repeated"`
	Total    Cost     `json:"total"`
	// Corrections holds what the person typed in several of them, commonest first.
	Corrections []Repeat `json:"corrections"`
	Weeks       []Week   `json:"weeks"`
	// Lessons are the live ones. Each has its Effect, which does not depend on the period.
	Lessons []Lesson `json:"lessons"`
}

// Repeat is one cause of failure, or one correction, in one project.
type Repeat struct {
	Project string `json:"project"`
	// Cause is the error, or the person's words.
	Cause    string `json:"cause"`
	Sessions int    `json:"sessions"`
	Cost
	// Lesson is the ID of the lesson that covers it, or "" if none does. The next three describe that lesson.
	Lesson      string   `json:"lesson"`
	LessonState State    `json:"lesson_state,omitempty"`
	LessonText  string   `json:"lesson_text,omitempty"`
	Skill       string   `json:"skill,omitempty"`
	Latest      Sighting `json:"latest"`
}

// Cost is what was spent on some failures until they were cured.
type Cost struct {
	// Failures counts the failed commands, or the times that a correction was typed. Uncured counts those after which no cure was seen.
	Failures int `json:"failures"`
	Uncured  int `json:"uncured"`
	// Seconds is nil if none of their logs has times, and Tokens if none has tokens.
	Seconds *int64 `json:"seconds"`
	// Tokens counts output and the growth of the context. It leaves out CachedTokens, which were read from a cache.
	Tokens       *int64 `json:"tokens"`
	CachedTokens *int64 `json:"cached_tokens"`
	// Untimed and Unmetered count the failures that Seconds and Tokens leave out, since their logs do not say.
	Untimed   int `json:"untimed"`
	Unmetered int `json:"unmetered"`
}

// Week counts what happened in the week from a Monday, in UTC.
type Week struct {
	Start time.Time `json:"start"`
	// Sessions counts those that ended in it.
	Sessions int `json:"sessions"`
	// Failures counts the times that a session met a failure that an earlier one had met. Corrections counts likewise.
	Failures    int `json:"failures"`
	Corrections int `json:"corrections"`
}

// Report returns what repeats cost, and what came of each live lesson.
func (c *Client) Report(ctx context.Context, req ReportRequest) (Report, error) {
	return call[Report](ctx, c, http.MethodGet, "/report?"+url.Values{"project": {req.Project}, "since": {req.Since}}.Encode(), nil)
}
