package teamhub

import (
	"errors"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/sdk/client"
)

// receiveRule stores a rule that a member dictated, for the next pass.
func (svc *Service) receiveRule(member string, shared client.SharedRule) error {
	if err := checkProjectID(shared.Project); err != nil {
		return err
	}
	rule, err := skillset.NewRule(shared.Text, shared.Blocks, time.Now())
	if err != nil {
		return err
	}
	if line := rule.Line(); svc.home.Masks().Own().Text(line) != line {
		return fault.Invalid("the rule holds text that the hub masks")
	}
	sent := domain.SentRule{Project: shared.Project, Rule: rule, Member: member, Time: time.Now().UTC()}
	return svc.store.SentRules().Put("new/"+skillset.LessonID(shared.Project, rule)+"/"+member, sent)
}

// takeRules puts members' rules before an admin. On a hub that asks for no approvals, those that pass the screen go live.
func (p *Pass) takeRules() error {
	all, err := p.Store.SentRules().All()
	if maps.DeleteFunc(all, func(_ string, sent domain.SentRule) bool { return sent.Rule.Text == "" }); err != nil || len(all) == 0 {
		return err
	}
	settings, _, err := p.Store.Team().Get("")
	if err != nil {
		return err
	}
	projects, err := p.Store.Projects.All()
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		sent := all[key]
		id, rule := sent.Project, sent.Rule
		project := domain.Project{ID: id, Name: path.Base(id)}
		for _, known := range projects {
			if slices.Contains(remoteKeys(known.ID, known), identity.RemoteKey(id)) {
				project = known
			}
		}
		if err := p.lifecycle.NoteSender(project, sent); err != nil {
			return err
		}
		rule = p.withWaitingBlocks(project, rule)
		_, rejected, err := p.Store.Rejected.Get(skillset.LessonID(project.ID, rule))
		if err != nil {
			return err
		}
		if !settings.NoApproval || len(skillset.Screen(rule)) > 0 {
			rule.Doubt = guard.MembersRule
		}
		if !rejected {
			_, err = p.lifecycle.Remember(project, rule)
		}
		if errors.Is(err, fault.ErrInvalid) { // the skill is frozen or retired, which an admin chose
			p.Skipped = append(p.Skipped, client.Problem{Path: id, Reason: "a member's rule was dropped: " + err.Error()})
		} else if err != nil {
			return err
		}
		if err := p.Store.SentRules().Delete(key); err != nil {
			return err
		}
	}
	return nil
}

// withWaitingBlocks adds the blocks of the same rule in review, which this one is about to replace.
func (p *Pass) withWaitingBlocks(project domain.Project, rule domain.Lesson) domain.Lesson {
	waiting := p.Shelf.Skills[p.Shelf.RulesSkill(project)][domain.Review]
	if i := waiting.IndexOfRule(rule.ID); i >= 0 {
		added := rule.Blocks
		rule.Blocks = waiting.Lessons[i].Blocks
		return skillset.WithBlocks(rule, added)
	}
	return rule
}
