package lifecycle

import (
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/client"
)

// Traffic says how much a skill is used.
type Traffic struct {
	// busy says that it is used enough for a trial to end in time.
	busy bool
	// roots are the sessions that have used it so far, sorted. They count for neither side of a new trial.
	roots []string
}

// OpenTrial starts the trial of a staging version that has none, as after a kill.
type OpenTrial struct{ Traffic Traffic }

func (e OpenTrial) plan(t *transition) error {
	if err := t.expect(domain.Staging, ""); err != nil || t.life.Trial != nil {
		return err
	}
	t.openTrial(e.Traffic)
	return nil
}

func (t *transition) openTrial(use Traffic) {
	t.changeLife(func(l *domain.Life) {
		l.Trial = &domain.Trial{
			Started: t.now, Main: []string{t.versions[domain.Main].Commit}, Staging: []string{t.versions[domain.Staging].Commit}, Before: use.roots,
		}
	})
}

// Score records how an open trial stands, and which side agents are to get. A frozen skill stays on main.
type Score struct {
	Scores    domain.Scores
	Share     float64
	OnStaging bool
}

func (e Score) plan(t *transition) error {
	if t.life.Trial == nil {
		return skillset.NoTrial(t.name)
	}
	t.changeTrial(func(open *domain.Trial) {
		open.Scores, open.Share, open.OnStaging = e.Scores, e.Share, e.OnStaging && !t.life.Frozen
	})
	return nil
}

// promoteEvent makes the version on trial live. Its outcome says whether the trial or the person decided.
type promoteEvent struct {
	seen    string
	outcome domain.Outcome
	// fork is as [Pass.ForkOf] returns it.
	fork *domain.Revision
}

func (e promoteEvent) plan(t *transition) error {
	if err := t.expect(domain.Staging, e.seen); err != nil {
		return err
	}
	t.beforeLiveChanges()
	t.beginEnding(e.outcome)
	t.land(domain.Staging, e.fork)
	t.endTrial(e.outcome)
	t.report(client.SkillPromoted, t.versions[domain.Main])
	t.reported = true
	return nil
}

// Discard turns down the version on trial. Its outcome says whether the trial or the person decided.
type Discard struct {
	Seen    string
	Outcome domain.Outcome
}

func (e Discard) plan(t *transition) error {
	if err := t.expect(domain.Staging, e.Seen); err != nil {
		return err
	}
	staging := t.versions[domain.Staging]
	t.beforeLiveChanges()
	t.turnDown(staging)
	t.endTrial(e.Outcome)
	t.report(client.SkillDiscarded, staging)
	return nil
}

// EndTrial ends a trial with no winner, or finishes ending one after a kill.
type EndTrial struct{ Outcome domain.Outcome }

func (e EndTrial) plan(t *transition) error {
	if t.life.Trial == nil {
		return skillset.NoTrial(t.name)
	}
	if e.Outcome == domain.Inconclusive {
		t.beforeLiveChanges()
	}
	t.endTrial(e.Outcome)
	return nil
}

// beginEnding notes how the open trial, if there is one, is to end, so that the next pass can finish that after a kill.
func (t *transition) beginEnding(outcome domain.Outcome) {
	if t.life.Trial != nil && t.life.Ending != outcome {
		t.changeLife(func(l *domain.Life) { l.Ending = outcome })
	}
}

// endTrial takes a version off trial, if there is one, and keeps its commit.
func (t *transition) endTrial(outcome domain.Outcome) {
	staging, staged := t.versions[domain.Staging]
	t.beginEnding(outcome)
	t.setAside(domain.Staging)
	if t.life.Trial != nil {
		ended := *t.life.Trial
		ended.Ended, ended.Outcome = t.now, outcome
		t.record(ended)
	}
	if staged && (outcome == domain.Withdrawn || outcome == domain.Inconclusive) {
		t.report(client.SkillTrialEnded, staging)
	}
}

// record adds to the skill's past, and leaves it with no open trial.
func (t *transition) record(ended domain.Trial) {
	const kept = 50
	ended.Before, ended.Share, ended.OnStaging = nil, 0, false
	t.changeLife(func(l *domain.Life) {
		l.Trial, l.Ending, l.Replacing, l.Past = nil, "", "", append(l.Past[max(0, len(l.Past)-kept+1):], ended)
		l.Untried = l.Untried || ended.Outcome == domain.Inconclusive
	})
}

// land makes the version on trial or in review live. With a fork, it is merged into one new commit, which one rollback undoes.
func (t *transition) land(branch domain.Branch, fork *domain.Revision) {
	if fork == nil {
		t.move(branch, domain.Main)
		return
	}
	live, rev := t.versions[domain.Main], t.versions[branch].Revision
	rev.Files, _ = skillset.MergeFiles(fork.Files, live.Files, rev.Files, false)
	rev.Executable = domain.MergeExecutables(fork.Executable, live.Executable, rev.Executable, rev.Files)
	t.put(domain.Main, rev, skillset.DescribeChange("from "+string(branch), live.Lessons, rev.Lessons), t.now)
	t.setAside(branch)
}

// turnDown keeps a version's changes from being proposed again without new evidence.
func (t *transition) turnDown(v skillset.Version) {
	live := t.versions[domain.Main].Lessons
	if skillset.SameLines(v.Lessons, live) {
		return // only the person's text differs, which knack never proposes
	}
	t.add(mineWrite{project: v.Project}) // so that the project's proposals leave these lessons out too
	t.changeLife(func(l *domain.Life) { l.Discards = append(l.Discards, trial.NewDiscard(v.Commit, v.Lessons, live)) })
}
