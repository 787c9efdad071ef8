package home

import "github.com/knack/knack/core/internal/store"

// beganRestoring is the key in [store.Store.Began] behind [JustRestored].
const beganRestoring = "restore"

// JustRestored reports whether a backup was restored into a database, and no pass has finished since. Until one has, the store and
// the skills may hold what was forgotten or rejected after the backup.
func JustRestored(s *store.Store) (bool, error) {
	restored, _, err := s.Began.Get(beganRestoring)
	return restored, err
}

// NoteRestored makes [JustRestored] true.
func NoteRestored(s *store.Store) error { return s.Began.Put(beganRestoring, true) }

// EndRestore makes [JustRestored] false.
func EndRestore(s *store.Store) error {
	if restored, err := JustRestored(s); err == nil && !restored {
		return nil
	}
	return s.Began.Delete(beganRestoring)
}
