package store

import (
	"context"
	"time"
)

// Forgotten stands for a trajectory that must not be stored again.
type Forgotten struct {
	// Untold is true if the team's hub may have a copy, and has not yet been told to erase it.
	Untold bool `json:"untold,omitempty"`
	// Member is who had uploaded it.
	Member string `json:"member,omitempty"`
}

// Forgotten holds the trajectories that were erased, by [domain.Ref.Key].
func (s *Store) Forgotten() Table[Forgotten] { return Table[Forgotten]{s.db, "forgotten/"} }

// ForgottenPeople holds when each member was forgotten, by name.
func (s *Store) ForgottenPeople() Table[time.Time] {
	return Table[time.Time]{s.db, "forgotten-person/"}
}

func (s *Store) purgeMark() Table[bool] { return Table[bool]{s.db, "pending/purge"} }

// WantPurge marks the store for [Store.Purge].
func (s *Store) WantPurge() error { return s.purgeMark().Put("", true) }

// WantsPurge reports whether the store is so marked.
func (s *Store) WantsPurge() (bool, error) {
	wanted, _, err := s.purgeMark().Get("")
	return wanted, err
}

// Purge removes what deleted records have left in the database, if [Store.WantPurge] was called.
func (s *Store) Purge(ctx context.Context) error {
	if wanted, err := s.WantsPurge(); err != nil || !wanted {
		return err
	}
	if err := s.EraseDeleted(ctx); err != nil {
		return err
	}
	return s.purgeMark().Delete("")
}
