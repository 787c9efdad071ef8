package lifecycle

import (
	"cmp"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// Approve releases the version in review, which takes the place of one on trial.
// If none is in review, it lets the live version's risky run file be run.
type Approve struct {
	Seen    string
	Traffic Traffic
	// Fork is as [Pass.ForkOf] returns it.
	Fork *domain.Revision
}

func (e Approve) plan(t *transition) error {
	pending, err := t.waiting(e.Seen)
	if err != nil {
		return err
	}
	live := t.versions[domain.Main]
	if pending.Branch == domain.Main {
		t.approveRun(live)
		t.report(client.SkillApproved, live)
		return nil
	}
	t.answerOffer()
	tried := t.versions.TriedOnApproval(t.life, e.Traffic.busy)
	if t.endTrial(domain.Withdrawn); tried {
		t.move(domain.Review, domain.Staging)
		t.openTrial(e.Traffic)
		t.report(client.SkillOnTrial, t.versions[domain.Staging])
	} else {
		t.land(domain.Review, e.Fork)
	}
	if pending.RunFile() != live.RunFile() { // else the version's diff does not show the file, which goes on waiting
		t.approveRun(pending)
	}
	t.changeLife(func(l *domain.Life) {
		l.Holds, l.Untried, l.Approved = nil, false, append(l.Approved, skillset.RiskyIn(pending.Lessons, live.Lessons)...)
	})
	return nil
}

// waiting returns what waits for approval: the version in review, or else the live one if its run file is risky.
func (t *transition) waiting(seen string) (skillset.Version, error) {
	branch := domain.Review
	if !t.has(branch) && len(skillset.RunRisks(t.versions[domain.Main], t.life)) > 0 {
		branch = domain.Main
	}
	return t.versions[branch], t.expect(branch, seen)
}

// approveRun lets a version's run file be run as it is now.
func (t *transition) approveRun(v skillset.Version) {
	if len(skillset.RunRisks(v, t.life)) > 0 {
		t.changeLife(func(l *domain.Life) { l.Approved = append(l.Approved, domain.Lesson{File: v.RunFile()}) })
	}
}

// Reject rejects the risky lessons for which a version waits, or the whole version if it has none.
// A live rule stays as it is if what waits is a change to it.
// It also takes the live version's run file out, if that waits for approval.
type Reject struct {
	Seen string
	// EarlierRun is the latest run file that needed no approval, which comes back. It is empty if there was none.
	EarlierRun string
	// Pending is the draft of the version in review.
	Pending skillset.Draft
}

func (e Reject) plan(t *transition) error {
	pending, err := t.waiting(e.Seen)
	if err != nil {
		return err
	}
	if pending.Branch == domain.Main {
		return e.takeOutRun(t)
	}
	t.answerOffer()
	live, isLive := t.versions[domain.Main]
	risky, refused := skillset.RiskyIn(pending.Lessons, live.Lessons), pending
	if t.versions.ImportWaits() { // it is turned down whole, and only another import proposes it again
		risky, refused.Lessons = nil, live.Lessons
	}
	switch {
	case len(risky) > 0:
		e.rejectRisky(t, risky)
	case !isLive:
		t.retire(domain.Retirement{Code: domain.RetiredByPerson})
	default:
		t.turnDown(refused)
		t.setAside(domain.Review)
		t.changeLife(func(l *domain.Life) {
			if l.Holds, l.Untried = nil, false; pending.Upstream != nil {
				l.Declined = pending.Upstream.Commit
			}
		})
		t.report(client.SkillRejected, pending)
	}
	if len(skillset.RunRisks(live, t.life)) > 0 {
		return e.takeOutRun(t)
	}
	return nil
}

// rejectRisky rejects lessons of the version in review. It only drops a change to a live rule, since the two have one ID.
func (e Reject) rejectRisky(t *transition, risky []domain.Lesson) {
	live, pending := t.versions[domain.Main], t.versions[domain.Review]
	rest := pending.Lessons
	for _, l := range risky {
		if i := skillset.IndexOfID(live.Lessons, l.ID); i >= 0 && l.IsRemembered() && pending.Upstream == nil {
			rest = withRule(rest, live.Lessons[i])
		} else {
			t.add(rejectWrite{project: pending.Project, lesson: l})
		}
	}
	if !skillset.SameLines(rest, pending.Lessons) {
		t.queue(e.Pending.With(rest))
		t.report(client.SkillRejected, pending)
	}
}

func (e Reject) takeOutRun(t *transition) error {
	risky := t.versions[domain.Main].RunFile()
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		v := t.versions[branch]
		if v.RunFile() != risky {
			continue
		}
		rev := v.Revision
		rev.Files = maps.Clone(v.Files)
		if rev.Files[risky.Path] = []byte(e.EarlierRun); e.EarlierRun == "" {
			delete(rev.Files, risky.Path)
		}
		if err := skillset.CheckText(t.name, rev, t.versions[domain.Main].Revision); err != nil {
			return err
		}
		t.commit(branch, rev, "Take out a rejected "+risky.Path)
	}
	return nil
}

