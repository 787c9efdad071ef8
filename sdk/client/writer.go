package client

import (
	"context"
	"net/http"
	"net/url"
)

// Dossier is all that a writer needs to write a project's skills.
type Dossier struct {
	// Project is the project's ID.
	Project string `json:"project"`
	// Request is the whole text to give a writer: its instructions, and the items.
	Request string        `json:"request"`
	Items   []DossierItem `json:"items"`
}

// DossierItem is a piece of evidence that a reply can cite. The same logs give the same ID on any machine.
type DossierItem struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// LargestReply is the size in bytes above which a writer's reply is refused unread.
const LargestReply = 256 << 10

// ProposeRequest hands in a writer's reply to a project's [Dossier].
type ProposeRequest struct {
	// Project is a name, an ID or a folder.
	Project string `json:"project"`
	// Reply is the writer's text. Its JSON may have prose or a code fence around it.
	Reply string `json:"reply"`
	// Dir is where the person is. Its checkout counts as a known one.
	Dir string `json:"dir,omitempty"`
}

// Proposed is what came of a writer's reply.
type Proposed struct {
	// Accepted counts the lines that are live or on trial, and Review those that wait for a person.
	Accepted int           `json:"accepted"`
	Review   int           `json:"review"`
	Refused  []RefusedLine `json:"refused"`
	// Waiting holds the lines that wait, each with its reason.
	Waiting []RefusedLine `json:"waiting,omitempty"`
	// Dropped holds the lines of the earlier reply that this one leaves out.
	Dropped []string `json:"dropped,omitempty"`
	// Empty says that the reply had no line. Review then counts the live lines, whose skills are proposed for retirement.
	Empty bool `json:"empty,omitempty"`
	Outcome
}

// RefusedLine is a line of a reply that agents are not given.
type RefusedLine struct {
	Text string `json:"text"`
	// Reason is a sentence, and Guard the stable code of the test that the line failed.
	Reason string `json:"reason"`
	Guard  string `json:"guard"`
}

// WithdrawnLine is a line that was taken out of a live skill.
type WithdrawnLine struct {
	Skill string `json:"skill"`
	RefusedLine
}

// Fate is what became of one finding.
type Fate struct {
	Kind LessonKind `json:"kind"`
	// Finding is its command, error, remedy or quotation.
	Finding  string `json:"finding"`
	Sessions int    `json:"sessions"`
	// Guard is the stable code of the test that dropped it, or of the doubt for which its lesson waits.
	Guard string `json:"guard"`
	// Reason says in a sentence why it was dropped, or why its lesson waits.
	Reason string `json:"reason"`
	// Lesson is the one that it became, if any.
	Lesson *Lesson `json:"lesson,omitempty"`
}

// WhyNot says what became of the findings of a project that hold all the words.
func (c *Client) WhyNot(ctx context.Context, project, words string) ([]Fate, error) {
	return call[[]Fate](ctx, c, http.MethodGet, "/lessons/why-not?"+url.Values{"project": {project}, "words": {words}}.Encode(), nil)
}

// Dossier returns the request for a writer of the project that has the given name, ID or folder.
func (c *Client) Dossier(ctx context.Context, project string) (Dossier, error) {
	return call[Dossier](ctx, c, http.MethodGet, "/dossier?project="+url.QueryEscape(project), nil)
}

// Propose checks a writer's reply, and installs the lines that pass.
func (c *Client) Propose(ctx context.Context, req ProposeRequest) (Proposed, error) {
	return call[Proposed](ctx, c, http.MethodPost, "/propose", req)
}
