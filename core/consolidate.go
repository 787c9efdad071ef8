package core

import (
	"context"
	"errors"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/sdk/client"
)

// joined returns the draft that two live skills would make together, or why they cannot be merged.
func (p *pass) joined(into, from string) (draft, error) {
	a, b := p.shelf.skills[into], p.shelf.skills[from]
	if err := errors.Join(a.require(into, domain.Main), b.require(from, domain.Main)); err != nil {
		return draft{}, err
	}
	target, source := a[domain.Main], b[domain.Main]
	switch {
	case into == from:
		return draft{}, invalid("a skill cannot be merged into itself")
	case a.fromHub() || b.fromHub():
		return draft{}, invalid("the skills of a team's hub can be merged only there")
	case target.Project != source.Project:
		return draft{}, invalid("%s and %s are of different projects, and go to different checkouts", into, from)
	case target.Topic == domain.OwnTopic || source.Topic == domain.OwnTopic || source.edited():
		return draft{}, invalid("only mined lessons can be merged, and %s or %s has text of your own\nhint: copy it into the other by hand, and retire one", from, into)
	}
	d, err := p.draftOf(into, target)
	if err != nil {
		return draft{}, err
	}
	other, err := p.draftOf(from, source)
	if err != nil {
		return draft{}, err
	}
	d.Topic = distill.Join(d.project.Name, d.Topic, other.Topic)
	if len(d.Lessons) < len(target.Lessons)+len(source.Lessons) {
		return draft{}, invalid("the lessons of %s and %s do not fit in one skill\nhint: `knack lesson reject` those that you can do without", into, from)
	}
	return d, p.allows(into, mergeEvent{from: from, draft: d})
}

// MergeSkills moves the lessons of from, and those that it would get later, into another skill of its project. [Hub.RestoreSkill] of from undoes that.
func (h *Hub) MergeSkills(ctx context.Context, into string, req client.MergeRequest) (client.Outcome, error) {
	if _, err := h.skill(req.From); err != nil {
		return client.Outcome{}, err
	}
	return h.decideOn(ctx, into, func(p *pass, _ skill) error {
		retire := retireEvent{seen: req.FromCommit, reason: domain.Retirement{Code: domain.RetiredByMerge, Detail: into}}
		if err := p.allows(req.From, retire); err != nil {
			return err
		}
		d, err := p.joined(into, req.From)
		if err != nil {
			return err
		}
		if err := p.apply(into, mergeEvent{seen: req.Commit, from: req.From, draft: d}); err != nil {
			return err
		}
		for name, life := range p.lives {
			if life.MergedInto != req.From {
				continue
			}
			if err := p.apply(name, redirectEvent{into: into}); err != nil {
				return err
			}
		}
		return p.apply(req.From, retire)
	})
}

// EvaluateMerge finds the skill most like the given one that it could be merged into, and says whether it should be.
func (h *Hub) EvaluateMerge(_ context.Context, name string) (client.MergeAdvice, error) {
	s, err := h.skill(name)
	if err != nil {
		return client.MergeAdvice{}, err
	}
	p, err := h.begin(true)
	if err != nil {
		return client.MergeAdvice{}, err
	}
	advice := client.MergeAdvice{Reason: "its project has no other live skill that it could go into"}
	for _, other := range p.shelf.names() {
		similarity := index.Similarity(string(s.current().Files[domain.SkillFile]), string(p.shelf.skills[other].current().Files[domain.SkillFile]))
		if _, err := p.joined(other, name); err == nil && (advice.Into == "" || similarity > advice.Similarity) {
			advice = client.MergeAdvice{Into: other, Similarity: similarity, Should: similarity >= index.NearDuplicate, Reason: "they are for different tasks"}
		}
	}
	if advice.Should {
		advice.Reason = "they say much the same"
	}
	return advice, nil
}
