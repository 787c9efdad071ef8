package revision

import (
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
)

// TendReceived retires the hub's skills of projects that are no longer shared, and takes out of the others what the person has rejected.
func (p *Pass) TendReceived() error {
	m, err := p.Store.Membership()
	if err != nil {
		return err
	}
	rejected, err := skillset.ReadRejections(p.Store)
	if err != nil {
		return err
	}
	for _, name := range p.Shelf.Names() {
		if s := p.Shelf.Skills[name]; s.FromHub() && !m.Receives(s[domain.Main].Project) {
			p.PutOff(name, p.lifecycle.Apply(name, lifecycle.Lapse{}))
		} else if s.FromHub() {
			p.PutOff(name, p.omit(name, rejected))
		}
	}
	return nil
}

// omit takes rejected lessons out of a hub's skill, as a hand edit would.
func (p *Pass) omit(name string, rejected skillset.Rejections) error {
	live := p.Shelf.Skills[name][domain.Main]
	rev := live.Revision
	rev.Lessons = nil
	for _, l := range live.Lessons {
		if rejected.Cover(domain.Project{ID: live.Project}, l) {
			_, own := skillset.LineOf(live.Revision, l)
			rev.Files = skillset.WithLine(rev.Files, own, "")
		} else {
			rev.Lessons = append(rev.Lessons, l)
		}
	}
	switch len(rev.Lessons) {
	case len(live.Lessons):
		return nil
	case 0:
		return p.lifecycle.Apply(name, lifecycle.Lapse{})
	}
	return p.lifecycle.Apply(name, lifecycle.Amend{Branch: domain.Main, Revision: rev, Message: skillset.DescribeChange("rejected", live.Lessons, rev.Lessons)})
}
