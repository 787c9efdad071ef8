package query

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/sdk/client"
)

// Skills lists all skills by name.
func (svc *Service) Skills(context.Context) ([]client.Skill, error) {
	shelf, err := svc.skillset.ViewShelf()
	if err != nil {
		return nil, err
	}
	describe, err := svc.SkillDescriber()
	if err != nil {
		return nil, err
	}
	list := make([]client.Skill, 0, len(shelf.Skills))
	for _, name := range shelf.Names() {
		list = append(list, describe(name, shelf.Skills[name]))
	}
	return list, nil
}

// summary is what a list shows of a revision.
type summary struct {
	description string
	edited      bool
	agents      []string
}

func summaryOf(v skillset.Version) summary {
	agents := map[string]bool{}
	for _, l := range v.Lessons {
		for _, e := range l.Evidence {
			agents[e.Agent] = true
		}
	}
	return summary{v.Description(), v.Edited(), slices.Sorted(maps.Keys(agents))}
}

// SkillDescriber returns a function that describes a skill. It reads the store once, for any number of skills.
func (svc *Service) SkillDescriber() (func(name string, s skillset.Skill) client.Skill, error) {
	buffers, _, err := svc.views.buffers.All()
	lives, _, livesErr := svc.views.lives.All()
	byRoot, usesAt, usesErr := svc.views.uses.All()
	if err := errors.Join(err, livesErr, usesErr); err != nil {
		return nil, err
	}
	uses := svc.views.usesBySkill.Get("", usesAt, func() map[string]map[string][]domain.Use { return usesBySkill(byRoot) })
	now := time.Now()
	return func(name string, s skillset.Skill) client.Skill {
		v, life := s.Current(), lives[name]
		sum := svc.views.summaries.Get(name, v.Commit, func() summary { return summaryOf(v) })
		described := client.Skill{
			Name: name, Description: sum.description, Project: v.Project, State: skillset.StateOf(v.Branch),
			Main: s[domain.Main].Commit, Staging: s[domain.Staging].Commit, Review: s[domain.Review].Commit,
			Weight: buffers[name].Weight(), Frozen: life.Frozen, Edited: sum.edited, FromHub: s.FromHub(), Reason: life.Retirement.String(),
			Agents: slices.Clone(sum.agents), Restorable: s.Restorable(life),
		}
		if adopted := v.Adopted(); adopted != nil {
			described.AdoptedFrom = adopted.Folder
		}
		countUses(&described, uses[name], now)
		if life.Trial != nil {
			described.Trial = new(describeTrial(*life.Trial))
		}
		return described
	}, nil
}

// Skill returns one side of a skill: "main", "staging" or "review". With no
// side it returns the live version, or else the only one there is.
func (svc *Service) Skill(_ context.Context, name, side string) (client.SkillVersion, error) {
	s, err := svc.skillset.Skill(name)
	if err != nil {
		return client.SkillVersion{}, err
	}
	v, ok := s[cmp.Or(domain.Branch(side), s.Current().Branch)]
	if !ok {
		return client.SkillVersion{}, fault.NotFound("skill %s has no %q side\nhint: it has %s", name, side, slices.Sorted(maps.Keys(s)))
	}
	result := client.SkillVersion{
		Side: string(v.Branch), Commit: v.Commit, Text: string(v.Files[domain.SkillFile]),
		Lessons: []client.Lesson{}, Installed: []string{},
	}
	evidence := svc.views.evidence.Get(name, evidenceStamp{v.Commit, svc.store.Now()}, func() [][]client.Evidence { return svc.describeEvidence(v.Lessons) })
	for i, l := range v.Lessons {
		lesson := skillset.DescribeLesson(l, skillset.StateOf(v.Branch), name, v.Project)
		lesson.Evidence = slices.Clone(evidence[i])
		result.Lessons = append(result.Lessons, lesson)
	}
	shelf := &skillset.Shelf{Skills: map[string]skillset.Skill{name: s}}
	addWordings(shelf, result.Lessons)
	life, _, err := svc.store.Lives.Get(name)
	if err != nil {
		return result, err
	}
	if v.Branch == domain.Review && (!s.ImportWaits() || len(life.Holds) == 0) { // an import's risks are among its holds
		result.Risks = slices.Clone(svc.lessonRisks(name, s, life))
	}
	result.Risks = append(result.Risks, skillset.RunRisks(v, life)...)
	if v.Branch == domain.Review {
		result.Risks = append(result.Risks, life.Holds.Strings()...)
	}
	for _, placement := range svc.installer.Placements() {
		if placement.Skill == name {
			result.Installed = append(result.Installed, placement.Path)
		}
	}
	describe, err := svc.SkillDescriber()
	if err != nil {
		return result, err
	}
	result.Skill = describe(name, s)
	return result, errors.Join(svc.addFollowed(result.Lessons), svc.report.AddEffects(shelf, result.Lessons))
}

// SkillLog returns a skill's history, newest first.
func (svc *Service) SkillLog(_ context.Context, name string) ([]client.Commit, error) {
	s, err := svc.skillset.Skill(name)
	if err != nil {
		return nil, err
	}
	entries, err := svc.library.Log(name, s.Current().Branch)
	commits := make([]client.Commit, len(entries))
	for i, e := range entries {
		commits[i] = client.Commit{Commit: e.Commit, Time: e.Time, Message: e.Message}
	}
	return commits, err
}
