package store

import "time"

// Kept holds when the person chose to keep each lesson in a review, keyed by the lesson ID that they are shown. If a record is
// lost, the next review shows its lesson again.
func (s *Store) Kept() Table[time.Time] { return Table[time.Time]{s.db, "kept/"} }
