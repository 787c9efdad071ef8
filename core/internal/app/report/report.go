// Package report says what repeated failures and corrections cost, and what came of each live lesson.
// It reads only what passes have counted, so no request waits for mining.
package report

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/cost"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Service makes the reports of one open home.
type Service struct {
	store    *store.Store
	skillset *skillset.Service
	sessions *sessions.Service

	activity  *store.Mirror[domain.Activity]
	recurring *store.Mirror[[]domain.Recurring]
	mined     *store.Mirror[store.Mined]
	lives     *store.Mirror[domain.Life]
	wentLive  *store.Mirror[map[string]time.Time]
}

// New returns the service of one home.
func New(s *store.Store, skillset *skillset.Service, sessions *sessions.Service) *Service {
	return &Service{
		store: s, skillset: skillset, sessions: sessions,
		activity: store.NewMirror(s, s.Activity()), recurring: store.NewMirror(s, s.Recurring), mined: store.NewMirror(s, s.Mined),
		lives: store.NewMirror(s, s.Lives), wentLive: store.NewMirror(s, s.WentLive()),
	}
}

// Recurring returns all projects' recurring failures and corrections, as of the last pass. Their parts are shared, and must not be changed.
func (svc *Service) Recurring() ([]domain.Recurring, error) {
	byProject, _, err := svc.recurring.All()
	return slices.Concat(slices.Collect(maps.Values(byProject))...), err
}

// Report sums up a period, as of the last pass.
func (svc *Service) Report(ctx context.Context, req client.ReportRequest) (none client.Report, _ error) {
	since, err := client.ParseSince(req.Since, time.Now().UTC())
	if err != nil {
		return none, fault.Invalid("%v", err)
	}
	activity, _, err := svc.activity.All()
	recurring, recurringErr := svc.Recurring()
	shelf, shelfErr := svc.skillset.ViewShelf()
	stored, storedErr := svc.store.Catalogue()
	if err := errors.Join(err, recurringErr, shelfErr, storedErr); err != nil {
		return none, err
	}
	d := draft{shelf: shelf, weeks: map[time.Time]*client.Week{}}
	d.Since, d.Projects = since, lists.OrEmpty(slices.DeleteFunc(slices.Sorted(maps.Keys(activity)), func(id string) bool { return id == "" }))
	if d.Project, err = svc.findProject(ctx, req.Project); err != nil {
		return none, err
	}
	for _, t := range stored {
		if _, counted := activity[t.Project]; !counted && d.covers(t.Project) {
			d.Uncounted++
		}
	}
	for project, a := range activity {
		if d.covers(project) {
			d.addActivity(a)
		}
	}
	d.addRecurring(recurring)
	d.Weeks = d.listWeeks()
	d.Lessons, err = svc.liveLessons(shelf, d.covers)
	return d.Report, err
}

// findProject returns the ID of a project that has sessions, or "" if none is named.
func (svc *Service) findProject(ctx context.Context, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	found, err := svc.sessions.FindProject(ctx, name)
	if err != nil {
		return "", err
	}
	_, known, err := svc.store.Projects.Get(found.ID)
	if err == nil && !known {
		err = fault.NotFound("no session of %s has been read\nhint: `knack project list` shows the projects", name)
	}
	return found.ID, err
}

// draft is a report in the making.
type draft struct {
	client.Report
	shelf *skillset.Shelf
	weeks map[time.Time]*client.Week
}

func (d *draft) covers(project string) bool { return d.Project == "" || d.Project == project }

func (d *draft) week(t time.Time) *client.Week {
	start := cost.WeekOf(t)
	if d.weeks[start] == nil {
		d.weeks[start] = &client.Week{Start: start}
	}
	return d.weeks[start]
}

// listWeeks returns each week from the first with a session to the last, or the latest two years of them.
func (d *draft) listWeeks() []client.Week {
	const most = 104
	weeks, starts := []client.Week{}, slices.SortedFunc(maps.Keys(d.weeks), time.Time.Compare)
	if len(starts) == 0 {
		return weeks
	}
	for start := starts[len(starts)-1]; !start.Before(starts[0]) && len(weeks) < most; start = start.AddDate(0, 0, -7) {
		weeks = append(weeks, *d.week(start))
	}
	slices.Reverse(weeks)
	return weeks
}

