package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// Trial is what came of a change to a live skill, or has come of it so far.
type Trial struct {
	Started time.Time    `json:"started"`
	Ended   time.Time    `json:"ended,omitzero"`
	Outcome TrialOutcome `json:"outcome"`
	Main    TrialSide    `json:"main"`
	Staging TrialSide    `json:"staging"`
	// Compared says that the two sides have sessions that can be compared. Without it, the next three fields mean nothing.
	Compared bool `json:"compared"`
	// Difference is staging's mean minus main's, within each agent and model. It is likely to lie between Low and High.
	Difference float64 `json:"difference"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	// Share is the part of the time that staging gets in an open trial, and Installed the side that agents see now.
	Share     float64 `json:"share,omitempty"`
	Installed string  `json:"installed,omitempty"`
}

// TrialSide is one version in a trial, with the number and the mean of its scores.
type TrialSide struct {
	Commit string  `json:"commit"`
	Scores int     `json:"scores"`
	Mean   float64 `json:"mean"`
}

// TrialOutcome says how a trial ended.
type TrialOutcome string

// The outcomes.
const (
	TrialOpen TrialOutcome = "open"
	// TrialWon, TrialLost and TrialInconclusive are the test's verdicts on staging.
	TrialWon          TrialOutcome = "won"
	TrialLost         TrialOutcome = "lost"
	TrialInconclusive TrialOutcome = "inconclusive"
	// TrialPromoted and TrialDiscarded are the person's.
	TrialPromoted  TrialOutcome = "promoted"
	TrialDiscarded TrialOutcome = "discarded"
	// TrialWithdrawn is a version that another change overtook.
	TrialWithdrawn TrialOutcome = "withdrawn"
	// TrialUntested is a change that went live with no trial.
	TrialUntested TrialOutcome = "untested"
)

// Diff compares two versions of a skill.
type Diff struct {
	// From and To are commits. From is empty for a first version.
	From string `json:"from"`
	To   string `json:"to"`
	// Text is a unified diff.
	Text string `json:"text"`
}

// MergeAdvice says whether a skill should be merged into another.
type MergeAdvice struct {
	Should bool `json:"should"`
	// Into is the most similar skill that could take it, if any. Similarity is from 0 to 1.
	Into       string  `json:"into"`
	Similarity float64 `json:"similarity"`
	Reason     string  `json:"reason"`
}

// Expecting returns a client whose decisions name the version that the person saw. If that has
// changed since, the decision changes nothing and fails with an [Error] whose Moved is set.
//
// A version is the start of a commit: [Skill.Staging] to promote or discard, [Skill.Review] to approve or reject,
// [Skill.Restorable] to restore, and otherwise that of the skill's current version. A merge takes two,
// the second for the skill that is merged away. To reject a lesson, it is [Lesson.Digest].
func (c *Client) Expecting(versions ...string) *Client {
	expecting := *c
	expecting.seen = slices.Clone(versions)
	return &expecting
}

// expected returns a version that was given to [Client.Expecting], or "".
func (c *Client) expected(i int) string {
	if i < len(c.seen) {
		return c.seen[i]
	}
	return ""
}

func (c *Client) decide(ctx context.Context, name, decision string, query url.Values) (Outcome, error) {
	all := url.Values{"commit": {cmp.Or(query.Get("commit"), c.expected(0))}}
	for key := range query {
		all.Set(key, cmp.Or(all.Get(key), query.Get(key)))
	}
	return call[Outcome](ctx, c, http.MethodPost, skillPath(name)+"/"+decision+"?"+all.Encode(), nil)
}

// MergeRequest names the skill that is merged away. The commits, which may be empty, are the live ones that the person saw.
type MergeRequest struct {
	From, Commit, FromCommit string
}

// ApproveSkill releases the version that waits for approval. If commit is not
// empty, it must be the start of that version's, such as a [Diff]'s To.
func (c *Client) ApproveSkill(ctx context.Context, name, commit string) (Outcome, error) {
	return c.decide(ctx, name, "approve", url.Values{"commit": {commit}})
}

// RejectSkill rejects the risky lessons for which a version waits for approval. If it has none,
// the version is discarded. The commit is as for [Client.ApproveSkill].
func (c *Client) RejectSkill(ctx context.Context, name, commit string) (Outcome, error) {
	return c.decide(ctx, name, "reject", url.Values{"commit": {commit}})
}

// PromoteSkill makes the version on trial live.
func (c *Client) PromoteSkill(ctx context.Context, name string) (Outcome, error) {
	return c.decide(ctx, name, "promote", nil)
}

// DiscardSkill turns down the version on trial.
func (c *Client) DiscardSkill(ctx context.Context, name string) (Outcome, error) {
	return c.decide(ctx, name, "discard", nil)
}

// RollbackSkill makes an earlier version live again: the one that the start of a commit names, or the one before if that is empty.
func (c *Client) RollbackSkill(ctx context.Context, name, to string) (Outcome, error) {
	return c.decide(ctx, name, "rollback", url.Values{"to": {to}})
}

// FreezeSkill keeps a skill's live version as it is.
func (c *Client) FreezeSkill(ctx context.Context, name string) (Outcome, error) {
	return c.decide(ctx, name, "freeze", nil)
}

// UnfreezeSkill lets a skill be rewritten again.
func (c *Client) UnfreezeSkill(ctx context.Context, name string) (Outcome, error) {
	return c.decide(ctx, name, "unfreeze", nil)
}

// RetireSkill takes a skill from the agents, whatever is learnt later.
func (c *Client) RetireSkill(ctx context.Context, name string) (Outcome, error) {
	return c.decide(ctx, name, "retire", nil)
}

// RestoreSkill brings back a skill that was retired or merged, or else the changes to it that were last turned down.
func (c *Client) RestoreSkill(ctx context.Context, name string) (Outcome, error) {
	return c.decide(ctx, name, "restore", nil)
}

// MergeSkills moves the lessons of from into another skill of its project.
func (c *Client) MergeSkills(ctx context.Context, into, from string) (Outcome, error) {
	return c.decide(ctx, into, "merge", url.Values{"from": {from}, "from_commit": {c.expected(1)}})
}

// EvaluateMerge says whether a skill should be merged into another.
func (c *Client) EvaluateMerge(ctx context.Context, name string) (MergeAdvice, error) {
	return call[MergeAdvice](ctx, c, http.MethodGet, skillPath(name)+"/merge", nil)
}

// NoVersion is what [Client.DiffSkill] compares a first version with.
const NoVersion = "none"

// DiffSkill compares two versions, each a side or the start of a commit. By default
// they are the live one and the one that is proposed, or else the live one and the one before.
func (c *Client) DiffSkill(ctx context.Context, name, from, to string) (Diff, error) {
	return call[Diff](ctx, c, http.MethodGet, skillPath(name)+"/diff?"+url.Values{"from": {from}, "to": {to}}.Encode(), nil)
}

// SkillTrials returns a skill's open trial, and then what came of its latest changes, newest first.
func (c *Client) SkillTrials(ctx context.Context, name string) ([]Trial, error) {
	return call[[]Trial](ctx, c, http.MethodGet, skillPath(name)+"/canary", nil)
}
