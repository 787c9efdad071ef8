package report

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/cost"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// AddEffects fills in the effect of each live lesson of a list, once a pass has counted them. The shelf must hold their skills.
func (svc *Service) AddEffects(shelf *skillset.Shelf, lessons []client.Lesson) error {
	mined, _, err := svc.mined.All()
	lives, _, livesErr := svc.lives.All()
	wentLive, _, wentLiveErr := svc.wentLive.All()
	recurring, recurringErr := svc.Recurring()
	if err := errors.Join(err, livesErr, wentLiveErr, recurringErr); err != nil {
		return err
	}
	if _, counted := wentLive[""]; !counted {
		return nil
	}
	recurring = slices.DeleteFunc(recurring, func(r domain.Recurring) bool { return !r.Correction })
	for i, listed := range lessons {
		skill := shelf.Skills[listed.Skill]
		live := skill[domain.Main]
		at := slices.IndexFunc(live.Lessons, func(l domain.Lesson) bool { return skillset.LessonID(live.Project, l) == listed.ID })
		if listed.State != client.Live || at < 0 {
			continue
		}
		var counted domain.Effect
		for _, m := range mined { // a personal lesson is counted in every project
			counted = counted.Plus(m.Effects[listed.ID])
		}
		l, since := live.Lessons[at], domain.Earliest(wentLive[""][listed.ID], counted.FirstShown)
		effect := describeEffect(l, counted, since)
		// A member sees only their own part of the team's sessions.
		effect.NeverNeeded = cost.NeverNeeded(l, counted) && live.EditedText(l) == "" && !lives[listed.Skill].Frozen && !skill.FromHub()
		effect.SaidAgain = saidAgain(l, live.Project, recurring, since)
		lessons[i].Effect = effect
	}
	return nil
}

var verdicts = map[cost.Change]client.EffectVerdict{
	cost.TooFew: client.TooFewToTell, cost.Unclear: client.NoClearChange, cost.Fewer: client.FailsLess, cost.More: client.FailsMore,
}

func describeEffect(l domain.Lesson, e domain.Effect, since time.Time) *client.LessonEffect {
	effect := &client.LessonEffect{Since: since, Shown: e.Shown}
	if e.HasCommand && (l.Cause != "" || len(l.Commands) > 0) {
		effect.Followed = &e.Followed
	}
	if e.HasCommand && l.Cause != "" {
		effect.Before, effect.After = new(client.Rate(e.Before)), new(client.Rate(e.After))
		effect.Verdict = verdicts[cost.Compare(e.Before, e.After)]
		if e.Shown == 0 && effect.Verdict != client.TooFewToTell {
			effect.Verdict = client.NotShown
		}
	}
	return effect
}

// saidAgain counts the sessions in which the person typed a rule of a project, or of all, again after a time.
func saidAgain(l domain.Lesson, project string, corrections []domain.Recurring, since time.Time) int {
	type session struct {
		project string
		number  int
	}
	sessions := map[session]bool{}
	for _, r := range corrections {
		if since.IsZero() || (project != "" && project != r.Project) || !skillset.Answers(l, r) {
			continue
		}
		for _, o := range r.Occurrences {
			if o.Time.After(since) {
				sessions[session{r.Project, o.Session}] = true
			}
		}
	}
	return len(sessions)
}

// liveLessons lists the person's own live lessons and those of some projects, starting with those of which most is known.
func (svc *Service) liveLessons(shelf *skillset.Shelf, covers func(project string) bool) ([]client.Lesson, error) {
	lessons := []client.Lesson{}
	for _, l := range shelf.Lessons() {
		if l.Branch == domain.Main && (l.Project == "" || covers(l.Project)) {
			described := skillset.DescribeLesson(l.Lesson, client.Live, l.Skill, l.Project)
			if edited := shelf.Skills[l.Skill][domain.Main].EditedText(l.Lesson); edited != "" {
				described.Text, described.Why, described.Edited = edited, "", true
			}
			lessons = append(lessons, described)
		}
	}
	if err := svc.AddEffects(shelf, lessons); err != nil {
		return nil, err
	}
	lessons = slices.DeleteFunc(lessons, func(l client.Lesson) bool { return l.Effect == nil })
	order := []client.EffectVerdict{client.NoClearChange, client.FailsLess, client.FailsMore}
	slices.SortStableFunc(lessons, func(a, b client.Lesson) int {
		x, y := a.Effect, b.Effect
		return cmp.Or(cmp.Compare(slices.Index(order, y.Verdict), slices.Index(order, x.Verdict)), cmp.Compare(y.SaidAgain, x.SaidAgain),
			cmp.Compare(cmp.Or(y.After, &client.Rate{}).Ran, cmp.Or(x.After, &client.Rate{}).Ran), cmp.Compare(y.Shown, x.Shown))
	})
	return lessons, nil
}
