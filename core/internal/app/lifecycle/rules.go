package lifecycle

import (
	"cmp"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
)

// Remember puts a dictated rule in the project's skill of rules, which it makes if need be. The zero project stands for everywhere.
// A rule with a doubt is only proposed, and waits. It returns the rule as it now stands.
func (p *Pass) Remember(project domain.Project, rule domain.Lesson) (skillset.HeldLesson, error) {
	d, err := p.rulesDraft(project)
	if err != nil {
		return skillset.HeldLesson{}, err
	}
	held := skillset.HeldLesson{Lesson: rule, Skill: d.Skill, Project: d.Project.ID, Branch: domain.Main}
	waits := rule.Doubt != ""
	live := p.Shelf.Skills[d.Skill][domain.Main]
	if i := live.IndexOfRule(rule.ID); i >= 0 {
		if held.Lesson = skillset.WithBlocks(live.Lessons[i], rule.Blocks); held.Says(live.Lessons[i]) {
			return held, nil
		}
		held.Doubt = rule.Doubt
	}
	id := skillset.LessonID(held.Project, held.Lesson)
	if waits {
		held.Branch = domain.Review
		if _, rejected, err := p.Store.Rejected.Get(id); err != nil || rejected {
			return held, cmp.Or(err, fault.Invalid("this rule was rejected before, so it is not proposed again\nhint: the person can bring it back with `knack lesson restore %s`", id))
		}
	}
	e := Remember{Draft: d, Rule: held.Lesson, Waits: waits}
	if err := p.Allows(d.Skill, e); err != nil {
		return held, err
	}
	if err := p.Unreject(id); err != nil {
		return held, err
	}
	return held, p.Apply(d.Skill, e)
}

// rulesDraft describes a project's skill of rules, with a free name if it has none yet.
func (p *Pass) rulesDraft(project domain.Project) (skillset.Draft, error) {
	if name := p.Shelf.RulesSkill(project); name != "" {
		return p.DraftOf(name, p.Shelf.Skills[name].Current())
	}
	// A hub's skill goes to members who may have one of their own.
	members, err := p.Store.Members().Keys()
	topic := distill.RulesTopic(project.Name, p.Home.IsTenant() || len(members) > 0, func(name string) bool {
		return p.Shelf.Taken(name) || p.Shelf.Damaged[name] != nil
	})
	return skillset.Draft{Skill: topic.Name, Project: project, Topic: topic}, err
}

// TakeUnqueued returns the lines that an event of this pass took out of a skill's review, and forgets them.
func (p *Pass) TakeUnqueued(name string) []skillset.Line {
	defer delete(p.unqueued, name)
	return p.unqueued[name]
}
