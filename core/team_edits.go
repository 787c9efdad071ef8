package core

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// receiveEdit files a member's edit in the place of their last to that skill.
// Its ID is a digest of all of it, so an admin approves just what they have read.
func (h *Hub) receiveEdit(member string, edit client.SkillEdit) error {
	base, err := h.library.Read(edit.Name, edit.Commit)
	if err != nil && !errors.Is(err, library.ErrNotFound) {
		return invalid("it cannot read this skill at present")
	} else if err != nil || base.Project == "" {
		return invalid("it has no such version of this skill")
	}
	if findings := verify.Skill(edit.Name, domain.Revision{Files: edit.Files}); findings.Refused() {
		return invalid("your edit does not pass verify: %s", findings)
	}
	// After a restore a member sends every edit again, also one that was rejected before the backup.
	key := member + "/" + edit.Name
	if last, rejected, err := h.store.RejectedEdits().Get(key); err != nil || (rejected && last == digestOfChange(base.Files, edit.Files)) {
		return err
	}
	if err := h.store.RejectedEdits().Delete(key); err != nil {
		return err
	}
	if err := dropEdits(h.store, func(e store.MemberEdit) bool { return e.Member == member && e.Skill == edit.Name }); err != nil {
		return err
	}
	diff := diffFiles(base.Files, edit.Files)
	if diff == "" {
		return nil
	}
	sum := sha256.Sum256(fmt.Appendln(nil, member, edit.SkillRef, diff))
	return h.store.MemberEdits().Put(fmt.Sprintf("%x", sum[:10]), store.MemberEdit{
		Member: member, Skill: edit.Name, Side: domain.Branch(edit.Side), Commit: edit.Commit, Files: edit.Files, Time: time.Now().UTC(),
	})
}

func dropEdits(s *store.Store, drop func(store.MemberEdit) bool) error {
	all, err := s.MemberEdits().All()
	for id, e := range all {
		if drop(e) {
			err = errors.Join(err, s.MemberEdits().Delete(id))
		}
	}
	return err
}

// MemberEdits lists members' edits that wait for an admin, oldest first.
func (h *Hub) MemberEdits(context.Context) ([]client.MemberEdit, error) {
	all, err := h.store.MemberEdits().All()
	list := []client.MemberEdit{}
	for id, e := range all {
		list = append(list, h.describeEdit(id, e))
	}
	slices.SortFunc(list, func(a, b client.MemberEdit) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return list, err
}

func (h *Hub) describeEdit(id string, e store.MemberEdit) client.MemberEdit {
	base, _ := h.library.Read(e.Skill, e.Commit) // if that is gone, all of the edit shows as new
	described := client.MemberEdit{ID: id, Member: e.Member, Skill: e.Skill, Time: e.Time, Diff: diffFiles(base.Files, e.Files), Risks: []string{}}
	for _, path := range slices.Sorted(maps.Keys(e.Files)) {
		known := verify.Safety(string(base.Files[path]))
		for _, finding := range verify.Safety(string(e.Files[path])) {
			if !slices.Contains(known, finding) {
				described.Risks = append(described.Risks, finding.Detail)
			}
		}
	}
	return described
}

// ApproveEdit merges a member's edit into the live skill. The start of its ID will do.
func (h *Hub) ApproveEdit(ctx context.Context, id string) (client.Outcome, error) {
	return h.decideOnEdit(ctx, id, func(p *pass, e store.MemberEdit) error {
		if err := p.shelf.skills[e.Skill].require(e.Skill, domain.Main); err != nil {
			return err
		}
		base, err := p.library.Read(e.Skill, e.Commit)
		if err != nil {
			return err
		}
		err = p.applyEdit(e.Skill, editEvent{base: base, side: e.Side, files: e.Files, message: "Edited by " + e.Member})
		if errors.Is(err, errEditedTwice) {
			return invalid("someone else has since edited the same lines of %s\nhint: `knack team reject %s`, and make the change by hand", e.Skill, id)
		}
		return err
	})
}

// RejectEdit turns a member's edit down. They keep it in their own copy.
func (h *Hub) RejectEdit(ctx context.Context, id string) (client.Outcome, error) {
	return h.decideOnEdit(ctx, id, func(p *pass, e store.MemberEdit) error {
		base, err := p.library.Read(e.Skill, e.Commit)
		if errors.Is(err, library.ErrNotFound) {
			return nil // an edit to that version cannot be received again
		} else if err != nil {
			return err
		}
		return p.store.RejectedEdits().Put(e.Member+"/"+e.Skill, digestOfChange(base.Files, e.Files))
	})
}

func (h *Hub) decideOnEdit(ctx context.Context, id string, decision func(*pass, store.MemberEdit) error) (client.Outcome, error) {
	return h.decide(ctx, false, func(p *pass) error {
		all, err := p.store.MemberEdits().All()
		if err != nil {
			return err
		}
		whole, err := completeID("edits", id, slices.Collect(maps.Keys(all)))
		if err != nil {
			return err
		} else if whole == "" {
			return notFound("no edit %q waits; its member may have changed it since\nhint: `knack team edits` shows those that do", id)
		}
		if err := decision(p, all[whole]); err != nil {
			return err
		}
		return p.store.MemberEdits().Delete(whole)
	})
}
