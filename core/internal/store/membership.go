package store

import "time"

// Membership is this home's connection to a team's hub.
type Membership struct {
	URL       string `json:"url"`
	Token     string `json:"token"`
	AllowHTTP bool   `json:"allow_http,omitempty"`
	CA        string `json:"ca,omitempty"`
	// Hub is the hub's ID. Name, Role and Tenant describe the token, as the hub last reported them.
	Hub    string `json:"hub"`
	Name   string `json:"name"`
	Role   string `json:"role"`
	Tenant string `json:"tenant"`
	// Shared holds, by project ID, the checkout by which each was opted in.
	Shared map[string]string `json:"shared,omitempty"`
	// Proposed holds, by skill, a digest of the hand edit that was last sent. Under "rule/" and a lesson's ID it holds that of a rule.
	Proposed map[string]string `json:"proposed,omitempty"`
	Synced   time.Time         `json:"synced,omitzero"`
	Fault    string            `json:"fault,omitempty"`
	// Mark is the mark of the last upload receipt that the hub has since confirmed.
	Mark string `json:"mark,omitempty"`
}

// Sent is how much of a trajectory the team's hub has.
type Sent struct {
	Project string `json:"project,omitempty"`
	// Version is the trajectory's [Store.Version] when it was last sent in full, and zero until then.
	Version int `json:"version,omitempty"`
	// Scope is a digest of the projects that were shared then, which decide what was left out.
	Scope string `json:"scope,omitempty"`
	// Events is how many events were sent, and Digest is their hash.
	Events int    `json:"events"`
	Digest string `json:"digest"`
}

func (s *Store) memberships() Table[Membership] { return Table[Membership]{s.db, "membership/"} }

// Receives reports whether the hub's skills of a project come here. Those with no project come to every member.
func (m Membership) Receives(project string) bool {
	return m.Shared[project] != "" || (project == "" && m.URL != "")
}

// Membership returns the connection to a hub, whose URL is empty if there is none. It does not reopen a store that [Store.Rest]
// closed.
func (s *Store) Membership() (Membership, error) {
	all, err := s.memberships().All()
	return all[""], err
}

// PutMembership stores the connection to a hub.
func (s *Store) PutMembership(m Membership) error { return s.memberships().Put("", m) }

// Sent holds what the hub has of each trajectory, by [domain.Ref.Key].
func (s *Store) Sent() Table[Sent] { return Table[Sent]{s.db, "sent/"} }

// LeftHub is a hub that this machine has disconnected from.
type LeftHub struct {
	URL string `json:"url"`
	// Copies holds the project of each trajectory that it was sent, by [domain.Ref.Key].
	Copies map[string]string `json:"copies"`
}

// LeftHubs holds the former hubs that were sent anything, keyed by the hub's ID and the member's name.
func (s *Store) LeftHubs() Table[LeftHub] { return Table[LeftHub]{s.db, "left-hub/"} }
