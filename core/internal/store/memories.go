package store

import "github.com/knack/knack/core/internal/domain"

// Memories holds the redacted notes that agents keep about each project, by its ID.
func (s *Store) Memories() Table[[]domain.Memory] { return Table[[]domain.Memory]{s.db, "memories/"} }
