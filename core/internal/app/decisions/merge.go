package decisions

import (
	"cmp"
	"context"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/sdk/client"
)

// mergedDraft returns the draft that two live skills would make together, or why they cannot be merged.
func (p *Pass) mergedDraft(into, from string) (skillset.Draft, error) {
	a, b := p.Shelf.Skills[into], p.Shelf.Skills[from]
	if err := cmp.Or(a.Require(into, domain.Main), b.Require(from, domain.Main)); err != nil {
		return skillset.Draft{}, err
	}
	target, source := a[domain.Main], b[domain.Main]
	switch {
	case into == from:
		return skillset.Draft{}, fault.Invalid("a skill cannot be merged into itself")
	case a.FromHub() || b.FromHub():
		return skillset.Draft{}, fault.Invalid("the skills of a team's hub can be merged only there")
	case target.Project != source.Project:
		return skillset.Draft{}, fault.Invalid("%s and %s are of different projects, and go to different checkouts", into, from)
	case !target.IsMined() || !source.IsMined() || source.Edited():
		return skillset.Draft{}, fault.Invalid("only mined lessons can be merged, and %s or %s has text of your own\nhint: copy it into the other by hand, and retire one", from, into)
	}
	d, err := p.lifecycle.DraftOf(into, target)
	if err != nil {
		return skillset.Draft{}, err
	}
	other, err := p.lifecycle.DraftOf(from, source)
	if err != nil {
		return skillset.Draft{}, err
	}
	d.Topic = distill.Join(d.Project.Name, d.Topic, other.Topic)
	if len(d.Lessons) < len(target.Lessons)+len(source.Lessons) {
		return skillset.Draft{}, fault.Invalid("the lessons of %s and %s do not fit in one skill\nhint: `knack lesson reject` those that you can do without", into, from)
	}
	return d, p.lifecycle.Allows(into, lifecycle.Merge{From: from, Draft: d})
}

// MergeSkills moves the lessons of from, and those that it would get later, into another skill of its project. [Service.RestoreSkill] of from undoes that.
func (svc *Service) MergeSkills(ctx context.Context, into string, req client.MergeRequest) (client.Outcome, error) {
	if _, err := svc.skillset.Skill(req.From); err != nil {
		return client.Outcome{}, err
	}
	return svc.decideOn(ctx, into, func(p *Pass, _ skillset.Skill) error {
		retire := lifecycle.Retire{Seen: req.FromCommit, Reason: domain.Retirement{Code: domain.RetiredByMerge, Detail: into}}
		if err := p.lifecycle.Allows(req.From, retire); err != nil {
			return err
		}
		d, err := p.mergedDraft(into, req.From)
		if err != nil {
			return err
		}
		if err := p.lifecycle.Apply(into, lifecycle.Merge{Seen: req.Commit, From: req.From, Draft: d}); err != nil {
			return err
		}
		for name, life := range p.Lives {
			if life.MergedInto != req.From {
				continue
			}
			if err := p.lifecycle.Apply(name, lifecycle.Redirect{Into: into}); err != nil {
				return err
			}
		}
		return p.lifecycle.Apply(req.From, retire)
	})
}

// EvaluateMerge finds the skill most like the given one that it could be merged into, and says whether it should be.
func (svc *Service) EvaluateMerge(_ context.Context, name string) (client.MergeAdvice, error) {
	s, err := svc.skillset.Skill(name)
	if err != nil {
		return client.MergeAdvice{}, err
	}
	p, err := svc.passes.Begin(true)
	if err != nil {
		return client.MergeAdvice{}, err
	}
	advice := client.MergeAdvice{Reason: "its project has no other live skill that it could go into"}
	for _, other := range p.Shelf.Names() {
		similarity := index.Similarity(string(s.Current().Files[domain.SkillFile]), string(p.Shelf.Skills[other].Current().Files[domain.SkillFile]))
		if _, err := p.mergedDraft(other, name); err == nil && (advice.Into == "" || similarity > advice.Similarity) {
			advice = client.MergeAdvice{Into: other, Similarity: similarity, Should: similarity >= index.NearDuplicate, Reason: "they are for different tasks"}
		}
	}
	if advice.Should {
		advice.Reason = "they say much the same"
	}
	return advice, nil
}
