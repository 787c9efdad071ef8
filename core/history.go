package core

import (
	"errors"
	"reflect"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
)

// rewriteHistory applies an edit to all that a skill has ever held, and to hand edits of it that are not yet
// committed, and gives the store the new commit IDs. The later stages of the pass update the hints, the
// installed copies and what members are offered. A dry run changes only the pass's view of the skill.
//
// The caller marks its work first, and calls this again after a kill.
func (p *pass) rewriteHistory(name string, edit library.Edit) error {
	if p.dryRun {
		for branch, v := range p.shelf.skills[name] {
			v.Revision = edit.Revision(v.Revision)
			p.shelf.skills[name][branch] = v
		}
		return nil
	}
	// The files that are not committed go first, since the caller may need the old history to make its edit.
	if err := errors.Join(p.editMemberEdits(name, edit.File), p.installer.RewriteEdits(name, edit.File)); err != nil {
		return err
	}
	moved, err := p.library.Rewrite(name, edit)
	if err != nil || len(moved) == 0 {
		return err
	}
	versions, err := readSkill(p.library, name)
	if err != nil {
		return err
	}
	p.shelf.skills[name] = versions
	present := func(commit string) string { return movedTo(moved, commit) }
	return errors.Join(p.moveLife(name, present), p.moveUses(name, present), p.moveMemberEdits(name, present))
}

// presentCommit returns the ID that a commit which a marker names has now.
func (p *pass) presentCommit(name, commit string) string {
	moved, _ := p.library.Moved(name) // a log may name a skill that is not here
	return movedTo(moved, commit)
}

// movedTo also follows the start of an ID, since a log may hold no more of it.
func movedTo(moved map[string]string, commit string) string {
	const shortest = 7
	for old, id := range moved {
		if len(commit) >= shortest && strings.HasPrefix(old, commit) {
			return id
		}
	}
	return commit
}

func (p *pass) moveLife(name string, present func(string) string) error {
	if _, known := p.lives[name]; !known {
		return nil
	}
	return p.apply(name, rewriteEvent{commit: present})
}

func (p *pass) moveUses(name string, present func(string) string) error {
	all, err := p.store.Uses.All()
	for root, uses := range all {
		changed := false
		for i, use := range uses {
			if use.Skill == name && present(use.SHA) != use.SHA {
				uses[i].SHA, changed = present(use.SHA), true
			}
		}
		if changed {
			err = errors.Join(err, p.store.Uses.Put(root, uses))
		}
	}
	return err
}

func (p *pass) moveMemberEdits(name string, present func(string) string) error {
	all, err := p.store.MemberEdits().All()
	for id, e := range all {
		if e.Skill == name && present(e.Commit) != e.Commit {
			e.Commit = present(e.Commit)
			err = errors.Join(err, p.store.MemberEdits().Put(id, e))
		}
	}
	return err
}

func (p *pass) editMemberEdits(name string, change func(string) string) error {
	all, err := p.store.MemberEdits().All()
	for id, e := range all {
		if e.Skill != name {
			continue
		}
		if files := domain.MapFiles(e.Files, change); !reflect.DeepEqual(files, e.Files) {
			e.Files = files
			err = errors.Join(err, p.store.MemberEdits().Put(id, e))
		}
	}
	return err
}
