package lifecycle

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
)

// NoteSender records who dictated a rule and its blocks. Call it before [Pass.Remember].
// If the project already has the rule and no sender is recorded for it, as on a hub that an older release ran, it first
// records that rule with no name. Forgetting the new sender then leaves the rule as it was.
func (p *Pass) NoteSender(project domain.Project, sent domain.SentRule) error {
	skill := p.Shelf.Skills[p.Shelf.RulesSkill(project)]
	if i := skill[domain.Main].IndexOfRule(sent.Rule.ID); i >= 0 {
		sent.Rule.ID = skill[domain.Main].Lessons[i].ID
	}
	rejection, _, err := p.Store.Rejected.Get(skillset.LessonID(project.ID, sent.Rule))
	all, unread := p.Store.SentRules().All()
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	for _, other := range all {
		if taken := other.Rule.Text == ""; taken && other.Rule.ID == sent.Rule.ID && project.WasKnownAs(other.Project) {
			return p.addSender(project, sent)
		}
	}
	held := []domain.Lesson{rejection.Lesson}
	for _, v := range skill {
		held = slices.Concat(held, v.Lessons, v.HandWrittenRules())
	}
	if held = slices.DeleteFunc(held, func(l domain.Lesson) bool { return l.ID != sent.Rule.ID }); len(held) > 0 {
		earlier := domain.Lesson{ID: sent.Rule.ID}
		for _, l := range held {
			earlier.Blocks = append(earlier.Blocks, l.Blocks...)
		}
		if err := p.addSender(project, domain.SentRule{Rule: earlier}); err != nil {
			return err
		}
	}
	return p.addSender(project, sent)
}

// addSender stores a sender's record, with the blocks that they sent for the same rule before.
func (p *Pass) addSender(project domain.Project, sent domain.SentRule) error {
	key := skillset.LessonID(project.ID, sent.Rule) + "/" + sent.Member
	before, _, err := p.Store.SentRules().Get(key)
	if err != nil {
		return err
	}
	blocks := slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Rule.Blocks, sent.Rule.Blocks))))
	sent.Project, sent.Rule = project.ID, domain.Lesson{ID: sent.Rule.ID, Blocks: blocks}
	return p.Store.SentRules().Put(key, sent)
}