// Line is the person's decision on one line: they approve it, or give it their own wording.
type Line struct {
	// Revisions holds what main, and a version on trial, are to become.
	Revisions map[domain.Branch]domain.Revision
	Message   string
	// Approves holds the lesson that the person lets through, if they do.
	Approves []domain.Lesson
	// Pending is the draft of the version in review, whose other lines go on waiting.
	Pending skillset.Draft
}

func (e Line) plan(t *transition) error {
	if !t.has(domain.Review) {
		if err := t.expect(domain.Main, ""); err != nil {
			return err
		}
	}
	requeue := t.has(domain.Review) && !t.versions.ImportWaits()
	for _, branch := range slices.Sorted(maps.Keys(e.Revisions)) {
		if err := skillset.CheckText(t.name, e.Revisions[branch], t.versions[domain.Main].Revision); err != nil {
			return err
		}
		t.commit(branch, e.Revisions[branch], e.Message)
	}
	if requeue {
		t.queue(e.Pending)
	}
	if len(e.Approves) > 0 {
		t.changeLife(func(l *domain.Life) { l.Approved = append(l.Approved, e.Approves...) })
	}
	return nil
}

// Queue has a draft's lines wait in review again. The person has heard of them already, so it reports nothing.
type Queue struct {
	Draft skillset.Draft
	// Refused, unless it is the zero version, has a change that the person has turned down.
	Refused skillset.Version
}

func (e Queue) plan(t *transition) error {
	if err := cmp.Or(t.notRetired(), t.noImportWaits()); err != nil {
		return err
	}
	if e.Refused.Commit != "" {
		t.turnDown(e.Refused)
	}
	t.queue(e.Draft)
	t.reported = true
	return nil
}

// queue writes the version in review again, on top of the live version. It drops the version if nothing is left to wait.
func (t *transition) queue(d skillset.Draft) {
	t.drop(domain.Review)
	live := t.versions[domain.Main]
	whole, conflicts := t.compose(d, t.versions.Current(), true)
	if ahead := t.versions.Latest(); conflicts == 0 && ahead.IsOffered() && skillset.SameLines(ahead.Lessons, d.Lessons) {
		t.changeLife(func(l *domain.Life) { l.Holds, l.Untried = nil, false })
		return
	}
	t.commit(domain.Review, whole, skillset.DescribeChange("", live.Lessons, d.Lessons))
	// A hold that quotes a live line lasts only while the version would still change that line.
	changed := skillset.Missing(live.Lessons, d.Lessons)
	holds := slices.DeleteFunc(slices.Clone(t.life.Holds), func(h domain.Hold) bool {
		quotes := h.Code == domain.HoldRewords || h.Code == domain.HoldNoRoom
		return h.Code == domain.HoldConflict || (quotes && !slices.Contains(changed, h.Detail))
	})
	if conflicts > 0 {
		holds = append(holds, domain.Hold{Code: domain.HoldConflict})
	}
	t.changeLife(func(l *domain.Life) { l.Holds = holds })
}

// unqueue drops the version in review, and has the pass remember its waiting lines.
func (t *transition) unqueue() {
	if t.has(domain.Review) {
		t.add(unqueueWrite{lines: t.versions.WaitingLines(t.name)})
		t.drop(domain.Review)
	}
}

// beforeLiveChanges has the skill's project revised, and the version in review written again from the new live version.
func (t *transition) beforeLiveChanges() {
	t.mineAgain()
	if t.has(domain.Main) && !t.versions.ImportWaits() {
		t.unqueue()
	}
}
