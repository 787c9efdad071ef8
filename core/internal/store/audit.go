package store

import (
	"strconv"
	"time"
)

// AuditEntry is one line of the audit log. Entries are numbered from 1, with no gaps.
type AuditEntry struct {
	ID     int       `json:"id"`
	Time   time.Time `json:"time"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	Target string    `json:"target,omitempty"`
	Failed bool      `json:"failed,omitempty"`
}

func (s *Store) auditEntries() Table[AuditEntry] { return Table[AuditEntry]{s.db, "audit/"} }
func (s *Store) counts() Table[int]              { return Table[int]{s.db, "count/"} }

// Audit returns up to limit entries whose IDs are less than before, newest first. If before is zero, it starts at the newest.
func (s *Store) Audit(before, limit int) (entries []AuditEntry, err error) {
	id, _, err := s.counts().Get("audit")
	if before > 0 {
		id = min(id, before-1)
	}
	for ; err == nil && id > 0 && len(entries) < limit; id-- {
		var e AuditEntry
		if e, _, err = s.auditEntries().Get(strconv.Itoa(id)); err == nil {
			entries = append(entries, e)
		}
	}
	return entries, err
}
