package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// ReviewKind says why something waits for a person.
type ReviewKind string

// The kinds. The first four are versions of a skill, for [Client.ApproveSkill] or [Client.RejectSkill].
const (
	ReviewRisky        ReviewKind = "risky"
	ReviewInconclusive ReviewKind = "inconclusive"
	ReviewConflict     ReviewKind = "conflict"
	// ReviewVersion waits for any other reason, such as a team's rule.
	ReviewVersion ReviewKind = "version"
	// ReviewEdit is for [Client.ApproveEdit] or [Client.RejectEdit].
	ReviewEdit ReviewKind = "edit"
	// ReviewProposal is for [Client.ApplyProposal] or [Client.DismissProposal].
	ReviewProposal ReviewKind = "proposal"
)

// Effect says what approving a [ReviewItem] will do.
type Effect string

// The effects.
const (
	GoesLive    Effect = "live"
	GoesOnTrial Effect = "trial"
	// AllowsRun lets the run file of a skill that is already live be run.
	AllowsRun    Effect = "run"
	RetiresSkill Effect = "retire"
	// MakesDraft turns a proposal into a skill that waits for review in its turn.
	MakesDraft Effect = "draft"
)

// ReviewItem is a change that waits for a person.
type ReviewItem struct {
	Kind ReviewKind `json:"kind"`
	// ID is the version's commit, or the ID of the edit or the proposal.
	ID      string `json:"id"`
	Skill   string `json:"skill"`
	Project string `json:"project"`
	// Member is who made an edit.
	Member  string    `json:"member,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	Reasons []string  `json:"reasons"`
	// Diff is what approval would change, as a unified diff. A retirement takes out every line.
	Diff string `json:"diff"`
	// Effect says what approval will do, and EndsTrial that it will also end the skill's open trial.
	Effect    Effect `json:"effect"`
	EndsTrial bool   `json:"ends_trial,omitempty"`
	// Lines are those of a version that can be decided one at a time. OnlyLines says that it waits for nothing else.
	Lines     []ReviewLine `json:"lines,omitempty"`
	OnlyLines bool         `json:"only_lines,omitempty"`
}

// ReviewLine is a line that waits for approval, or a live one that the person has not kept yet. Its State tells which.
type ReviewLine struct {
	Lesson
	// Reasons say why it waits.
	Reasons []string `json:"reasons"`
	// Replaces is the live line that it rewords, if any.
	Replaces string `json:"replaces,omitempty"`
	// File is the path of a file that goes live with it, if any.
	File        string `json:"file,omitempty"`
	FileContent string `json:"file_content,omitempty"`
}

// LineQueue is a page of the lines to review. Those that wait come first.
type LineQueue struct {
	// Waiting and New count the lines of all pages.
	Waiting int          `json:"waiting"`
	New     int          `json:"new"`
	Lines   []ReviewLine `json:"lines"`
	// Blocks are suggested for rules that keep being broken. Each page has them all.
	Blocks []SuggestedBlock `json:"blocks"`
	// Arrivals are all the lines that wait because they were found in a checkout.
	Arrivals []Arrival `json:"arrivals"`
}

// Arrival holds the lines that others put in an exported copy of a skill. They are approved or rejected together, as its version in review.
type Arrival struct {
	Skill  string   `json:"skill"`
	Commit string   `json:"commit"`
	Lines  []string `json:"lines"`
}

// ReviewLines lists the lines that wait, and then the live ones that the person has not kept yet, with their evidence.
func (c *Client) ReviewLines(ctx context.Context, page Page) (LineQueue, error) {
	return call[LineQueue](ctx, c, http.MethodGet, "/review/lines?"+page.query().Encode(), nil)
}

// ReviewQueue is a part of all that waits, in the order of the kinds and then by skill.
type ReviewQueue struct {
	Total int          `json:"total"`
	Items []ReviewItem `json:"items"`
}

// ReviewQueue lists what waits for a person. Members' edits are listed only to admins.
func (c *Client) ReviewQueue(ctx context.Context, page Page) (ReviewQueue, error) {
	return call[ReviewQueue](ctx, c, http.MethodGet, "/review?"+page.query().Encode(), nil)
}

// DismissProposal keeps a proposal, and the same one of later days, out of the review queue.
func (c *Client) DismissProposal(ctx context.Context, id string) (Proposal, error) {
	return call[Proposal](ctx, c, http.MethodPost, "/mine/"+url.PathEscape(id)+"/dismiss", nil)
}
