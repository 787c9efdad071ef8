package lifecycle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// state is all that the state machine knows about one skill: its versions in git, and its record in the store.
type state struct {
	name     string
	versions skillset.Skill
	life     domain.Life
}

// Event is something that happens to a skill. It carries every fact that the machine needs and cannot see in the state.
type Event interface {
	// plan adds the event's writes to a transition, or says why the event is not allowed in that state.
	plan(*transition) error
}

// next returns the writes that an event calls for, in the order in which they must be made.
// It does no I/O. An event that is refused causes no write.
//
// The order makes a kill harmless: work is marked before it starts, git changes
// before the record that describes it, and the mark is cleared last.
func next(s state, e Event, now time.Time) ([]write, error) {
	t := &transition{state: s, before: s.versions, now: now}
	t.versions = skillset.Skill{}
	maps.Copy(t.versions, s.versions)
	if err := t.allowedIfAdopted(e); err != nil {
		return nil, err
	}
	if err := cmp.Or(e.plan(t), t.err); err != nil {
		return nil, err
	}
	if t.has(domain.Main) {
		t.drop(domain.Baby)
		t.drop(domain.Retired)
	}
	if !t.reported {
		t.reportVersions()
	}
	return t.writes, nil
}

// transition collects one event's writes. Its state is as it will be once they are made.
type transition struct {
	state
	before skillset.Skill
	now    time.Time
	writes []write
	// reported says that the event has described its changes to the versions itself.
	reported bool
	// err is the first failure to render a skill's text.
	err error
}

func (t *transition) add(w write) { t.writes = append(t.writes, w) }

func (t *transition) has(branch domain.Branch) bool {
	_, ok := t.versions[branch]
	return ok
}

// put commits a revision to a branch, without verifying it.
func (t *transition) put(branch domain.Branch, rev domain.Revision, message string, when time.Time) {
	v := skillset.Version{Branch: branch, Commit: fmt.Sprint("planned-", len(t.writes)), Revision: rev}
	// The library makes no commit that changes nothing.
	for _, from := range []domain.Branch{branch, domain.Main, domain.Retired, domain.Baby} {
		if parent, ok := t.versions[from]; ok {
			if sameRevision(parent.Revision, rev) {
				v.Commit = parent.Commit
			}
			break
		}
	}
	t.versions[branch] = v
	t.add(commitWrite{version: v, message: message, when: when})
}

func sameRevision(a, b domain.Revision) bool {
	ours, err := json.Marshal(a.Provenance)
	theirs, otherErr := json.Marshal(b.Provenance)
	return err == nil && otherErr == nil && bytes.Equal(ours, theirs) && skillset.SameFiles(a.Files, b.Files)
}

// commit makes a revision the head of a branch. If verify refuses it, commit adds a warning and returns false.
// An open trial goes on with the new commit.
func (t *transition) commit(branch domain.Branch, rev domain.Revision, message string) bool {
	if findings := verify.Revised(t.name, rev, t.versions[domain.Main].Revision); findings.Refused() {
		t.warn("this skill was not written: " + findings.String())
		return false
	}
	t.put(branch, rev, message, t.now)
	if t.life.Trial != nil {
		t.changeTrial(func(open *domain.Trial) {
			open.Main = slices.Compact(append(slices.Clone(open.Main), t.versions[domain.Main].Commit))
			open.Staging = slices.Compact(append(slices.Clone(open.Staging), cmp.Or(t.versions[domain.Staging].Commit, open.Staging[0])))
		})
	}
	return true
}

// compose is the function [skillset.Compose], with its error kept for [next] to return.
func (t *transition) compose(d skillset.Draft, earlier skillset.Version, overrule bool) (rev domain.Revision, conflicts int) {
	rev, conflicts, err := skillset.Compose(d, earlier, overrule)
	t.err = cmp.Or(t.err, err)
	return rev, conflicts
}

// commitDraft commits a draft with the person's edits carried over. A note goes into the commit's subject.
func (t *transition) commitDraft(d skillset.Draft, branch domain.Branch, note string) bool {
	earlier, ok := t.versions[branch]
	if !ok {
		earlier = t.versions.Current()
	}
	rev, _ := t.compose(d, earlier, false)
	return t.commit(branch, rev, skillset.DescribeChange(note, t.versions[domain.Main].Lessons, d.Lessons))
}

// move makes the head of one branch that of another, if the skill has the first.
func (t *transition) move(from, to domain.Branch) {
	if v, ok := t.versions[from]; ok {
		v.Branch = to
		t.versions[to] = v
		delete(t.versions, from)
		t.add(moveWrite{from: from, to: to})
	}
}

// drop deletes a branch, if the skill has it.
func (t *transition) drop(branch domain.Branch) {
	if branch == domain.Review && t.versions.OfferWaits() {
		t.changeLife(func(l *domain.Life) { l.Holds = nil })
	}
	if t.has(branch) {
		delete(t.versions, branch)
		t.add(dropWrite{branch: branch})
	}
}

// setAside deletes a branch, and keeps its commit so that the person can still read it.
func (t *transition) setAside(branch domain.Branch) {
	if t.has(branch) {
		delete(t.versions, branch)
		t.add(dropWrite{branch: branch, keepCommit: true})
	}
}

// changeLife saves a changed copy of the skill's record. The change must not write into the record's slices.
func (t *transition) changeLife(change func(*domain.Life)) {
	life := t.life
	life.Approved, life.Discards, life.Past = slices.Clip(life.Approved), slices.Clip(life.Discards), slices.Clip(life.Past)
	change(&life)
	t.life = life
	t.add(lifeWrite{life: life})
}

func (t *transition) changeTrial(change func(*domain.Trial)) {
	open := *t.life.Trial
	change(&open)
	t.changeLife(func(l *domain.Life) { l.Trial = &open })
}

// mineAgain has the skill's project revised later in this pass.
func (t *transition) mineAgain() { t.add(mineWrite{project: t.versions.Current().Project}) }

func (t *transition) warn(reason string) { t.add(warnWrite{reason: reason}) }

func (t *transition) report(change client.Change, v skillset.Version) {
	t.add(reportWrite{change: change, version: v})
}

// reportVersions reports how the live version and the one in review differ from before the event.
func (t *transition) reportVersions() {
	if live, isLive := t.versions[domain.Main]; isLive {
		switch was := t.before[domain.Main].Commit; {
		case was == "" && t.before[domain.Retired].Commit == live.Commit:
			t.report(client.SkillRestored, live)
		case was == "":
			t.report(client.SkillCreated, live)
		case was != live.Commit:
			t.report(client.SkillUpdated, live)
		}
	}
	was, waited := t.before[domain.Review]
	if pending, waits := t.versions[domain.Review]; waits && (!waited || !skillset.SameLines(was.Lessons, pending.Lessons)) {
		t.report(client.SkillInReview, pending)
	}
}