func (d *draft) addActivity(a domain.Activity) {
	for _, unix := range a.Sessions {
		end := time.Unix(unix, 0).UTC()
		if unix == 0 {
			d.Sessions, d.Undated = d.Sessions+1, d.Undated+1
			continue
		}
		if end.After(d.Latest) {
			d.Latest = end
		}
		if !end.Before(d.Since) {
			d.Sessions++
			d.week(end).Sessions++
		}
	}
	for _, unix := range a.Failures {
		if unix == 0 || unix >= d.Since.Unix() {
			d.Failures++
		}
	}
}

func (d *draft) addRecurring(all []domain.Recurring) {
	d.Repeated, d.Corrections = []client.Repeat{}, []client.Repeat{}
	var failures []domain.Occurrence
	for _, r := range all {
		within := cost.Within(r, d.Since)
		if !d.covers(r.Project) || len(within) == 0 {
			continue
		}
		for _, t := range cost.Repeats(r, d.Since) {
			if r.Correction {
				d.week(t).Corrections++
			} else {
				d.week(t).Failures++
			}
		}
		if r.Correction {
			d.Corrections = append(d.Corrections, d.describe(r, cost.Sum(within)))
		} else {
			d.Repeated, failures = append(d.Repeated, d.describe(r, cost.Sum(within))), append(failures, within...)
		}
	}
	d.Total = describeCost(cost.Sum(failures))
	slices.SortFunc(d.Repeated, costlierFirst)
	// What a correction costs is mostly the person's time, which no log has.
	slices.SortFunc(d.Corrections, func(a, b client.Repeat) int { return cmp.Or(cmp.Compare(b.Sessions, a.Sessions), costlierFirst(a, b)) })
}

func costlierFirst(a, b client.Repeat) int {
	known := func(n *int64) int64 { return *cmp.Or(n, new(int64(-1))) }
	return cmp.Or(cmp.Compare(known(b.Seconds), known(a.Seconds)), cmp.Compare(known(b.Tokens), known(a.Tokens)),
		cmp.Compare(b.Sessions, a.Sessions), cmp.Compare(a.Project, b.Project), cmp.Compare(a.Cause, b.Cause))
}

func describeCost(t cost.Total) client.Cost {
	c := client.Cost{Failures: t.Occurrences, Uncured: t.Uncured, Untimed: t.Occurrences - t.Timed, Unmetered: t.Occurrences - t.Metered}
	if t.Timed > 0 {
		c.Seconds = new(int64(t.Spent.Round(time.Second).Seconds()))
	}
	if t.Metered > 0 && t.Tokens == 0 && t.Spent > 0 { // the agent worked, so its log has left the usage out
		c.Unmetered = t.Occurrences
	} else if t.Metered > 0 {
		c.Tokens, c.CachedTokens = &t.Tokens, &t.Cached
	}
	return c
}

func (d *draft) describe(r domain.Recurring, total cost.Total) client.Repeat {
	repeat := client.Repeat{
		Project: r.Project, Cause: r.Cause, Sessions: total.Sessions, Cost: describeCost(total),
		Latest: client.Sighting{Agent: r.Latest.Agent, Trajectory: r.Latest.Trajectory, Event: r.Latest.Event, Time: r.Time, Command: r.Command},
	}
	for _, branch := range []domain.Branch{domain.Main, domain.Staging, domain.Review, domain.Baby} {
		if l := d.shelf.Answer(branch, r); l.Skill != "" {
			repeat.Lesson, repeat.LessonState, repeat.Skill = skillset.LessonID(l.Project, l.Lesson), skillset.StateOf(branch), l.Skill
			repeat.LessonText = cmp.Or(d.shelf.Skills[l.Skill][branch].EditedText(l.Lesson), l.Line())
			break
		}
	}
	return repeat
}
