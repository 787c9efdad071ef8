package core

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/client"
)

// masks returns the state of the person's patterns. A pattern that is held applies to what leaves
// the machine, through h.redactor, and not to what is stored.
func (h *Hub) masks() *cleaning.Masks { return cleaning.ReadMasks(h.store, h.redactor) }

// cleanOnOpen brings the stored text up to today's redaction before anything can read it.
// A failure is a warning, since it must not keep the person from a repair, a backup or an uninstall.
func (h *Hub) cleanOnOpen(ctx context.Context, warn func(string)) error {
	unfinished, _, _ := h.store.Cleaned().Get("") // `knack check` reports damage
	if !unfinished && !h.masks().Due() {
		return nil
	}
	problems, err := h.cleanNow(ctx)
	if !h.isTenant() {
		names, unlisted := tenantsIn(h.dir)
		for _, name := range names {
			_, unopened := h.Tenant(ctx, name) // which cleans it
			err = errors.Join(err, unopened)
		}
		err = errors.Join(err, unlisted)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		warn(fmt.Sprintf("not all that is stored could be redacted again, which the next pass tries: %v", err))
	}
	for _, problem := range problems {
		warn(problem.Reason)
	}
	return nil
}

// cleanNow runs the later stages of a pass only if any text has changed.
func (h *Hub) cleanNow(ctx context.Context) ([]client.Problem, error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	p, err := h.begin(false)
	if err != nil {
		return nil, err
	}
	err = p.cleanStored(ctx)
	problems := slices.Clone(p.skipped)
	if changed, _, _ := p.store.Cleaned().Get(""); changed {
		for _, aside := range []string{"replaced", "edited"} {
			if copies, _ := os.ReadDir(filepath.Join(h.dir, aside)); len(copies) > 0 {
				problems = append(problems, client.Problem{Reason: "stored text was redacted again, but not the copies in " + filepath.Join(h.dir, aside) + "; delete those when you are done with them"})
			}
		}
		outcome, failed := p.followUp(ctx)
		for _, line := range outcome.Withdrawn {
			problems = append(problems, client.Problem{Reason: describeWithdrawal(line)})
		}
		return problems, errors.Join(err, failed)
	}
	return problems, errors.Join(err, p.store.Purge(ctx))
}

// cleanStored redacts all that is stored again, if the built-in rules or the person's patterns have changed.
func (p *pass) cleanStored(ctx context.Context) error {
	masks := p.masks()
	if p.dryRun || !masks.Due() {
		return nil
	}
	var files []map[string][]byte
	for _, s := range p.shelf.skills {
		files = append(files, s.latest().Files)
	}
	if err := masks.Weigh(ctx, files); err != nil || !masks.Due() {
		return err
	}
	if p.store.Empty() && len(p.shelf.skills)+len(p.shelf.damaged) == 0 {
		return masks.Done()
	}
	// Ignored work goes first, since a mask may hide the name of its folder.
	swept, trimmed, err := p.sweepIgnored()
	deleted, undeleted := p.forgetIgnored()
	if swept+trimmed+deleted > 0 {
		err = errors.Join(err, p.store.Cleaned().Put("", true))
	}
	if err = errors.Join(err, undeleted, p.store.WantPurge()); err != nil {
		return err
	}
	r := masks.Storing()
	changed, err := cleaning.Sessions(ctx, p.store, r)
	err = errors.Join(err, cleaning.Inbox(p.store, r), cleaning.Logs(p.store, r), p.store.MaskAudit(r.Text), p.cleanRecords(r), p.warnOfUnreachedCopies(changed))
	err = errors.Join(err, p.cleanSkills(func([]domain.Revision) (_, _ *redact.Redactor, _ bool) { return masks.Own(), r, true }))
	if err != nil {
		return err
	}
	return masks.Done()
}

// finishCleaning clears the mark of a cleaning, at the end of a pass that has made the hints and the installed copies afresh.
func (p *pass) finishCleaning() error {
	if marked, _, err := p.store.Cleaned().Get(""); err == nil && !marked {
		return nil
	}
	return p.store.Cleaned().Delete("")
}

