package store

import (
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Source is how far one log has been read, and by what.
type Source struct {
	Adapter string `json:"adapter"`
	Version string `json:"version"`
	Format  string `json:"format"`
	// Stamp is that of the log when it was last read to its end.
	Stamp    string          `json:"stamp,omitempty"`
	Position domain.Position `json:"position"`
	Cursor   adapter.Cursor  `json:"cursor"`
	// Withheld says that some of the log was left out because its project is ignored.
	Withheld bool  `json:"withheld,omitempty"`
	Yield    Yield `json:"yield,omitzero"`
}

// Yield counts what came of a log's records, so that a change of its format can be noticed.
type Yield struct {
	// Unknown counts those of the Records that were damaged, or that the adapter could not use.
	Records int `json:"records,omitempty"`
	Unknown int `json:"unknown,omitempty"`
	// Work counts the events that are prompts, replies or calls, and Commands those that are commands.
	Work     int `json:"work,omitempty"`
	Commands int `json:"commands,omitempty"`
	// ShellLike counts the events of other tools that look like shell commands.
	ShellLike int `json:"shell_like,omitempty"`
	// UnknownTable names a table of a database whose sessions are not read.
	UnknownTable string `json:"unknown_table,omitempty"`
	// HookExit is the latest [adapter.Summary.HookExit].
	HookExit int `json:"hook_exit,omitempty"`
}

// Mined is the result of mining a project.
type Mined struct {
	// Basis is a hash of what the result depends on, other than the trajectories.
	Basis string `json:"basis"`
	// Personal holds the lessons that belong in the person's own skill.
	Personal []domain.Lesson `json:"personal,omitempty"`
	Replay   domain.Replay   `json:"replay"`
	// Followed holds, by lesson ID, what came of each fix that agents were given.
	Followed map[string]domain.Followed `json:"followed,omitempty"`
	// Foreseeable holds the IDs of the fixes whose failure can be told before the command runs.
	Foreseeable []string `json:"foreseeable,omitempty"`
	// Broken holds the commands that agents keep running against a rule.
	Broken []domain.BrokenRule `json:"broken,omitempty"`
	// Effects holds what its sessions did with each lesson, by the ID that a person sees.
	Effects map[string]domain.Effect `json:"effects,omitempty"`
	// Reliance is what the lessons rely on in the checkouts. A change to it has the project mined again.
	Reliance domain.Reliance `json:"reliance,omitzero"`
	// Unwritten counts the findings that wait for a writer.
	Unwritten int `json:"unwritten,omitempty"`
	// Model is empty if no model was used.
	Model ModelWork `json:"model,omitempty"`
}

// ModelWork says how far a model has come with a project.
type ModelWork string

// The states of a model's work.
const (
	ModelPending ModelWork = "pending"
	ModelDone    ModelWork = "done"
)

// Registered is a folder that is searched for logs.
type Registered struct {
	ID    int    `json:"id"`
	Path  string `json:"path"`
	Label string `json:"label,omitempty"`
}

// Ignored is a folder whose project is never stored.
type Ignored struct {
	Path string `json:"path"`
	// Remotes are normalised, and cover the project's other checkouts.
	Remotes []string `json:"remotes,omitempty"`
	// Stamp is that of the checkout at Path, by which it stays ignored if it moves.
	Stamp string `json:"stamp,omitempty"`
	// Swept says that work in the folder has been taken out of the stored sessions that began elsewhere.
	Swept bool `json:"swept,omitempty"`
}

// Rejection is a lesson that the person refused.
type Rejection struct {
	Lesson  domain.Lesson `json:"lesson"`
	Project string        `json:"project,omitempty"`
	Time    time.Time     `json:"time"`
	// Spared holds the IDs of the lessons with a similar claim that existed at the time, and that the person did not reject.
	Spared []string `json:"spared,omitempty"`
	// ByEdit says that the person deleted the lesson's line by hand, so that a rollback of that edit undoes the rejection.
	ByEdit bool `json:"by_edit,omitempty"`
	// LiveIn is the commit in which the lesson was live when it was rejected, if it was. Restoring it reads its line from there.
	LiveIn string `json:"live_in,omitempty"`
}
