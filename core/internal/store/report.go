package store

import (
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// Activity holds when each project's sessions ended and its commands failed, by its ID.
func (s *Store) Activity() Table[domain.Activity] { return Table[domain.Activity]{s.db, "activity/"} }

// WentLive holds, under the empty key, when each lesson first went live, by the ID that a person sees.
func (s *Store) WentLive() Table[map[string]time.Time] {
	return Table[map[string]time.Time]{s.db, "went-live/"}
}
