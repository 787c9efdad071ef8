package scrub

import (
	"errors"
	"reflect"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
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

// editedRules returns the members' waiting edits of the given skills of rules as versions, which show how a rule was reworded.
func (p *Pass) editedRules(histories map[string][]domain.Revision) (edited []domain.Revision, _ error) {
	all, err := p.Store.MemberEdits().All()
	for _, e := range all {
		if history := histories[e.Skill]; len(history) == 0 || history[0].Topic != domain.RulesTopic {
			continue
		}
		rev, err := p.svc.library.Read(e.Skill, e.Commit)
		if errors.Is(err, library.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		deleted := lifecycle.DeletedLessons(rev, string(e.Files[domain.SkillFile]))
		rev.Lessons = slices.DeleteFunc(slices.Clone(rev.Lessons), func(l domain.Lesson) bool { return slices.ContainsFunc(deleted, l.Says) })
		rev.Files = e.Files
		edited = append(edited, rev)
	}
	return edited, err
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
