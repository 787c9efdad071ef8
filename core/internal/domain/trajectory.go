package domain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/sdk/adapter"
)

// Ref identifies a trajectory by its agent and that agent's own id.
type Ref struct {
	Agent string `json:"agent"`
	ID    string `json:"id"`
}

// Key returns a text that no other Ref has: an agent's name has no slash, and an ID no control character.
func (r Ref) Key() string { return r.Agent + "/" + r.ID }

// RefOf is the inverse of [Ref.Key].
func RefOf(key string) Ref {
	agent, id, _ := strings.Cut(key, "/")
	return Ref{Agent: agent, ID: id}
}

// Header is what a log says about a trajectory as a whole.
type Header struct {
	Ref
	Parent  string    `json:"parent,omitempty"`
	Cwd     string    `json:"cwd,omitempty"`
	Remote  string    `json:"remote,omitempty"`
	Branch  string    `json:"branch,omitempty"`
	Model   string    `json:"model,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// Source is the path of the log that it was last read from.
	Source string `json:"source,omitempty"`
	// Member is who uploaded it, if it ran on another machine, and MemberCheckout is the top folder of their checkout. Its paths
	// then refer to that machine, and are never opened here.
	Member         string `json:"member,omitempty"`
	MemberCheckout string `json:"member_checkout,omitempty"`
}

// Merge returns h updated with the fields that are set in newer.
func (h Header) Merge(newer Header) Header {
	return Header{
		Ref:     newer.Ref,
		Parent:  cmp.Or(newer.Parent, h.Parent),
		Cwd:     cmp.Or(newer.Cwd, h.Cwd),
		Remote:  cmp.Or(newer.Remote, h.Remote),
		Branch:  cmp.Or(newer.Branch, h.Branch),
		Model:   cmp.Or(newer.Model, h.Model),
		Started: cmp.Or(newer.Started, h.Started),
		Source:  cmp.Or(newer.Source, h.Source),

		Member:         cmp.Or(newer.Member, h.Member),
		MemberCheckout: cmp.Or(newer.MemberCheckout, h.MemberCheckout),
	}
}

// Wire returns the header as a trajectory event.
func (h Header) Wire() adapter.Event {
	return adapter.Event{
		Type: adapter.TrajectoryEvent, ID: h.ID, Agent: h.Agent, Parent: h.Parent,
		Cwd: h.Cwd, Remote: h.Remote, Branch: h.Branch, Model: h.Model, Time: formatTime(h.Started),
	}
}

// Standing is how a trajectory relates to the others: its origin, its root and its project.
type Standing struct {
	// Origin is the ID of the trajectory that it was forked or spawned from.
	Origin string `json:"origin,omitempty"`
	// Root is the ID at the top of its origins, or its own. Evidence is counted in roots.
	Root string `json:"root,omitempty"`
	// Copied is the number of events at its start that are another trajectory's history.
	Copied int `json:"copied,omitempty"`
	// Project is the ID of its project, or empty if nothing says where it ran.
	Project string `json:"project,omitempty"`
}

// Tally counts a trajectory's own events.
type Tally struct {
	Prompts  int `json:"prompts,omitempty"`
	Commands int `json:"commands,omitempty"`
	Failed   int `json:"failed,omitempty"`
}

// Trajectory is one agent run, without its events.
type Trajectory struct {
	Header
	Standing
	Tally
	// Checkout is the root of the git checkout that held Cwd on this machine when
	// the log was read, or of its main worktree. CheckoutRemote is its remote, normalised.
	Checkout       string `json:"checkout,omitempty"`
	CheckoutRemote string `json:"checkout_remote,omitempty"`
	// WorkedIn is set if Cwd is in no checkout, and the session worked in just one checkout below it. WorkedInRemote is that
	// checkout's remote. They decide its project, but never that it is sent to a team.
	WorkedIn       string `json:"worked_in,omitempty"`
	WorkedInRemote string `json:"worked_in_remote,omitempty"`
	// Repository is the key of the [Repository] that follows its checkout.
	Repository string `json:"repository,omitempty"`
}

// Repository follows one checkout on this machine, when it moves or gets another remote.
type Repository struct {
	// Root and Remote are as they were last seen.
	Root   string `json:"root"`
	Remote string `json:"remote,omitempty"`
	// Stamp tells it from other checkouts, and Created is when git made it. Either may be unknown.
	Stamp   string    `json:"stamp,omitempty"`
	Created time.Time `json:"created,omitzero"`
	// Lost says that it has left Root, and was not found nearby.
	Lost bool `json:"lost,omitempty"`
}

// Grouping is a person's decision that two remotes or folders are one project, or are not.
type Grouping struct {
	// First gives a joined project its ID.
	First  string `json:"first"`
	Second string `json:"second"`
	Apart  bool   `json:"apart,omitempty"`
}

// Run is a trajectory with its own events: copied history is left out.
type Run struct {
	Trajectory
	Events []Event
	// Observed may be nil.
	Observed *Observations
}

// CompareStart orders trajectories by time, and then by identity.
func CompareStart(a, b Trajectory) int {
	return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Agent, b.Agent))
}

// Traces are the clues in a trajectory's events that show which other trajectories it belongs with.
type Traces struct {
	// Marks holds an eight-byte hash of each event, which is the same for its copies.
	Marks []byte `json:"marks,omitempty"`
	// Remotes are the normalised remotes that git printed.
	Remotes []string `json:"remotes,omitempty"`
	// Paths are the files that it touched, relative to where it ran.
	Paths []string `json:"paths,omitempty"`
	// Listed are the files that its tools' output named, likewise relative.
	Listed []string `json:"listed,omitempty"`
}

// Project is a codebase.
type Project struct {
	// ID is its normalised remote, such as github.com/acme/shop, or else its folder.
	ID string `json:"id"`
	// Name is what its skills call it.
	Name string `json:"name"`
	// Remotes are all the normalised remotes that it is known by.
	Remotes []string `json:"remotes,omitempty"`
	// Folders are the roots that its trajectories ran in, on any machine.
	Folders []string `json:"folders,omitempty"`
	// Aliases are its other IDs: other spellings, its names before or after a rename or a move, and what a person joined to it.
	// A remote or folder that only shares files with it is no alias.
	Aliases []string `json:"aliases,omitempty"`
}

// WasKnownAs reports whether id is the project's, or one that it had before more was known of it.
func (p Project) WasKnownAs(id string) bool {
	return id == p.ID || slices.Contains(p.Remotes, id) || slices.Contains(p.Aliases, id) ||
		slices.ContainsFunc(p.Folders, func(dir string) bool { return SameFolder(dir, id) })
}
