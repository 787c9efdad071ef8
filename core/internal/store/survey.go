package store

import "time"

// Surveys holds, by project ID, the data that proposals are made from. It can be rebuilt, so the caller chooses its type.
func Surveys[T any](s *Store) Table[T] { return Table[T]{s.db, "survey/"} }

// Dismissed holds when each proposal was dismissed, by a digest of what it proposes.
func (s *Store) Dismissed() Table[time.Time] { return Table[time.Time]{s.db, "dismissed/"} }
