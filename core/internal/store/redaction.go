package store

import (
	"errors"

	"github.com/knack/knack/core/internal/domain"
)

// Redaction records which rules and patterns all the stored text has been redacted with.
type Redaction struct {
	// Rules is the version of the built-in rules.
	Rules int `json:"rules"`
	// Masks holds a digest of each of the person's patterns. A pattern's text may be the secret itself.
	Masks []string `json:"masks,omitempty"`
	// Held holds, by hash, the patterns that match so much text that the person must confirm them first.
	Held map[string]Reach `json:"held,omitempty"`
}

// Reach is how much stored text a pattern matches.
type Reach struct {
	Matched  int `json:"matched"`
	Words    int `json:"words"`
	Sessions int `json:"sessions"`
	Skills   int `json:"skills"`
}

// Redaction holds one record, under the empty key. If it is missing, all stored text is redacted again.
func (s *Store) Redaction() Table[Redaction] { return Table[Redaction]{s.db, "meta/redaction"} }

// Cleaned holds a flag under the empty key: text was redacted again, and what is derived from it may still need rebuilding.
func (s *Store) Cleaned() Table[bool] { return Table[bool]{s.db, "pending/cleaned"} }

// Masked holds, by [domain.Ref.Key], the texts that a member masked after uploading a session, until the hub has removed them.
func (s *Store) Masked() Table[[]string] { return Table[[]string]{s.db, "pending/masked/"} }

// Change calls change with each record in turn, and stores those for which it returns true.
func (t Table[T]) Change(change func(*T) bool) error {
	keys, err := t.Keys()
	for _, key := range keys {
		record, ok, failed := t.Get(key)
		if ok && change(&record) {
			failed = t.Put(key, record)
		}
		err = errors.Join(err, failed)
	}
	return err
}

// MaskAudit applies mask to the target of each entry in the audit log.
func (s *Store) MaskAudit(mask func(string) string) error {
	return s.auditEntries().Change(func(e *AuditEntry) bool {
		before := e.Target
		e.Target = mask(before)
		return e.Target != before
	})
}

// DropSkillVectors deletes the vectors of all skills.
func (s *Store) DropSkillVectors() error { return s.skillVectorTable().Delete("") }

// EventVersions returns a trajectory's events with each earlier version of them that is still stored.
func (s *Store) EventVersions(ref domain.Ref) ([]domain.Event, error) {
	events, _, err := s.appended(ref)
	return events, err
}
