package query

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/propose"
	"github.com/knack/knack/sdk/client"
)

// SkillUsage returns how a skill has been used as of the last pass, and its candidates.
func (svc *Service) SkillUsage(_ context.Context, name string) (usage client.SkillUsage, _ error) {
	if _, err := svc.skillset.Skill(name); err != nil {
		return usage, err
	}
	surveys, err := svc.proposals.Surveys()
	buffers, _, buffersErr := svc.views.buffers.All()
	if err := errors.Join(err, buffersErr); err != nil {
		return usage, err
	}
	for _, s := range surveys {
		usage.Offered += s.Offered[name]
		usage.Loaded += s.Loaded[name]
		for _, a := range s.Activations {
			if a.Skill == name && a.Verdict == propose.Followed {
				usage.Followed++
			}
		}
	}
	usage.Candidates, err = svc.candidates(buffers[name])
	return usage, err
}

// candidates describes the tasks (atoms) that wait for a skill's next rewrite, if their sessions are still stored.
func (svc *Service) candidates(buffer domain.Buffer) ([]client.Candidate, error) {
	list := []client.Candidate{}
	if len(buffer) == 0 {
		return list, nil
	}
	// An atom's ID is SESSION#EVENT. Either part may contain a "#", so each one is tried as the separator.
	owners := map[string]bool{}
	for id := range buffer {
		for i, r := range id + "#" {
			if r == '#' {
				owners[id[:i]] = true
			}
		}
	}
	trajectories, err := svc.store.Catalogue()
	if err != nil {
		return nil, err
	}
	for _, t := range trajectories {
		if !owners[t.ID] {
			continue
		}
		atoms, _, err := svc.store.Atoms(t.Ref)
		if err != nil {
			return nil, err
		}
		// Evidence that belongs to no atom is filed under its session's ID.
		for _, a := range append(atoms, domain.Atom{ID: t.ID}) {
			if weight, filed := buffer[a.ID]; filed {
				list = append(list, client.Candidate{
					Agent: t.Agent, Trajectory: t.ID, Weight: weight, Atom: client.Atom{ID: a.ID, From: a.From, To: a.To, Intent: a.Intent},
				})
			}
		}
	}
	slices.SortStableFunc(list, func(a, b client.Candidate) int { return cmp.Compare(b.Weight, a.Weight) })
	return list, nil
}
