package store

import "github.com/knack/knack/core/internal/domain"

// SentRules holds each rule once for each person who dictated it, by lesson ID, a slash and their name.
func (s *Store) SentRules() Table[domain.SentRule] {
	return Table[domain.SentRule]{s.db, "pending/rule/"}
}