func (p *pass) cleanRecords(r *redact.Redactor) error {
	err := cleaning.Records(p.store, r)
	lives, unread := p.store.Lives.All()
	if unread == nil {
		p.lives = lives
	}
	return errors.Join(err, unread)
}

// cleanSkills rewrites the history of each skill by the redactors that are chosen for it.
func (p *pass) cleanSkills(choose func([]domain.Revision) (everywhere, distilled *redact.Redactor, bears bool)) (err error) {
	for _, name := range p.shelf.names() {
		revisions, unread := p.library.Revisions(name)
		everywhere, distilled, bears := choose(revisions)
		if err = errors.Join(err, unread); unread != nil || !bears {
			continue
		}
		edit, changes := cleaning.SkillEdit(name, revisions, everywhere, distilled)
		if changes {
			if err := errors.Join(p.store.Cleaned().Put("", true), p.store.Unmined.Put(p.shelf.skills[name].current().Project, struct{}{})); err != nil {
				return err
			}
		}
		err = errors.Join(err, p.rewriteHistory(name, edit))
	}
	for name, damage := range p.shelf.damaged {
		err = errors.Join(err, fmt.Errorf("the skill %s cannot be read: %w", name, damage))
	}
	return err
}

// relearnt returns the lesson that the cleaned sessions give in the place of a line that was cleaned.
// It needs no trial, since the cleaned line would have agents run a command with [redact.Word] in it.
func (p *pass) relearnt(d draft, v version, l domain.Lesson, approved []domain.Lesson) (domain.Lesson, bool) {
	if !strings.Contains(l.Line(), redact.Word) || p.lives[d.name].Frozen || v.rewords(l) || slices.ContainsFunc(d.Lessons, l.Says) {
		return l, false
	}
	i := slices.IndexFunc(d.Lessons, l.SameClaim)
	if i < 0 || len(risks(d.Lessons[i], approved)) > 0 || slices.ContainsFunc(v.Lessons, d.Lessons[i].Says) {
		return l, false
	}
	return d.Lessons[i], true
}

// cleanWithdrawn rids a hub of the texts that members have masked in sessions that it already had.
func (p *pass) cleanWithdrawn() error {
	all, err := p.store.Masked().All()
	if err != nil || len(all) == 0 || p.dryRun {
		return err
	}
	withdrawn := cleaning.Withdrawn(all)
	err = errors.Join(p.store.WantPurge(), p.cleanSkills(withdrawn.Redactors), p.cleanRecords(withdrawn.Values()))
	for key := range withdrawn {
		t, _, unread := p.store.Trajectory(domain.RefOf(key))
		p.traced.Delete(t.Ref)
		err = errors.Join(err, unread, writing.Forget(p.store, t), p.store.Overwrite(t.Ref, nil),
			p.store.Update(t.Ref, func(t *domain.Trajectory) { t.Checkout = t.MemberCheckout }))
	}
	if err != nil {
		return err
	}
	return p.store.Masked().Clear()
}

// warnOfUnreachedCopies counts the cleaned sessions that a hub has, and that no sync will send again.
func (p *pass) warnOfUnreachedCopies(changed []domain.Ref) error {
	m, err := p.store.Membership()
	left, unread := p.store.LeftHubs().All()
	unreached := 0
	for _, ref := range changed {
		sent, was, _ := p.store.Sent().Get(ref.Key()) // the cleaning has just read it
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
		p.skipped = append(p.skipped, client.Problem{Reason: fmt.Sprintf(
			"%d of the sessions that were redacted again are on a hub that no longer gets their project; to clean them there, share it and run `knack sync`", unreached)})
	}
	return errors.Join(err, unread)
}

func (h *Hub) heldMasks() (held []client.HeldMask) {
	for _, mask := range h.masks().Held() {
		held = append(held, client.HeldMask{Number: mask.Number, Matched: mask.Matched, Words: mask.Words, Sessions: mask.Sessions, Skills: mask.Skills})
	}
	return held
}

// errHeldMask is why a skill stays on the machine while a pattern waits.
var errHeldMask = errors.New("it has text that a waiting mask matches; `knack status` says how to go on")
