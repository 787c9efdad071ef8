package lifecycle

import (
	"cmp"
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/route"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/client"
)

// Draft keeps a new skill hidden while it has too little evidence to go live.
type Draft struct{ Draft skillset.Draft }

func (e Draft) plan(t *transition) error {
	if branch := t.versions.Latest().Branch; branch != "" && branch != domain.Baby {
		return fault.Invalid("%s has been published already", t.name)
	}
	t.commitDraft(e.Draft, domain.Baby, "")
	return nil
}

// Publish takes a rewritten skill as far as it may go: live if it is new, else to a trial,
// else live as far as that needs no trial. The rest waits in review, and holds nothing up.
type Publish struct {
	Draft skillset.Draft
	// Approved are the risky lessons that the person has let through in the project.
	Approved []domain.Lesson
	// NeedsAdmin says that a team follows the skill, so that any change waits for approval.
	NeedsAdmin bool
	Traffic    Traffic
}

func (e Publish) plan(t *transition) error {
	if err := cmp.Or(t.notRetired(), t.notFrozen(), t.noImportWaits()); err != nil {
		return err
	}
	d, live, earlier := e.Draft, t.versions[domain.Main], t.versions.Current()
	// The versions on trial and in review are written afresh, so that they descend from main.
	t.endTrial(domain.Withdrawn)
	t.drop(domain.Review)
	// A live line that would need approval is the person's own: they edited it, or it came with an import.
	own := slices.DeleteFunc(slices.Clone(live.Lessons), func(l domain.Lesson) bool { return !live.Rewords(l) && len(l.Evidence) > 0 })
	safe := d.With(skillset.WithoutRisky(d.Lessons, live.Lessons, slices.Concat(e.Approved, own)))
	holds := e.release(t, safe)
	whole, conflicts := t.compose(d, earlier, true)
	if conflicts > 0 {
		holds = append(holds, domain.Hold{Code: domain.HoldConflict})
	}
	if len(holds) > 0 || !skillset.SameLines(safe.Lessons, d.Lessons) {
		t.commit(domain.Review, whole, skillset.DescribeChange("", t.versions[domain.Main].Lessons, d.Lessons))
	}
	t.changeLife(func(l *domain.Life) { l.Holds, l.Untried = holds, l.Untried && len(holds) > 0 })
	t.add(clearWrite{})
	return nil
}

// release publishes a draft that has no risky lesson, and returns why any of it must wait.
func (e Publish) release(t *transition, d skillset.Draft) domain.Holds {
	live, isLive := t.versions[domain.Main]
	switch {
	case len(d.Lessons) == 0 && !live.Edited():
		t.withdraw()
	case isLive && skillset.SameLines(live.Lessons, d.Lessons) && !d.Replaces(live):
	case e.NeedsAdmin:
		return domain.Holds{{Code: domain.HoldTeam}}
	case !isLive:
		if t.commitDraft(d, domain.Baby, "") {
			t.move(domain.Baby, domain.Main)
		}
	case d.Replaces(live):
		t.commitDraft(d, domain.Main, "written by a model")
	case e.Traffic.busy && !t.life.Untried:
		if t.commitDraft(d, domain.Staging, "") {
			t.openTrial(e.Traffic)
			t.report(client.SkillOnTrial, t.versions[domain.Staging])
		}
	default:
		return t.releaseUntested(d)
	}
	return nil
}

// releaseUntested makes live as much of a draft as needs no trial, and returns why the rest must wait.
func (t *transition) releaseUntested(d skillset.Draft) (holds domain.Holds) {
	live := t.versions[domain.Main]
	if d.Lessons, holds = trial.Untested(live.Lessons, d.Lessons, d.Standing); skillset.SameLines(live.Lessons, d.Lessons) {
		return holds
	}
	t.changeLife(func(l *domain.Life) { l.Replacing = live.Commit })
	written := t.commitDraft(d, domain.Main, "untested")
	t.recordUntested()
	if written {
		return holds
	}
	if route.Withdraws(d.Topic, live.Lessons) { // verify refused the draft, and the live version no longer stands
		t.withdraw()
	}
	return nil
}

// recordUntested adds to the skill's past the untested version that was about to go live, if it did.
func (t *transition) recordUntested() {
	switch was, is := t.life.Replacing, t.versions[domain.Main].Commit; was {
	case "":
	case is:
		t.changeLife(func(l *domain.Life) { l.Replacing = "" })
	default:
		t.record(domain.Trial{Started: t.now, Ended: t.now, Outcome: domain.Untested, Main: []string{was}, Staging: []string{is}})
	}
}

// EditedLineStays is the warning for a lesson that was taken out, while the person's wording of it stays.
const EditedLineStays = "a line that you edited stays as you wrote it; to be rid of it, delete it from the installed skill"

// Prune takes lessons out of one version at once, with no trial. The draft has the lessons that stay.
type Prune struct {
	Branch domain.Branch
	Draft  skillset.Draft
}

func (e Prune) plan(t *transition) error {
	if err := t.expect(e.Branch, ""); err != nil {
		return err
	}
	if e.Branch == domain.Review {
		t.unqueue()
		return nil
	}
	v := t.versions[e.Branch]
	if _, conflicts := t.compose(e.Draft, v, false); conflicts > 0 && e.Branch == domain.Main {
		t.warn(EditedLineStays)
	}
	switch {
	case (len(e.Draft.Lessons) > 0 || v.Edited()) && t.commitDraft(e.Draft, e.Branch, ""):
	case e.Branch == domain.Staging:
		t.endTrial(domain.Withdrawn)
	default:
		t.withdraw()
	}
	return nil
}

// Lapse retires a skill that has nothing left to say. Unlike [Retire], it lets new evidence bring the skill back.
type Lapse struct{}

func (Lapse) plan(t *transition) error {
	t.withdraw()
	return nil
}

// Delete removes a skill with its history, since all of it rested on sessions that were forgotten.
type Delete struct{}

func (Delete) plan(t *transition) error {
	t.withdraw()
	t.add(deleteWrite{})
	t.versions, t.life = skillset.Skill{}, domain.Life{}
	return nil
}

// withdraw takes the skill from the agents, and keeps its best version on the retired branch.
func (t *transition) withdraw() {
	t.endTrial(domain.Withdrawn)
	live, wasLive := t.versions[domain.Main]
	// The last to be moved is the one that stays.
	for _, branch := range []domain.Branch{domain.Baby, domain.Review, domain.Main} {
		t.move(branch, domain.Retired)
	}
	if wasLive {
		t.report(client.SkillRetired, live)
	}
	t.add(clearWrite{})
}

// Recover finishes what a killed pass left half done. [next] itself drops the branches that a live skill has outgrown.
type Recover struct{}

func (Recover) plan(t *transition) error {
	t.recordUntested()
	return nil
}
