package scrub

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/library"
)

// rewriteHistory applies an edit to all that a skill has ever held, and to hand edits of it that are not yet
// committed, and gives the store the new commit IDs. The later stages of the pass update the hints, the
// installed copies and what members are offered. A dry run changes only the pass's view of the skill.
//
// The caller marks its work first, and calls this again after a kill.
func (p *Pass) rewriteHistory(name string, edit library.Edit) error {
	if p.DryRun {
		for branch, v := range p.Shelf.Skills[name] {
			v.Revision = edit.Revision(v.Revision)
			p.Shelf.Skills[name][branch] = v
		}
		return nil
	}
	// The files that are not committed go first, since the caller may need the old history to make its edit.
	if err := errors.Join(p.editMemberEdits(name, edit.File), p.svc.installer.RewriteEdits(name, edit.File)); err != nil {
		return err
	}
	moved, err := p.svc.library.Rewrite(name, edit)
	if err != nil || len(moved) == 0 {
		return err
	}
	versions, err := skillset.ReadSkill(p.svc.library, name)
	if err == nil {
		p.Shelf.Skills[name] = versions
	} else if !errors.Is(err, library.ErrNotFound) { // it may have no branch
		return err
	}
	present := func(commit string) string { return skillset.MovedTo(moved, commit) }
	return errors.Join(p.moveLife(name, present), p.moveUses(name, present), p.moveMemberEdits(name, present))
}

// namesWithHistory returns the skills that can be read, and those that have lost their last branch and so are on no shelf.
func (p *Pass) namesWithHistory() ([]string, error) {
	branchless, err := p.svc.library.Branchless()
	return slices.Compact(slices.Sorted(slices.Values(append(branchless, p.Shelf.Names()...)))), err
}

func (p *Pass) moveLife(name string, present func(string) string) error {
	if _, known := p.Lives[name]; !known {
		return nil
	}
	return p.lifecycle.Apply(name, lifecycle.Rewrite{Commit: present})
}

func (p *Pass) moveUses(name string, present func(string) string) error {
	all, err := p.Store.Uses.All()
	for root, uses := range all {
		changed := false
		for i, use := range uses {
			if use.Skill == name && present(use.SHA) != use.SHA {
				uses[i].SHA, changed = present(use.SHA), true
			}
		}
		if changed {
			err = errors.Join(err, p.Store.Uses.Put(root, uses))
		}
	}
	return err
}
