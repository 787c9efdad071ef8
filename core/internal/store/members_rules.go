package store

import "github.com/knack/knack/core/internal/domain"

// MembersRule is a rule that a member dictated for a shared project.
type MembersRule struct {
	Project string        `json:"project"`
	Rule    domain.Lesson `json:"rule"`
}

// MembersRules holds the rules that members have sent and no pass has taken yet, by lesson ID.
func (s *Store) MembersRules() Table[MembersRule] { return Table[MembersRule]{s.db, "pending/rule/"} }
