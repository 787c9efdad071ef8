package core

import (
	"cmp"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// approveEvent releases the version in review, which takes the place of one on trial.
// If none is in review, it lets the live version's risky run file be run.
type approveEvent struct {
	seen    string
	traffic traffic
	// fork is as [pass.forkOf] returns it.
	fork *domain.Revision
}

func (e approveEvent) plan(t *transition) error {
	pending, err := t.waiting(e.seen)
	if err != nil {
		return err
	}
	live, isLive := t.versions[domain.Main]
	if pending.branch == domain.Main {
		t.approveRun(live)
		t.report(client.SkillApproved, live)
		return nil
	}
	// A version that waited only for a team's admin still has its trial.
	tried := isLive && e.traffic.busy && !t.life.Untried && slices.Equal(t.life.Holds, domain.Holds{{Code: domain.HoldTeam}})
	if t.endTrial(domain.Withdrawn); tried {
		t.move(domain.Review, domain.Staging)
		t.openTrial(e.traffic)
		t.report(client.SkillOnTrial, t.versions[domain.Staging])
	} else {
		t.land(domain.Review, e.fork)
	}
	t.approveRun(pending)
	t.changeLife(func(l *domain.Life) {
		l.Holds, l.Untried, l.Approved = nil, false, append(l.Approved, riskyIn(pending.Lessons, live.Lessons)...)
	})
	return nil
}

// waiting returns what waits for approval: the version in review, or else the live one if its run file is risky.
func (t *transition) waiting(seen string) (version, error) {
	branch := domain.Review
	if !t.has(branch) && len(runRisks(t.versions[domain.Main], t.life)) > 0 {
		branch = domain.Main
	}
	return t.versions[branch], t.expect(branch, seen)
}

// approveRun lets a version's run file be run as it is now.
func (t *transition) approveRun(v version) {
	if len(runRisks(v, t.life)) > 0 {
		t.changeLife(func(l *domain.Life) { l.Approved = append(l.Approved, domain.Lesson{File: v.runFile()}) })
	}
}

// rejectEvent rejects the risky lessons for which a version waits, or the whole version if it has none.
// If none is in review, it takes the live version's risky run file out.
type rejectEvent struct {
	seen string
	// earlierRun is the latest run file that needed no approval, which comes back. It is empty if there was none.
	earlierRun string
}

func (e rejectEvent) plan(t *transition) error {
	pending, err := t.waiting(e.seen)
	if err != nil {
		return err
	}
	if pending.branch == domain.Main {
		return e.takeOutRun(t)
	}
	live, isLive := t.versions[domain.Main]
	risky, refused := riskyIn(pending.Lessons, live.Lessons), pending
	if t.versions.importWaits() { // it is turned down whole, and only another import proposes it again
		risky, refused.Lessons = nil, live.Lessons
	}
	switch {
	case len(risky) > 0:
		for _, l := range risky {
			t.add(rejectWrite{project: pending.Project, lesson: l})
		}
	case !isLive:
		t.retire(domain.Retirement{Code: domain.RetiredByPerson})
	default:
		t.turnDown(refused)
		t.setAside(domain.Review)
		t.changeLife(func(l *domain.Life) { l.Holds, l.Untried = nil, false })
		t.report(client.SkillRejected, pending)
	}
	return nil
}

func (e rejectEvent) takeOutRun(t *transition) error {
	risky := t.versions[domain.Main].runFile()
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		v := t.versions[branch]
		if v.runFile() != risky {
			continue
		}
		rev := v.Revision
		rev.Files = maps.Clone(v.Files)
		if rev.Files[risky.Path] = []byte(e.earlierRun); e.earlierRun == "" {
			delete(rev.Files, risky.Path)
		}
		if err := checkText(t.name, rev); err != nil {
			return err
		}
		t.commit(branch, rev, "Take out a rejected "+risky.Path)
	}
	return nil
}

// lineEvent is the person's decision on one line: they approve it, or give it their own wording.
type lineEvent struct {
	// revisions holds what main, and a version on trial, are to become.
	revisions map[domain.Branch]domain.Revision
	message   string
	// approves holds the lesson that the person lets through, if they do.
	approves []domain.Lesson
	// pending is the draft of the version in review, whose other lines go on waiting.
	pending draft
}

func (e lineEvent) plan(t *transition) error {
	if !t.has(domain.Review) {
		if err := t.expect(domain.Main, ""); err != nil {
			return err
		}
	}
	requeue := t.has(domain.Review) && !t.versions.importWaits()
	for _, branch := range slices.Sorted(maps.Keys(e.revisions)) {
		if err := checkText(t.name, e.revisions[branch]); err != nil {
			return err
		}
		t.commit(branch, e.revisions[branch], e.message)
	}
	if requeue {
		t.queue(e.pending)
	}
	if len(e.approves) > 0 {
		t.changeLife(func(l *domain.Life) { l.Approved = append(l.Approved, e.approves...) })
	}
	return nil
}

// queueEvent has a draft's lines wait in review again. The person has heard of them already, so it reports nothing.
type queueEvent struct {
	draft draft
	// refused, unless it is the zero version, has a change that the person has turned down.
	refused version
}

func (e queueEvent) plan(t *transition) error {
	if err := cmp.Or(t.notRetired(), t.noImportWaits()); err != nil {
		return err
	}
	if e.refused.commit != "" {
		t.turnDown(e.refused)
	}
	t.queue(e.draft)
	t.reported = true
	return nil
}

// queue writes the version in review again, on top of the live version. It drops the version if nothing is left to wait.
func (t *transition) queue(d draft) {
	t.drop(domain.Review)
	live := t.versions[domain.Main]
	whole, conflicts := t.compose(d, t.versions.current(), true)
	if ahead := t.versions.latest(); conflicts == 0 && ahead.isOffered() && sameLines(ahead.Lessons, d.Lessons) {
		t.changeLife(func(l *domain.Life) { l.Holds, l.Untried = nil, false })
		return
	}
	t.commit(domain.Review, whole, describeChange("", live.Lessons, d.Lessons))
	// A hold that quotes a live line lasts only while the version would still change that line.
	changed := missing(live.Lessons, d.Lessons)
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
		t.add(unqueueWrite{lines: t.versions.waitingLines(t.name)})
		t.drop(domain.Review)
	}
}

// beforeLiveChanges has the skill's project revised, and the version in review written again from the new live version.
func (t *transition) beforeLiveChanges() {
	t.mineAgain()
	if t.has(domain.Main) && !t.versions.importWaits() {
		t.unqueue()
	}
}
