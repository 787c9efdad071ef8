package client

import (
	"context"
	"net/http"
	"time"

	"github.com/knack/knack/sdk/adapter"
)

// TrajectoryRef names a trajectory.
type TrajectoryRef struct {
	Agent string `json:"agent"`
	ID    string `json:"id"`
}

// Upload is what a member sends to a team's hub. Sending any of it twice changes nothing.
type Upload struct {
	Parts []UploadPart `json:"parts,omitempty"`
	// Edits take the place of the member's earlier ones to the same skills.
	Edits []SkillEdit  `json:"edits,omitempty"`
	Rules []SharedRule `json:"rules,omitempty"`
}

// SharedRule is a rule that a member dictated for a shared project, and proposes to the team.
type SharedRule struct {
	Project string   `json:"project"`
	Text    string   `json:"text"`
	Blocks  []string `json:"blocks,omitempty"`
}

// UploadPart is some of a trajectory's events. They follow those sent before, and a repeated ID replaces its event.
type UploadPart struct {
	TrajectoryRef
	// Project is a normalised remote, such as github.com/acme/shop.
	Project string `json:"project"`
	Parent  string `json:"parent,omitempty"`
	// Cwd and Checkout are folders on the member's machine, by which the hub makes commands relative.
	Cwd      string          `json:"cwd,omitempty"`
	Checkout string          `json:"checkout,omitempty"`
	Branch   string          `json:"branch,omitempty"`
	Model    string          `json:"model,omitempty"`
	Started  time.Time       `json:"started,omitzero"`
	Events   []adapter.Event `json:"events"`
	// Replaces says that the trajectory is being sent again from its start, so that the hub drops the events it has.
	Replaces bool `json:"replaces,omitempty"`
}

// SkillRef names one version of a hub's skill.
type SkillRef struct {
	Name   string `json:"name"`
	Side   string `json:"side"`
	Commit string `json:"commit"`
}

// SkillEdit is a version of a hub's skill, as a member has edited it.
type SkillEdit struct {
	SkillRef
	Files map[string][]byte `json:"files"`
}

// Receipt says that an upload is on the hub's disk, but for what it has refused.
type Receipt struct {
	// Refused has "agent/ID" or a skill's name for a path.
	Refused []Problem `json:"refused"`
	// Mark is for a later [OfferRequest].
	Mark string `json:"mark"`
}

// OfferRequest asks what has changed in the skills of some projects.
type OfferRequest struct {
	Projects []string   `json:"projects,omitempty"`
	Have     []SkillRef `json:"have,omitempty"`
	// Wait gives the hub up to ten seconds to learn from what has been uploaded.
	Wait bool `json:"wait,omitempty"`
	// Mark is that of an earlier [Receipt], and asks whether that still holds.
	Mark string `json:"mark,omitempty"`
}

// Offer is what a member lacks.
type Offer struct {
	// Hub tells this library from any other. Caller is the token that asked.
	Hub    string         `json:"hub"`
	Caller Token          `json:"caller"`
	Skills []OfferedSkill `json:"skills"`
	// Withdrawn names those of the member's skills that the hub has retired. One that it does not know is not among them.
	Withdrawn []string `json:"withdrawn"`
	// Erased holds, by project, digests of the lines that rested on forgotten sessions. The member erases its copies of them.
	Erased map[string][]string `json:"erased,omitempty"`
	// Waiting counts the projects' skills that wait for an admin.
	Waiting int `json:"waiting"`
	// Resend asks for all to be uploaded again: since the request's mark, the hub has lost uploads, or come to take what it refused.
	Resend bool `json:"resend,omitempty"`
}

// OfferedSkill is the version of a skill that one member is to install.
type OfferedSkill struct {
	SkillRef
	Project string            `json:"project"`
	Topic   string            `json:"topic"`
	Files   map[string][]byte `json:"files"`
	Lessons []PortableLesson  `json:"lessons"`
	// Executable names the files that get the executable bit once the member approves.
	Executable []string `json:"executable,omitempty"`
}

// Upload sends events and edits to a team's hub.
func (c *Client) Upload(ctx context.Context, upload Upload) (Receipt, error) {
	return call[Receipt](ctx, c, http.MethodPost, "/team/upload", upload)
}

// Offer asks a team's hub what has changed, and makes the caller one of its members.
func (c *Client) Offer(ctx context.Context, req OfferRequest) (Offer, error) {
	return call[Offer](ctx, c, http.MethodPost, "/team/sync", req)
}

// Retraction names trajectories that the caller has uploaded.
type Retraction struct {
	Trajectories []TrajectoryRef `json:"trajectories"`
}

// Retract has a team's hub forget trajectories. Those that are not the caller's are passed over.
func (c *Client) Retract(ctx context.Context, req Retraction) (Retraction, error) {
	return call[Retraction](ctx, c, http.MethodPost, "/team/retract", req)
}
