package core

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/route"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/client"
)

// publish sends a draft on its way: live if the skill is new, else to a trial, else
// live as far as that needs none. The rest waits in review, and holds nothing up.
func (p *pass) publish(d draft) error {
	// A version on trial or in review is written afresh, so that it descends from main.
	if err := p.endTrial(d.name, domain.Withdrawn); err != nil {
		return err
	}
	before := maps.Clone(p.shelf.skills[d.name])
	live := before[domain.Main]
	// A live line that would need approval is the person's own: they edited it, or it came with an import.
	approved := append(p.approvals(d.project), slices.DeleteFunc(slices.Clone(live.Lessons), func(l domain.Lesson) bool { return !live.rewords(l) && len(l.Evidence) > 0 })...)
	safe := d.with(withoutRisky(d.Lessons, live.Lessons, approved))
	if err := p.shelf.drop(d.name, domain.Review); err != nil {
		return err
	}
	reasons, err := p.release(safe)
	if err != nil {
		return err
	}
	whole, conflicts, err := compose(d, before.current(), true)
	if conflicts > 0 {
		reasons = append(reasons, domain.Hold{Code: domain.HoldConflict})
	}
	if err == nil && (len(reasons) > 0 || !sameLines(safe.Lessons, d.Lessons)) {
		_, err = p.commit(d.name, domain.Review, whole, describeChange("", p.shelf.skills[d.name][domain.Main].Lessons, d.Lessons))
	}
	if err != nil {
		return err
	}
	err = p.changeLife(d.name, func(l *domain.Life) { l.Holds, l.Untried = reasons, l.Untried && len(reasons) > 0 })
	return errors.Join(err, p.settle(d.name, before), p.store.Buffers.Delete(d.name))
}

// release takes a draft with no risky lesson as far as it may go, and says why the rest of it must wait.
func (p *pass) release(d draft) (reasons domain.Holds, err error) {
	live, isLive := p.shelf.skills[d.name][domain.Main]
	switch {
	case len(d.Lessons) == 0 && !live.edited():
		return nil, p.retire(d.name)
	case isLive && sameLines(live.Lessons, d.Lessons) && !d.replaces(live):
		return nil, nil
	}
	if waits, err := p.needsAdmin(d.project.ID); waits || err != nil {
		return domain.Holds{{Code: domain.HoldTeam}}, err
	}
	if !isLive {
		if written, err := p.write(d, domain.Baby, ""); err != nil || !written {
			return nil, err
		}
		return nil, p.shelf.move(d.name, domain.Baby, domain.Main)
	}
	if d.replaces(live) {
		_, err := p.write(d, domain.Main, "written by a model")
		return nil, err
	}
	if busy, err := p.hasTraffic(d.name); err != nil {
		return nil, err
	} else if busy && !p.lives[d.name].Untried {
		_, err := p.write(d, domain.Staging, "")
		return nil, errors.Join(err, p.openTrial(d.name))
	}
	if d.Lessons, reasons = trial.Untested(live.Lessons, d.Lessons, d.standing); sameLines(live.Lessons, d.Lessons) {
		return reasons, nil
	}
	if err := p.changeLife(d.name, func(l *domain.Life) { l.Replacing = live.commit }); err != nil {
		return nil, err
	}
	written, err := p.write(d, domain.Main, "untested")
	if err == nil {
		err = p.recordUntested(d.name)
	}
	switch {
	case err != nil:
		return nil, err
	case written:
		return reasons, nil
	case route.Withdraws(d.Topic, live.Lessons): // verify refused it, and the live version no longer stands
		return nil, p.retire(d.name)
	}
	return nil, nil
}

// recordUntested adds to a skill's past the untested version that was about to go live, if it did.
func (p *pass) recordUntested(name string) error {
	was, is, now := p.lives[name].Replacing, p.shelf.skills[name][domain.Main].commit, time.Now()
	switch was {
	case "":
		return nil
	case is:
		return p.changeLife(name, func(l *domain.Life) { l.Replacing = "" })
	}
	return p.record(name, domain.Trial{Started: now, Ended: now, Outcome: domain.Untested, Main: []string{was}, Staging: []string{is}})
}

