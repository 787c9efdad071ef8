package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/client"
)

// Timeline returns a page of a trajectory's events. A forked session starts with copies of
// its parent's events; asking for one of those returns the parent's timeline.
func (svc *Service) Timeline(ctx context.Context, req client.TimelineRequest) (none client.Timeline, _ error) {
	t, err := svc.sessions.FindTrajectory(req.ID)
	if err != nil {
		return none, err
	}
	asked := domain.Evidence{Agent: t.Agent, Trajectory: t.ID, Event: req.Event}
	run, err := svc.recent.load(ctx, svc.store, t)
	if err != nil {
		return none, err
	}
	found := -1
	if req.Event != "" {
		if t, run, found, err = svc.findEvent(ctx, t, run, req.Event); err != nil {
			return none, err
		}
		req.Offset = found - found%max(1, cmp.Or(req.Limit, client.DefaultPageLimit))
	}
	events, err := lists.Page(run.own(), req.Page)
	if err != nil {
		return none, err
	}
	timeline := client.Timeline{
		Trajectory: DescribeTrajectory(t), Model: t.Model, Branch: t.Branch,
		Total: len(run.own()), Offset: req.Offset, Found: found, Events: sessions.WireEvents(domain.Run{Trajectory: t, Events: events}),
		Failures: slices.Clone(run.failures), Loads: slices.Clone(run.loads),
	}
	if timeline.Atoms, err = svc.describeAtoms(t.Ref); err != nil {
		return none, err
	}
	if t.Origin != "" {
		if _, timeline.ParentStored, err = svc.store.Trajectory(domain.Ref{Agent: t.Agent, ID: t.Origin}); err != nil {
			return none, err
		}
	}
	if timeline.Children, err = svc.childrenOf(t); err != nil {
		return none, err
	}
	shelf, err := svc.skillset.ViewShelf()
	if err != nil {
		return none, err
	}
	timeline.Fed = fedBy(shelf, func(e domain.Evidence) int {
		if e.Agent == t.Agent && e.Trajectory == t.ID {
			return run.position(e.Event) - run.copied
		} else if e.Role = ""; e == asked {
			return found
		}
		return -1
	})
	return timeline, nil
}

// findEvent follows a copied event back to the session in which it happened, and returns that session and the event's index in it.
func (svc *Service) findEvent(ctx context.Context, t domain.Trajectory, run *readRun, id string) (domain.Trajectory, *readRun, int, error) {
	gone := fault.NotFound("event %q of %s is no longer stored\nhint: leave the event out to see those that are", id, t.Key())
	at, visited := run.position(id), map[domain.Ref]bool{}
	for at >= 0 && at < run.copied && !visited[t.Ref] {
		visited[t.Ref] = true
		origin, stored, err := svc.store.Trajectory(domain.Ref{Agent: t.Agent, ID: t.Origin})
		if err != nil || !stored {
			return t, nil, 0, cmp.Or(err, gone)
		}
		if run, err = svc.recent.load(ctx, svc.store, origin); err != nil {
			return t, nil, 0, err
		}
		t, at = origin, run.position(id)
	}
	if at < run.copied {
		return t, nil, 0, gone
	}
	return t, run, at - run.copied, nil
}

func (svc *Service) childrenOf(parent domain.Trajectory) ([]client.Trajectory, error) {
	all, err := svc.store.Catalogue()
	children := []client.Trajectory{}
	for _, t := range all {
		if t.Origin == parent.ID && t.Agent == parent.Agent && t.Member == parent.Member {
			children = append(children, DescribeTrajectory(t))
		}
	}
	return children, err
}

// fedBy returns the lessons, live or proposed, that cite an event of one session. Locate gives the
// index of a cited event in that session, or a negative number if it is not there.
func fedBy(s *skillset.Shelf, locate func(domain.Evidence) int) []client.FedLesson {
	fed := map[client.FedLesson]bool{}
	for name, versions := range s.Skills {
		for _, v := range []skillset.Version{versions.Current(), versions[domain.Staging], versions[domain.Review]} {
			for _, l := range v.Lessons {
				for _, e := range l.Evidence {
					if at := locate(e); at >= 0 {
						fed[client.FedLesson{Index: at, Role: client.EvidenceRole(e.Role), Skill: name, Lesson: skillset.LessonID(v.Project, l), Text: l.Line()}] = true
					}
				}
			}
		}
	}
	return lists.OrEmpty(slices.SortedFunc(maps.Keys(fed), func(a, b client.FedLesson) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Role, b.Role))
	}))
}
