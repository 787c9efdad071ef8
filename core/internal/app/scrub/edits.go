package scrub

import (
	"errors"

	"github.com/knack/knack/core/internal/store"
)

func DropEdits(s *store.Store, drop func(store.MemberEdit) bool) error {
	all, err := s.MemberEdits().All()
	for id, e := range all {
		if drop(e) {
			err = errors.Join(err, s.MemberEdits().Delete(id))
		}
	}
	return err
}
