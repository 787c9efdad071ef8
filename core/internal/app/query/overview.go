package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/sdk/client"
)

// Overview says what has happened lately.
func (svc *Service) Overview(ctx context.Context) (overview client.Overview, _ error) {
	shelf, err := svc.skillset.ViewShelf()
	if err != nil {
		return overview, err
	}
	trajectories, err := svc.store.Catalogue()
	if err != nil {
		return overview, err
	}
	recurring, err := svc.report.Recurring()
	if err != nil {
		return overview, err
	}
	rejected, err := svc.store.Rejected.Keys()
	if err != nil {
		return overview, err
	}
	failures := domain.Costliest(recurring)
	overview.Activity, overview.Recurring = activityOf(trajectories), make([]client.RecurringFailure, len(failures))
	for i, f := range failures {
		overview.Recurring[i] = client.RecurringFailure{
			Project: f.Project, Cause: f.Cause, Sessions: f.Sessions, Seconds: f.Seconds,
			Skill: shelf.Answer(domain.Main, f).Skill, OnTrial: shelf.Answer(domain.Staging, f).Skill, InReview: shelf.Answer(domain.Review, f).Skill,
			Found: slices.ContainsFunc(f.Lessons, func(id string) bool {
				return !slices.Contains(rejected, skillset.LessonID(f.Project, domain.Lesson{ID: id}))
			}),
			Latest: client.Sighting{Agent: f.Latest.Agent, Trajectory: f.Latest.Trajectory, Event: f.Latest.Event, Time: f.Time, Command: f.Command},
		}
	}
	overview.Learnt, err = svc.learnt(ctx, shelf)
	return overview, err
}

// activityOf counts top-level sessions by day and agent, for the year that ends with the latest one. Its argument is oldest first.
func activityOf(trajectories []domain.Trajectory) []client.Activity {
	const day, days = 24 * time.Hour, 365
	activity := []client.Activity{}
	if len(trajectories) == 0 {
		return activity
	}
	before := trajectories[len(trajectories)-1].Started.Truncate(day).Add(-days * day)
	counts := map[client.Activity]int{}
	for _, t := range trajectories {
		if on := t.Started.UTC().Truncate(day); t.Root == t.ID && !t.Started.IsZero() && on.After(before) {
			counts[client.Activity{Day: on, Agent: t.Agent}]++
		}
	}
	for a, n := range counts {
		a.Trajectories = n
		activity = append(activity, a)
	}
	slices.SortFunc(activity, func(a, b client.Activity) int { return cmp.Or(a.Day.Compare(b.Day), strings.Compare(a.Agent, b.Agent)) })
	return activity
}

// learnt returns the latest change of each of the live skills that changed most recently.
func (svc *Service) learnt(ctx context.Context, shelf *skillset.Shelf) ([]client.Learnt, error) {
	const most = 8
	all := make([]*client.Learnt, 0, len(shelf.Skills))
	var unknown []string
	for name, versions := range shelf.Skills {
		if live, ok := versions[domain.Main]; !ok {
			svc.revisions.Delete(name)
		} else if known, ok := svc.revisions.Load(name); ok && known.(*client.Learnt).Commit.Commit == live.Commit {
			all = append(all, known.(*client.Learnt))
		} else {
			unknown = append(unknown, name)
		}
	}
	described := make([]*client.Learnt, len(unknown))
	err := parallel.Each(ctx, unknown, func(i int, name string) error {
		if described[i] = svc.describeRevision(name, shelf.Skills[name][domain.Main]); described[i] != nil {
			svc.revisions.Store(name, described[i])
		}
		return nil
	})
	all = append(all, slices.DeleteFunc(described, func(l *client.Learnt) bool { return l == nil })...)
	slices.SortFunc(all, func(a, b *client.Learnt) int {
		return cmp.Or(b.Time.Compare(a.Time), strings.Compare(a.Skill, b.Skill))
	})
	latest := make([]client.Learnt, min(len(all), most))
	for i := range latest {
		latest[i] = *all[i]
		latest[i].Lessons = slices.Clone(latest[i].Lessons)
	}
	return latest, err
}

// describeRevision says what a live version added. It returns nil if a pass has just
// replaced the version, or if the skill's history is damaged, which `knack check` reports.
func (svc *Service) describeRevision(name string, live skillset.Version) *client.Learnt {
	history, err := svc.library.Log(name, domain.Main)
	if err != nil || len(history) == 0 || history[0].Commit != live.Commit {
		return nil
	}
	var earlier domain.Revision
	if len(history) > 1 {
		if earlier, err = svc.library.Read(name, history[1].Commit); err != nil {
			return nil
		}
	}
	learnt := &client.Learnt{
		Skill: name, Project: live.Project, Lessons: []string{},
		Commit: client.Commit{Commit: live.Commit, Time: history[0].Time, Message: history[0].Message},
	}
	for _, l := range live.Lessons {
		was, is := skillset.LineOf(live.Revision, l)
		if deleted := was != "" && is == ""; !deleted && !slices.ContainsFunc(earlier.Lessons, l.Says) {
			learnt.Lessons = append(learnt.Lessons, cmp.Or(live.EditedText(l), l.Line()))
		}
	}
	return learnt
}
