package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// Freeze keeps the live version as it is, or lets it be rewritten again.
type Freeze struct {
	Seen   string
	Frozen bool
}

func (e Freeze) plan(t *transition) error {
	change, err := client.SkillUnfrozen, t.expectAny(e.Seen)
	if e.Frozen {
		change, err = client.SkillFrozen, t.expect(domain.Main, e.Seen)
	}
	if err != nil || t.life.Frozen == e.Frozen {
		return err
	}
	t.mineAgain()
	t.changeLife(func(l *domain.Life) { l.Frozen = e.Frozen })
	t.report(change, t.versions.Current())
	return nil
}

// Retire takes a skill from the agents, whatever is learnt later.
type Retire struct {
	Seen   string
	Reason domain.Retirement
}

func (e Retire) plan(t *transition) error {
	if err := t.expectAny(e.Seen); err != nil {
		return err
	}
	if e.Reason.Code == domain.RetiredByMerge {
		t.changeLife(func(l *domain.Life) { l.MergedInto = e.Reason.Detail })
	}
	t.retire(e.Reason)
	return nil
}

func (t *transition) retire(reason domain.Retirement) {
	wasLive := t.has(domain.Main)
	if t.withdraw(); t.life.Retired {
		return
	}
	t.changeLife(func(l *domain.Life) { l.Retired, l.WasLive, l.Retirement = true, wasLive, reason })
	if !wasLive {
		t.report(client.SkillRetired, t.versions[domain.Retired])
	}
}

// Restore brings back a retired or merged skill. For any other, it has the changes that were last turned down proposed again.
type Restore struct {
	Seen string
	// Rejections holds the IDs of the rejections that left a retired skill with no lesson. They are undone.
	Rejections []string
}

func (e Restore) plan(t *transition) error {
	if err := t.expectAny(""); err != nil {
		return err
	}
	if err := t.expectCommit(t.versions.Restorable(t.life), e.Seen); err != nil {
		return err
	}
	if t.versions.Current().Branch != domain.Retired {
		return t.undoDiscard()
	}
	if !t.life.Retired && len(e.Rejections) == 0 {
		return fault.Invalid("%s was retired because none of its lessons stands\nhint: it comes back by itself with new evidence", t.name)
	}
	t.mineAgain()
	for _, id := range e.Rejections {
		t.add(restoreWrite{id: id})
	}
	if !t.life.Retired {
		if t.life.Frozen { // no pass would write it again
			t.move(domain.Retired, domain.Main)
		}
		t.add(dueWrite{})
		return nil
	}
	// A skill that never was live starts again as a new one, so that its risky lessons wait for approval.
	switch {
	case t.life.WasLive:
		t.move(domain.Retired, domain.Main)
	case !t.versions[domain.Retired].IsMined():
		t.move(domain.Retired, domain.Review)
	default:
		t.move(domain.Retired, domain.Baby)
	}
	t.changeLife(func(l *domain.Life) { l.Retired, l.MergedInto, l.Retirement = false, "", domain.Retirement{} })
	t.add(dueWrite{}) // what waited or was on trial when it was retired comes back too
	return nil
}

func (t *transition) undoDiscard() error {
	if err := t.notFrozen(); err != nil {
		return err
	}
	if len(t.life.Discards) == 0 {
		return fault.Invalid("%s is not retired, and has no discarded change\nhint: `knack lesson restore` brings back a rejected lesson, and `knack skill rollback` an earlier version", t.name)
	}
	t.mineAgain()
	t.add(dueWrite{})
	t.changeLife(func(l *domain.Life) { l.Discards = l.Discards[:len(l.Discards)-1] })
	return nil
}

// Rollback makes an earlier version live again, in a new commit. What it takes out is not proposed again without new evidence.
type Rollback struct {
	Seen    string
	To      domain.Revision
	Message string
	// Rejections holds the IDs of the rejections that hand edits since that version made. They are undone with the edits.
	Rejections []string
}

func (e Rollback) plan(t *transition) error {
	if err := t.expect(domain.Main, e.Seen); err != nil {
		return err
	}
	live := t.versions[domain.Main]
	t.beforeLiveChanges()
	t.endTrial(domain.Withdrawn)
	for _, id := range e.Rejections {
		t.add(restoreWrite{id: id})
	}
	// Going back to a version in which the person deleted a line deletes it again.
	live.Lessons = slices.DeleteFunc(slices.Clone(live.Lessons), func(l domain.Lesson) bool {
		deleted := slices.Contains(e.To.Deleted, l.ID) && skillset.IndexOfID(e.To.Lessons, l.ID) < 0
		if deleted {
			t.add(rejectWrite{project: live.Project, lesson: l, byEdit: true})
		}
		return deleted
	})
	if t.commit(domain.Main, e.To, e.Message) && live.Upstream == nil {
		t.turnDown(live)
	}
	return nil
}

// Merge gives a live skill the lessons of another. The draft has those of both.
type Merge struct {
	Seen, From string
	Draft      skillset.Draft
}

func (e Merge) plan(t *transition) error {
	if err := cmp.Or(t.expect(domain.Main, e.Seen), t.notFrozen()); err != nil {
		return err
	}
	live := t.versions[domain.Main]
	rev, _ := t.compose(e.Draft, live, false)
	if findings := verify.Revised(t.name, rev, live.Revision); findings.Refused() {
		return fault.Invalid("%s and %s together do not pass verify, so nothing was changed: %s", t.name, e.From, findings)
	}
	t.beforeLiveChanges()
	t.endTrial(domain.Withdrawn)
	t.commit(domain.Main, rev, skillset.DescribeChange("merged from "+e.From, live.Lessons, rev.Lessons))
	return nil
}

// createEvent makes a skill that is the person's to write. It waits for their approval.
type createEvent struct {
	project string
	files   map[string][]byte
	// notes say where the draft came from, and what to look at.
	notes []string
}

func (e createEvent) plan(t *transition) error {
	if len(t.versions) > 0 {
		return skillset.NameTaken(t.name)
	}
	rev := domain.Revision{Files: e.files, Provenance: domain.Provenance{Project: e.project, Topic: domain.OwnTopic}}
	if findings := verify.Skill(t.name, rev); findings.Refused() {
		return fault.Invalid("%s does not pass verify: %s", t.name, findings)
	}
	t.put(domain.Review, rev, "Start from a draft\n\n"+strings.Join(e.notes, "\n"), t.now)
	t.changeLife(func(l *domain.Life) { l.Holds = domain.NoteHolds(e.notes...) })
	return nil
}
