package query

import (
	"context"
	"errors"

	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// addFollowed fills in what came of each fix where agents were given it.
func (svc *Service) addFollowed(lessons []client.Lesson) error {
	mined, _, err := svc.views.mined.All()
	byID := map[string]domain.Followed{}
	for project, m := range mined {
		for id, f := range m.Followed {
			// A personal lesson has no project, and gathers the counts of all.
			for _, key := range []string{skillset.LessonID(project, domain.Lesson{ID: id}), skillset.LessonID("", domain.Lesson{ID: id})} {
				byID[key] = domain.Followed{Worked: byID[key].Worked + f.Worked, Failed: byID[key].Failed + f.Failed}
			}
		}
	}
	for i, l := range lessons {
		lessons[i].Worked, lessons[i].Failed = byID[l.ID].Worked, byID[l.ID].Failed
	}
	return err
}

// Lessons lists the lessons of all skills, and then the rejected ones.
func (svc *Service) Lessons(context.Context) ([]client.Lesson, error) {
	shelf, err := svc.skillset.ViewShelf()
	if err != nil {
		return nil, err
	}
	list := []client.Lesson{}
	for _, l := range shelf.Lessons() {
		list = append(list, skillset.DescribeLesson(l.Lesson, skillset.StateOf(l.Branch), l.Skill, l.Project))
	}
	addWordings(shelf, list)
	rejected, err := skillset.ReadRejections(svc.store)
	for _, r := range rejected {
		list = append(list, skillset.DescribeLesson(r.Lesson, client.Rejected, "", r.Project))
	}
	return list, errors.Join(err, svc.addFollowed(list))
}
