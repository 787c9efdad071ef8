package teamhub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/scrub"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// receiveEdit stores a member's edit, replacing their previous edit to that skill. The ID is a hash of the whole edit, so an
// admin approves exactly what they have read.
func (svc *Service) receiveEdit(member string, edit client.SkillEdit) error {
	base, err := svc.library.Read(edit.Name, edit.Commit)
	switch {
	case errors.Is(err, fault.ErrAway):
		return err
	case err != nil && !errors.Is(err, library.ErrNotFound):
		return fault.Invalid("it cannot read this skill at present")
	case err != nil || (base.Project == "" && !isForEveryone(skillset.Version{Revision: base})):
		return fault.Invalid("it has no such version of this skill")
	}
	if findings := verify.Skill(edit.Name, domain.Revision{Files: edit.Files, Provenance: base.Provenance}); findings.Refused() {
		return fault.Invalid("your edit does not pass verify: %s", findings)
	}
	// After a restore a member sends every edit again, including any that was rejected before the backup.
	key := member + "/" + edit.Name
	if last, rejected, err := svc.store.RejectedEdits().Get(key); err != nil || (rejected && last == skillset.DigestOfChange(base.Files, edit.Files)) {
		return err
	}
	if err := svc.store.RejectedEdits().Delete(key); err != nil {
		return err
	}
	if err := scrub.DropEdits(svc.store, func(e store.MemberEdit) bool { return e.Member == member && e.Skill == edit.Name }); err != nil {
		return err
	}
	diff := skillset.DiffFiles(base.Files, edit.Files)
	if diff == "" {
		return nil
	}
	sum := sha256.Sum256(fmt.Appendln(nil, member, edit.SkillRef, diff))
	return svc.store.MemberEdits().Put(fmt.Sprintf("%x", sum[:10]), store.MemberEdit{
		Member: member, Skill: edit.Name, Side: domain.Branch(edit.Side), Commit: edit.Commit, Files: edit.Files, Time: time.Now().UTC(),
	})
}

// MemberEdits lists members' edits that wait for an admin, oldest first.
func (svc *Service) MemberEdits(context.Context) ([]client.MemberEdit, error) {
	all, err := svc.store.MemberEdits().All()
	list := []client.MemberEdit{}
	for id, e := range all {
		described, err := svc.DescribeEdit(id, e)
		if err != nil {
			return nil, err
		}
		list = append(list, described)
	}
	slices.SortFunc(list, func(a, b client.MemberEdit) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return list, err
}

// DescribeEdit returns a member's edit with its diff, and the safety risks that it adds.
func (svc *Service) DescribeEdit(id string, e store.MemberEdit) (client.MemberEdit, error) {
	base, err := svc.library.Read(e.Skill, e.Commit) // if that is gone or damaged, all of the edit shows as new
	if errors.Is(err, fault.ErrAway) {
		return client.MemberEdit{}, err
	}
	described := client.MemberEdit{ID: id, Member: e.Member, Skill: e.Skill, Time: e.Time, Diff: skillset.DiffFiles(base.Files, e.Files), Risks: []string{}}
	for _, path := range slices.Sorted(maps.Keys(e.Files)) {
		known := verify.Safety(string(base.Files[path]))
		for _, finding := range verify.Safety(string(e.Files[path])) {
			if !slices.Contains(known, finding) {
				described.Risks = append(described.Risks, finding.Detail)
			}
		}
	}
	return described, nil
}

// ApproveEdit merges a member's edit into the live skill. A prefix of its ID is enough.
func (svc *Service) ApproveEdit(ctx context.Context, id string) (client.Outcome, error) {
	return svc.decideOnEdit(ctx, id, func(p *Pass, e store.MemberEdit) error {
		if err := p.Shelf.Skills[e.Skill].Require(e.Skill, domain.Main); err != nil {
			return err
		}
		base, err := p.svc.library.Read(e.Skill, e.Commit)
		if err != nil {
			return err
		}
		err = p.lifecycle.ApplyEdit(e.Skill, lifecycle.Edit{Base: base, Side: e.Side, Files: e.Files, Message: "Edited by " + e.Member})
		if errors.Is(err, lifecycle.ErrEditedTwice) {
			return fault.Invalid("someone else has since edited the same lines of %s\nhint: `knack team reject %s`, and make the change by hand", e.Skill, id)
		}
		return err
	})
}

// RejectEdit turns a member's edit down. They keep it in their own copy.
func (svc *Service) RejectEdit(ctx context.Context, id string) (client.Outcome, error) {
	return svc.decideOnEdit(ctx, id, func(p *Pass, e store.MemberEdit) error {
		base, err := p.svc.library.Read(e.Skill, e.Commit)
		if errors.Is(err, library.ErrNotFound) {
			return nil // an edit to that version cannot be received again
		} else if err != nil {
			return err
		}
		return p.Store.RejectedEdits().Put(e.Member+"/"+e.Skill, skillset.DigestOfChange(base.Files, e.Files))
	})
}

func (svc *Service) decideOnEdit(ctx context.Context, id string, decision func(*Pass, store.MemberEdit) error) (client.Outcome, error) {
	return svc.passes.Decide(ctx, false, func(p *Pass) error {
		all, err := p.Store.MemberEdits().All()
		if err != nil {
			return err
		}
		whole, err := lists.CompleteID("edits", id, slices.Collect(maps.Keys(all)))
		if err != nil {
			return err
		} else if whole == "" {
			return fault.NotFound("no edit %q waits; its member may have changed it since\nhint: `knack team edits` shows those that do", id)
		}
		if err := decision(p, all[whole]); err != nil {
			return err
		}
		return p.Store.MemberEdits().Delete(whole)
	})
}
