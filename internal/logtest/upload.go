package logtest

import (
	"fmt"
	"time"

	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Upload is a made-up session as a member sends it to a hub.
type Upload struct{ client.UploadPart }

// NewUpload returns a session of Codex in a member's checkout, which has only its first prompt.
func NewUpload(id, project string, member int, started time.Time) *Upload {
	dir := fmt.Sprintf("/home/member%d/shop", member)
	u := &Upload{client.UploadPart{TrajectoryRef: client.TrajectoryRef{Agent: "codex", ID: id}, Project: project, Cwd: dir, Checkout: dir, Started: started}}
	u.add(adapter.Event{Type: adapter.PromptEvent, Text: adapter.Escape("Check the totals of invoice " + id + ".")})
	return u
}

// Run adds a command of the agent's.
func (u *Upload) Run(status adapter.Status, command, output string) {
	u.add(adapter.Event{Type: adapter.CommandEvent, By: adapter.ByAgent, Status: status, Command: adapter.Escape(command), Output: adapter.Escape(output)})
}

func (u *Upload) add(e adapter.Event) {
	e.Trajectory, e.ID = u.ID, fmt.Sprintf("%s-%d", u.ID, len(u.Events))
	e.Time = u.Started.Add(time.Duration(len(u.Events)) * time.Second).Format(time.RFC3339)
	u.Events = append(u.Events, e)
}
