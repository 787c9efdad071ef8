package store

import "github.com/knack/knack/core/internal/domain"

// Repositories holds the checkouts that stored sessions ran in, by [domain.Trajectory.Repository].
func (s *Store) Repositories() Table[domain.Repository] {
	return Table[domain.Repository]{s.db, "repository/"}
}

// Groupings holds, under the empty key, the projects that the person joined or parted, oldest first.
func (s *Store) Groupings() Table[[]domain.Grouping] {
	return Table[[]domain.Grouping]{s.db, "groupings/"}
}

// Regrouping holds a flag under the empty key while the projects may be behind the repositories or the groupings.
func (s *Store) Regrouping() Table[bool] { return Table[bool]{s.db, "pending/regrouping"} }
