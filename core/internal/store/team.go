package store

import (
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// Team is what a hub keeps about itself.
type Team struct {
	// ID tells this library from any other.
	ID         string `json:"id"`
	NoApproval bool   `json:"no_approval,omitempty"`
	Quota      Quota  `json:"quota,omitzero"`
}

// Quota is what a tenant may use: bytes of sessions, and a model's tokens a day. Zero is no limit.
type Quota struct {
	Storage     int64 `json:"storage,omitempty"`
	ModelTokens int   `json:"model_tokens,omitempty"`
}

// Member is someone who syncs with this hub.
type Member struct {
	Role     string    `json:"role"`
	Synced   time.Time `json:"synced"`
	Projects []string  `json:"projects,omitempty"`
}

// MemberEdit is a member's change to the version of a skill at Commit.
type MemberEdit struct {
	Member string            `json:"member"`
	Skill  string            `json:"skill"`
	Side   domain.Branch     `json:"side"`
	Commit string            `json:"commit"`
	Files  map[string][]byte `json:"files"`
	Time   time.Time         `json:"time"`
}

// Team holds one record, under the empty key.
func (s *Store) Team() Table[Team] { return Table[Team]{s.db, "team/"} }

// ChangeTeam changes the team's record, and returns it once it is durable. Change may be called more than once.
func (s *Store) ChangeTeam(change func(*Team)) (Team, error) {
	team, err := update(s, s.Team(), "", change)
	if err != nil {
		return team, err
	}
	return team, s.Sync()
}

func (s *Store) offered() Table[string] { return Table[string]{s.db, "meta/offered"} }

// Offered returns a digest of the skills that the last pass left, by which other processes know when to read them again.
// It is always empty in a store that is not shared.
func (s *Store) Offered() (digest string, err error) {
	if s.journal.shared {
		digest, _, err = s.offered().Get("")
	}
	return digest, err
}

// SetOffered changes [Store.Offered], if the store is shared, and returns what that now is.
func (s *Store) SetOffered(digest string) (string, error) {
	if was, err := s.Offered(); err != nil || was == digest || !s.journal.shared {
		return was, err
	}
	return digest, s.offered().Put("", digest)
}

// Members holds the members, by the name of their token.
func (s *Store) Members() Table[Member] { return Table[Member]{s.db, "member/"} }

// MemberEdits holds the edits that wait for an admin, by ID.
func (s *Store) MemberEdits() Table[MemberEdit] { return Table[MemberEdit]{s.db, "member-edit/"} }

// RejectedEdits holds a digest of each member's last edit to a skill, if an admin rejected it, by the member, a slash and the skill.
func (s *Store) RejectedEdits() Table[string] { return Table[string]{s.db, "rejected-edit/"} }

// marks holds the number of the last upload in each series of receipts.
func (s *Store) marks() Table[int] { return Table[int]{s.db, "upload-mark/"} }