// land makes the version on trial or in review live. Unless it follows main
// directly, it is merged into one new commit, which one rollback undoes.
func (p *pass) land(name string, branch domain.Branch) error {
	s := p.shelf.skills[name]
	live, v := s[domain.Main], s[branch]
	if live.commit == "" || p.dryRun {
		return p.shelf.move(name, branch, domain.Main)
	}
	own, err := p.library.Log(name, branch)
	if err != nil {
		return err
	}
	mains, err := p.library.Log(name, domain.Main)
	if err != nil {
		return err
	}
	fork := slices.IndexFunc(own, func(e library.Entry) bool { return slices.Contains(mains, e) })
	if fork < 0 || (fork <= 1 && own[fork].Commit == live.commit) {
		return p.shelf.move(name, branch, domain.Main)
	}
	base, err := p.library.Read(name, own[fork].Commit)
	if err != nil {
		return err
	}
	rev := v.Revision
	rev.Files, _ = mergeFiles(base.Files, live.Files, v.Files, false)
	if err := p.shelf.commit(name, domain.Main, rev, describeChange("from "+string(branch), live.Lessons, v.Lessons)); err != nil {
		return err
	}
	return p.shelf.setAside(name, branch)
}

// dropOutgrown drops the branches that a skill has no use for once it is live.
func (p *pass) dropOutgrown(name string) error {
	if _, live := p.shelf.skills[name][domain.Main]; !live {
		return nil
	}
	return p.shelf.drop(name, domain.Baby, domain.Retired)
}

// settle drops the branches that a skill has outgrown, and reports how it changed.
func (p *pass) settle(name string, before skill) error {
	if err := p.dropOutgrown(name); err != nil {
		return err
	}
	after := p.shelf.skills[name]
	if live, isLive := after[domain.Main]; isLive {
		switch was := before[domain.Main].commit; {
		case was == "" && before[domain.Retired].commit == live.commit:
			p.report(name, client.SkillRestored, live)
		case was == "":
			p.report(name, client.SkillCreated, live)
		case was != live.commit:
			p.report(name, client.SkillUpdated, live)
		}
	}
	if staging, ok := after[domain.Staging]; ok && before[domain.Staging].commit == "" {
		p.report(name, client.SkillOnTrial, staging)
	}
	if pending, ok := after[domain.Review]; ok && (before[domain.Review].commit == "" || !sameLines(before[domain.Review].Lessons, pending.Lessons)) {
		p.report(name, client.SkillInReview, pending)
	}
	return nil
}

func (p *pass) retire(name string) error {
	if err := p.endTrial(name, domain.Withdrawn); err != nil {
		return err
	}
	if live, ok := p.shelf.skills[name][domain.Main]; ok {
		p.report(name, client.SkillRetired, live)
	}
	p.changes = slices.DeleteFunc(p.changes, func(c client.SkillChange) bool { return c.Name == name && c.Change == client.SkillInReview })
	// The last to be moved is the one that stays.
	for _, branch := range []domain.Branch{domain.Baby, domain.Review, domain.Main} {
		if err := p.shelf.move(name, branch, domain.Retired); err != nil {
			return err
		}
	}
	return p.store.Buffers.Delete(name)
}

// report notes a change. A skill that is revised twice in a pass is reported once, and one that came and went is not reported.
func (p *pass) report(name string, change client.Change, v version) {
	p.recordChange(name, change, v)
	next := client.SkillChange{Name: name, Change: change, Description: v.description(), Lessons: len(v.Lessons)}
	earlier := func(changes ...client.Change) bool {
		i := slices.IndexFunc(p.changes, func(c client.SkillChange) bool { return c.Name == name && slices.Contains(changes, c.Change) })
		if i >= 0 {
			p.changes = slices.Delete(p.changes, i, i+1)
		}
		return i >= 0
	}
	switch {
	case change == client.SkillRetired && earlier(client.SkillCreated):
		return
	case change == client.SkillRetired:
		earlier(client.SkillUpdated)
	case change == client.SkillUpdated && earlier(client.SkillCreated):
		next.Change = client.SkillCreated
	case change == client.SkillCreated && earlier(client.SkillRetired):
		next.Change = client.SkillUpdated
	}
	earlier(next.Change)
	p.changes = append(p.changes, next)
}
