package member

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/app/cleaning"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// received returns the hub's versions that are live here.
func (p *Pass) received(m store.Membership) []client.SkillRef {
	var refs []client.SkillRef
	for _, name := range p.Shelf.Names() {
		if v := p.Shelf.Skills[name][domain.Main]; v.Upstream != nil && m.Receives(v.Project) {
			refs = append(refs, client.SkillRef{Name: name, Side: string(v.Upstream.Side), Commit: v.Upstream.Commit})
		}
	}
	return refs
}

// Take brings a hub's offer into the library, and installs. Earlier are the changes of the same sync so far.
func (svc *Service) Take(ctx context.Context, offer client.Offer, dir string, earlier []client.SkillChange) (client.Outcome, error) {
	return svc.passes.Decide(ctx, false, func(p *Pass) error {
		p.InstallsIn, p.lifecycle.Changes = &dir, earlier
		return p.takeOffer(offer)
	})
}

func (p *Pass) takeOffer(offer client.Offer) error {
	m, err := p.Store.Membership()
	if err != nil {
		return err
	}
	for _, name := range offer.Withdrawn {
		if p.Shelf.Skills[name].FromHub() && !p.Lives[name].Frozen {
			p.PutOff(name, p.lifecycle.Apply(name, lifecycle.Lapse{}))
		}
	}
	if err := p.noteErasedByHub(m, offer); err != nil {
		return err
	}
	unsettled := p.svc.installer.Edits()
	for _, offered := range offer.Skills {
		// An edit is a change to the version that is installed, so that stays until the edit is in.
		editing := slices.ContainsFunc(unsettled, func(e install.Edit) bool { return e.Skill == offered.Name })
		if life := p.Lives[offered.Name]; !m.Receives(offered.Project) || life.Frozen || life.Retired {
			continue
		} else if editing {
			err = errors.New("you are editing it, and it waits for that to settle")
		} else {
			err = p.accept(offered)
		}
		if err != nil {
			p.Skipped = append(p.Skipped, client.Problem{Path: offered.Name, Reason: "the hub's version was not taken: " + err.Error()})
		}
	}
	return nil
}

// accept makes a hub's version live, with the person's edits carried over.
func (p *Pass) accept(offered client.OfferedSkill) error {
	name := offered.Name
	if err := p.mayReplace(name, offered.Project); err != nil {
		return err
	}
	side := domain.Branch(offered.Side)
	if (side != domain.Main && side != domain.Staging) || len(offered.Commit) != 40 || strings.Trim(offered.Commit, "0123456789abcdef") != "" {
		return errors.New("it names no side and commit")
	}
	rev := domain.Revision{Files: offered.Files, Provenance: domain.Provenance{
		Project: offered.Project, Topic: offered.Topic, Lessons: skillset.ForeignLessons(offered.Lessons),
		Executable: domain.Executables(offered.Executable).In(offered.Files),
		Upstream:   &domain.Upstream{Side: side, Commit: offered.Commit, Files: offered.Files},
	}}
	rev = rev.MapText(cleaning.SkillText(name, p.Home.Masks().Own())) // other members' sessions may hold what is masked here
	holds, err := p.checkOffered(name, rev)
	if err != nil {
		return err
	}
	rejected, err := skillset.ReadRejections(p.Store)
	wanted := func(l domain.Lesson) bool { return !rejected.Cover(domain.Project{ID: offered.Project}, l) }
	if err != nil || (len(rev.Lessons) > 0 && !slices.ContainsFunc(rev.Lessons, wanted)) {
		return err
	}
	return p.lifecycle.Apply(name, lifecycle.Receive{Revision: rev, Holds: holds})
}

// checkOffered verifies a hub's version. A skill that a person wrote may have what a learnt one may not, such as hooks.
// It is then checked like an import, since an approval on the hub does not count on this machine.
func (p *Pass) checkOffered(name string, rev domain.Revision) (domain.Holds, error) {
	findings := verify.Skill(name, domain.Revision{Files: rev.Files})
	if !findings.Refused() {
		return nil, nil
	}
	if rev.Topic == domain.OwnTopic {
		arrival := verify.Foreign(name, rev.Files)
		if findings = arrival.Refusals(); len(findings) == 0 {
			return domain.NoteHolds(skillset.FileRisks(rev, p.Shelf.Skills[name][domain.Main].Revision, arrival.Files)...), nil
		}
	}
	return nil, fmt.Errorf("it does not pass verify here: %s", findings)
}

// mayReplace refuses a name that is held by anything but a skill that was mined for the same project, or came from the hub.
func (p *Pass) mayReplace(name, project string) error {
	if err := p.Shelf.Damaged[name]; err != nil || !p.Shelf.Taken(name) {
		return err
	}
	v := p.Shelf.Skills[name].Current()
	local, _, err := p.Store.Projects.Get(v.Project)
	sameProject := v.Project == project || local.WasKnownAs(project)
	if err == nil && v.Upstream == nil && (!sameProject || !v.IsMined() || project == "") {
		if p.svc.library.InDatabase() {
			return errors.New("another skill of yours has its name")
		}
		return fmt.Errorf("another skill of yours has its name; move %s away, and sync again", p.svc.library.Path(name))
	}
	return err
}
