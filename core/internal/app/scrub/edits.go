package scrub

import (
	"errors"
	"reflect"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// DropEdits deletes the members' waiting edits for which drop returns true.
func DropEdits(s *store.Store, drop func(store.MemberEdit) bool) error {
	all, err := s.MemberEdits().All()
	for id, e := range all {
		if drop(e) {
			err = errors.Join(err, s.MemberEdits().Delete(id))
		}
	}
	return err
}

// moveMemberEdits gives the members' waiting edits of a skill the new IDs of the commits that they are based on.
func (p *Pass) moveMemberEdits(name string, present func(string) string) error {
	all, err := p.Store.MemberEdits().All()
	for id, e := range all {
		if e.Skill == name && present(e.Commit) != e.Commit {
			e.Commit = present(e.Commit)
			err = errors.Join(err, p.Store.MemberEdits().Put(id, e))
		}
	}
	return err
}

// editMemberEdits applies change to each file in the members' waiting edits of a skill.
func (p *Pass) editMemberEdits(name string, change func(string) string) error {
	all, err := p.Store.MemberEdits().All()
	for id, e := range all {
		if e.Skill != name {
			continue
		}
		if files := domain.MapFiles(e.Files, change); !reflect.DeepEqual(files, e.Files) {
			e.Files = files
			err = errors.Join(err, p.Store.MemberEdits().Put(id, e))
		}
	}
	return err
}
