package store

import "github.com/knack/knack/core/internal/domain"

// SentRules records who sent each dictated rule. The key is "LESSON-ID/MEMBER". An empty member name means that the rule
// was dictated in this home, or that its sender is not known, so forgetting a person never erases it.
//
// An upload is stored with the full rule, under "new/LESSON-ID/MEMBER". The pass that puts it in the library deletes that
// record, and keeps only the rule's ID and blocks under the first key.
func (s *Store) SentRules() Table[domain.SentRule] {
	return Table[domain.SentRule]{s.db, "pending/rule/"}
}
