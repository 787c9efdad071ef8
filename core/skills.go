package core

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/sdk/client"
)

// Skills lists all skills by name.
func (h *Hub) Skills(context.Context) ([]client.Skill, error) {
	shelf, err := h.viewShelf()
	if err != nil {
		return nil, err
	}
	describe, err := h.skillDescriber()
	if err != nil {
		return nil, err
	}
	list := make([]client.Skill, 0, len(shelf.skills))
	for _, name := range shelf.names() {
		list = append(list, describe(name, shelf.skills[name]))
	}
	return list, nil
}

// summary is what a list shows of a revision.
type summary struct {
	description string
	edited      bool
	agents      []string
}

func (v version) summary() summary {
	agents := map[string]bool{}
	for _, l := range v.Lessons {
		for _, e := range l.Evidence {
			agents[e.Agent] = true
		}
	}
	return summary{v.description(), v.edited(), slices.Sorted(maps.Keys(agents))}
}

// skillDescriber returns a function that describes skills by what the store holds now.
func (h *Hub) skillDescriber() (func(name string, s skill) client.Skill, error) {
	buffers, _, err := h.views.buffers.All()
	lives, _, livesErr := h.views.lives.All()
	byRoot, usesAt, usesErr := h.views.uses.All()
	if err := errors.Join(err, livesErr, usesErr); err != nil {
		return nil, err
	}
	uses := h.views.usesBySkill.get("", usesAt, func() map[string]map[string][]domain.Use { return usesBySkill(byRoot) })
	now := time.Now()
	return func(name string, s skill) client.Skill {
		v, life := s.current(), lives[name]
		sum := h.views.summaries.get(name, v.commit, v.summary)
		described := client.Skill{
			Name: name, Description: sum.description, Project: v.Project, State: stateOf(v.branch),
			Main: s[domain.Main].commit, Staging: s[domain.Staging].commit, Review: s[domain.Review].commit,
			Weight: buffers[name].Weight(), Frozen: life.Frozen, Edited: sum.edited, FromHub: s.fromHub(), Reason: life.Retirement.String(),
			Agents: slices.Clone(sum.agents), Restorable: s.restorable(life),
		}
		if countUses(&described, uses[name], now); life.Trial != nil {
			described.Trial = new(describeTrial(*life.Trial))
		}
		return described
	}, nil
}

func (h *Hub) skill(name string) (skill, error) {
	if _, err := h.library.Heads(name); errors.Is(err, library.ErrNotFound) {
		return nil, noSuchSkill(name)
	}
	return readSkill(h.library, name)
}

// Skill returns one side of a skill: "main", "staging" or "review". With no
// side it returns the live version, or else the only one there is.
func (h *Hub) Skill(_ context.Context, name, side string) (client.SkillVersion, error) {
	s, err := h.skill(name)
	if err != nil {
		return client.SkillVersion{}, err
	}
	v, ok := s[cmp.Or(domain.Branch(side), s.current().branch)]
	if !ok {
		return client.SkillVersion{}, notFound("skill %s has no %q side\nhint: it has %s", name, side, slices.Sorted(maps.Keys(s)))
	}
	result := client.SkillVersion{
		Side: string(v.branch), Commit: v.commit, Text: string(v.Files[domain.SkillFile]),
		Lessons: []client.Lesson{}, Installed: []string{},
	}
	evidence := h.views.evidence.get(name, evidenceStamp{v.commit, h.store.Now()}, func() [][]client.Evidence { return h.describeEvidence(v.Lessons) })
	for i, l := range v.Lessons {
		lesson := describeLesson(l, stateOf(v.branch), name, v.Project)
		lesson.Evidence = slices.Clone(evidence[i])
		result.Lessons = append(result.Lessons, lesson)
	}
	(&shelf{skills: map[string]skill{name: s}}).addWordings(result.Lessons)
	if v.branch == domain.Review {
		result.Risks = slices.Clone(h.lessonRisks(name, s))
	}
	life, _, err := h.store.Lives.Get(name)
	if err != nil {
		return result, err
	}
	if result.Risks = append(result.Risks, runRisks(v, life)...); v.branch == domain.Review {
		result.Risks = append(result.Risks, life.Holds.Strings()...)
	}
	for _, placement := range h.installer.Placements() {
		if placement.Skill == name {
			result.Installed = append(result.Installed, placement.Path)
		}
	}
	describe, err := h.skillDescriber()
	if err == nil {
		result.Skill = describe(name, s)
	}
	return result, errors.Join(err, h.addFollowed(result.Lessons))
}

// describeEvidence returns that of each lesson. It reads all the trajectories that they cite.
// Where one cannot be read, the text says so, and the skill can still be shown.
func (h *Hub) describeEvidence(lessons []domain.Lesson) [][]client.Evidence {
	events, described := newEvidenceIndex(h.store, nil), make([][]client.Evidence, len(lessons))
	for i, l := range lessons {
		for _, e := range l.Evidence {
			event, found := events.event(e)
			if err := events.err(); !found && err != nil {
				event.Text = "(could not " + err.Error() + ")"
			}
			described[i] = append(described[i], client.Evidence{
				Role: client.EvidenceRole(e.Role), Agent: e.Agent, Trajectory: e.Trajectory, Event: e.Event,
				Time: event.Time, Text: cmp.Or(event.Command, event.Text, event.Path),
			})
		}
	}
	return described
}

// SkillLog returns a skill's history, newest first.
func (h *Hub) SkillLog(_ context.Context, name string) ([]client.Commit, error) {
	s, err := h.skill(name)
	if err != nil {
		return nil, err
	}
	entries, err := h.library.Log(name, s.current().branch)
	commits := make([]client.Commit, len(entries))
	for i, e := range entries {
		commits[i] = client.Commit{Commit: e.Commit, Time: e.Time, Message: e.Message}
	}
	return commits, err
}
