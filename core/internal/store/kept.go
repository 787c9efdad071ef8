package store

import "time"

// Kept holds when the person kept each lesson in a review, by the ID that they see.
// If a record is lost, the next review shows its lesson again.
func (s *Store) Kept() Table[time.Time] { return Table[time.Time]{s.db, "kept/"} }
