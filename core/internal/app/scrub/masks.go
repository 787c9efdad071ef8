package scrub

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/client"
)

// CleanStored redacts all that is stored again, if the built-in rules or the person's patterns have changed.
func (p *Pass) CleanStored(ctx context.Context) error {
	masks := p.Home.Masks()
	if p.DryRun || !masks.Due() {
		return nil
	}
	var files []map[string][]byte
	for _, s := range p.Shelf.Skills {
		files = append(files, s.Latest().Files)
	}
	if err := masks.Weigh(ctx, files); err != nil || !masks.Due() {
		return err
	}
	if p.Store.Empty() && len(p.Shelf.Skills)+len(p.Shelf.Damaged) == 0 {
		return masks.Done()
	}
	if err := p.catchUpOnForgotten(); err != nil {
		return err
	}
	// Ignored work goes first, since a mask may hide the name of its folder.
	swept, trimmed, err := p.sessions.SweepIgnored()
	deleted, undeleted := p.sessions.ForgetIgnored()
	if swept+trimmed+deleted > 0 {
		err = errors.Join(err, p.Store.Cleaned().Put("", true))
	}
	if err = errors.Join(err, undeleted, p.Store.WantPurge()); err != nil {
		return err
	}
	r := masks.Storing()
	changed, err := cleaning.Sessions(ctx, p.Store, r)
	err = errors.Join(err, cleaning.Inbox(p.Store, r), cleaning.Logs(p.Store, r), p.Store.MaskAudit(r.Text), p.cleanRecords(r), p.warnOfUnreachedCopies(changed))
	err = errors.Join(err, p.cleanSkills(func([]domain.Revision) (_, _ *redact.Redactor, _ bool) { return masks.Own(), r, true }))
	if err != nil {
		return err
	}
	p.warnOfKeptSecrets()
	return masks.Done()
}

// FinishCleaning clears the mark of a cleaning, at the end of a pass that has made the hints and the installed copies afresh.
func (p *Pass) FinishCleaning() error {
	if marked, _, err := p.Store.Cleaned().Get(""); err == nil && !marked {
		return nil
	}
	return p.Store.Cleaned().Delete("")
}

func (p *Pass) cleanRecords(r *redact.Redactor) error {
	err := cleaning.Records(p.Store, r)
	lives, unread := p.Store.Lives.All()
	if unread == nil {
		p.Lives = lives
	}
	return errors.Join(err, unread)
}

// cleanSkills rewrites the history of each skill by the redactors that are chosen for it.
func (p *Pass) cleanSkills(choose func([]domain.Revision) (everywhere, distilled *redact.Redactor, bears bool)) error {
	names, err := p.namesWithHistory()
	for _, name := range names {
		revisions, unread := p.svc.library.Revisions(name)
		everywhere, distilled, bears := choose(revisions)
		if err = errors.Join(err, unread); unread != nil || !bears {
			continue
		}
		edit, changes := cleaning.SkillEdit(name, revisions, everywhere, distilled)
		if changes {
			if err := errors.Join(p.Store.Cleaned().Put("", true), p.Store.Unmined.Put(p.Shelf.Skills[name].Current().Project, struct{}{}), p.eraseForMembers(revisions, edit)); err != nil {
				return err
			}
		}
		err = errors.Join(err, p.rewriteHistory(name, edit))
	}
	for name, damage := range p.Shelf.Damaged {
		err = errors.Join(err, fmt.Errorf("the skill %s cannot be read: %w", name, damage))
	}
	return err
}

// CleanWithdrawn rids a hub of the texts that members have masked in sessions that it already had.
func (p *Pass) CleanWithdrawn() error {
	all, err := p.Store.Masked().All()
	if err != nil || len(all) == 0 || p.DryRun {
		return err
	}
	withdrawn := cleaning.Withdrawn(all)
	err = errors.Join(p.Store.WantPurge(), p.cleanSkills(withdrawn.Redactors), p.cleanRecords(withdrawn.Values()))
	for key := range withdrawn {
		t, _, unread := p.Store.Trajectory(domain.RefOf(key))
		p.sessions.DropCached(t.Ref)
		err = errors.Join(err, unread, writing.Forget(p.Store, t), p.Store.Overwrite(t.Ref, nil),
			p.Store.Update(t.Ref, func(t *domain.Trajectory) { t.Checkout = t.MemberCheckout }))
	}
	if err != nil {
		return err
	}
	return p.Store.Masked().Clear()
}

// warnOfUnreachedCopies counts the cleaned sessions that a hub has, and that no sync will send again.
func (p *Pass) warnOfUnreachedCopies(changed []domain.Ref) error {
	m, err := p.Store.Membership()
	left, unread := p.Store.LeftHubs().All()
	unreached := 0
	for _, ref := range changed {
		sent, was, _ := p.Store.Sent().Get(ref.Key()) // the cleaning has just read it
		stays := was && (m.Shared[sent.Project] == "" || m.Role == string(client.Reader))
		for _, hub := range left {
			_, has := hub.Copies[ref.Key()]
			stays = stays || has
		}
		if stays {
			unreached++
		}
	}
	if unreached > 0 {
		p.Skipped = append(p.Skipped, client.Problem{Reason: fmt.Sprintf(
			"%d of the sessions that were redacted again are on a hub that no longer gets their project; to clean them there, share it and run `knack sync`", unreached)})
	}
	return errors.Join(err, unread)
}

// eraseForMembers records, on a hub, the lines that an edit is about to mask. Members then erase their copies of them.
func (p *Pass) eraseForMembers(revisions []domain.Revision, edit library.Edit) error {
	members, err := p.Store.Members().Keys()
	if err != nil || len(members) == 0 {
		return err
	}
	replaced := map[string][]string{}
	for _, rev := range revisions {
		if rev.Project != "" {
			replaced[rev.Project] = append(replaced[rev.Project], erasure.Replaced(rev, edit.Revision(rev))...)
		}
	}
	for project, digests := range replaced {
		known, _, err := p.Store.ErasedLines().Get(project)
		if err != nil {
			return err
		}
		if err := p.Store.ErasedLines().Put(project, slices.Compact(slices.Sorted(slices.Values(append(known, digests...))))); err != nil {
			return err
		}
	}
	return nil
}
