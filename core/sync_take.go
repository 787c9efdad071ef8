package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// fromHub reports whether a skill is live in a version of the team's hub.
func (s skill) fromHub() bool { return s[domain.Main].Upstream != nil }

// received returns the hub's versions that are live here.
func (p *pass) received(m store.Membership) []client.SkillRef {
	var refs []client.SkillRef
	for _, name := range p.shelf.names() {
		if v := p.shelf.skills[name][domain.Main]; v.Upstream != nil && m.Shared[v.Project] != "" {
			refs = append(refs, client.SkillRef{Name: name, Side: string(v.Upstream.Side), Commit: v.Upstream.Commit})
		}
	}
	return refs
}

// supplied reports whether the team's hub has skills for a project, which take the place of those mined here.
func (p *pass) supplied(project domain.Project) bool {
	for _, s := range p.shelf.skills {
		if s.fromHub() && project.WasKnownAs(s[domain.Main].Project) {
			return true
		}
	}
	return false
}

// take brings a hub's offer into the library, and installs. Earlier are the changes of the same sync so far.
func (h *Hub) take(ctx context.Context, offer client.Offer, dir string, earlier []client.SkillChange) (client.Outcome, error) {
	return h.decide(ctx, false, func(p *pass) error {
		p.installsIn, p.changes = &dir, earlier
		return p.takeOffer(offer)
	})
}

func (p *pass) takeOffer(offer client.Offer) error {
	m, err := p.store.Membership()
	if err != nil {
		return err
	}
	for _, name := range offer.Withdrawn {
		if p.shelf.skills[name].fromHub() && !p.lives[name].Frozen {
			p.putOff(name, p.apply(name, lapseEvent{}))
		}
	}
	if err := p.noteErasedByHub(m, offer); err != nil {
		return err
	}
	unsettled := p.installer.Edits()
	for _, offered := range offer.Skills {
		// An edit is a change to the version that is installed, so that stays until the edit is in.
		editing := slices.ContainsFunc(unsettled, func(e install.Edit) bool { return e.Skill == offered.Name })
		if life := p.lives[offered.Name]; m.Shared[offered.Project] == "" || life.Frozen || life.Retired {
			continue
		} else if editing {
			err = errors.New("you are editing it, and it waits for that to settle")
		} else {
			err = p.accept(offered)
		}
		if err != nil {
			p.skipped = append(p.skipped, client.Problem{Path: offered.Name, Reason: "the hub's version was not taken: " + err.Error()})
		}
	}
	return nil
}

// accept makes a hub's version live, with the person's edits carried over.
func (p *pass) accept(offered client.OfferedSkill) error {
	name := offered.Name
	if err := p.mayReplace(name, offered.Project); err != nil {
		return err
	}
	side := domain.Branch(offered.Side)
	if (side != domain.Main && side != domain.Staging) || len(offered.Commit) != 40 || strings.Trim(offered.Commit, "0123456789abcdef") != "" {
		return errors.New("it names no side and commit")
	}
	rev := domain.Revision{Files: offered.Files, Provenance: domain.Provenance{
		Project: offered.Project, Topic: offered.Topic, Lessons: foreignLessons(offered.Lessons),
		Upstream: &domain.Upstream{Side: side, Commit: offered.Commit, Files: offered.Files},
	}}
	rev = rev.MapText(cleaning.SkillText(name, p.masks().Own())) // other members' sessions may hold what is masked here
	offered.Files = rev.Files
	if findings := verify.Skill(name, rev); findings.Refused() {
		return fmt.Errorf("it does not pass verify here: %s", findings)
	}
	rejected, err := rejections(p.store)
	wanted := func(l domain.Lesson) bool { return !rejected.cover(domain.Project{ID: offered.Project}, l) }
	if err != nil || (len(rev.Lessons) > 0 && !slices.ContainsFunc(rev.Lessons, wanted)) {
		return err
	}
	return p.apply(name, receiveEvent{revision: rev})
}

// mayReplace refuses a name that is held by anything but a skill that was mined for the same project, or came from the hub.
func (p *pass) mayReplace(name, project string) error {
	if err := p.shelf.damaged[name]; err != nil || !p.shelf.taken(name) {
		return err
	}
	v := p.shelf.skills[name].current()
	local, _, err := p.store.Projects.Get(v.Project)
	sameProject := v.Project == project || local.WasKnownAs(project)
	if err == nil && v.Upstream == nil && (!sameProject || v.Topic == domain.OwnTopic) {
		return fmt.Errorf("another skill of yours has its name; move %s away, and sync again", p.library.Path(name))
	}
	return err
}

// tendReceived retires the hub's skills of projects that are no longer shared, and takes out of the others what the person has rejected.
func (p *pass) tendReceived() error {
	m, err := p.store.Membership()
	if err != nil {
		return err
	}
	rejected, err := rejections(p.store)
	if err != nil {
		return err
	}
	for _, name := range p.shelf.names() {
		if s := p.shelf.skills[name]; s.fromHub() && m.Shared[s[domain.Main].Project] == "" {
			p.putOff(name, p.apply(name, lapseEvent{}))
		} else if s.fromHub() {
			p.putOff(name, p.omit(name, rejected))
		}
	}
	return nil
}

// omit takes rejected lessons out of a hub's skill, as a hand edit would.
func (p *pass) omit(name string, rejected rejected) error {
	live := p.shelf.skills[name][domain.Main]
	rev := live.Revision
	rev.Lessons = nil
	for _, l := range live.Lessons {
		if rejected.cover(domain.Project{ID: live.Project}, l) {
			_, own := lineOf(live.Revision, l)
			rev.Files = withLine(rev.Files, own, "")
		} else {
			rev.Lessons = append(rev.Lessons, l)
		}
	}
	switch len(rev.Lessons) {
	case len(live.Lessons):
		return nil
	case 0:
		return p.apply(name, lapseEvent{})
	}
	return p.apply(name, amendEvent{branch: domain.Main, revision: rev, message: describeChange("rejected", live.Lessons, rev.Lessons)})
}

// readmit undoes omit for one lesson, in whichever of the hub's skills had it.
func (p *pass) readmit(r store.Rejection) error {
	for _, name := range p.shelf.names() {
		live := p.shelf.skills[name][domain.Main]
		if !live.upstreamHas(r) || indexOfID(live.Lessons, r.Lesson.ID) >= 0 {
			continue
		}
		rev := live.Revision
		rev.Files, _ = mergeFiles(withoutLine(live.Upstream.Files, r.Lesson), live.Files, live.Upstream.Files, false)
		rev.Lessons = append(slices.Clone(live.Lessons), r.Lesson)
		if err := p.apply(name, amendEvent{branch: domain.Main, revision: rev, message: describeChange("restored", live.Lessons, rev.Lessons)}); err != nil {
			return err
		}
	}
	return nil
}
