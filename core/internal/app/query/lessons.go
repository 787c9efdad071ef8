package query

import (
	"context"
	"errors"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// addFollowed fills in how often each fix worked or failed in the sessions that were given it.
func (svc *Service) addFollowed(lessons []client.Lesson) error {
	mined, _, err := svc.views.mined.All()
	if err != nil {
		return err
	}
	byID := map[string]domain.Followed{}
	for project, m := range mined {
		for id, f := range m.Followed {
			// A personal lesson has no project, so it adds up the counts of all projects.
			for _, key := range []string{skillset.LessonID(project, domain.Lesson{ID: id}), skillset.LessonID("", domain.Lesson{ID: id})} {
				byID[key] = domain.Followed{Worked: byID[key].Worked + f.Worked, Failed: byID[key].Failed + f.Failed}
			}
		}
	}
	for i, l := range lessons {
		lessons[i].Worked, lessons[i].Failed = byID[l.ID].Worked, byID[l.ID].Failed
	}
	return nil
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
	if err != nil {
		return nil, err
	}
	for _, r := range rejected {
		list = append(list, skillset.DescribeLesson(r.Lesson, client.Rejected, "", r.Project))
	}
	return list, errors.Join(svc.addFollowed(list), svc.report.AddEffects(shelf, list))
}

// addWordings replaces the text of each lesson that the person reworded, and fills in its digest and any rewording that waits for review.
func addWordings(s *skillset.Shelf, lessons []client.Lesson) {
	// An imported skill and a mined one can hold a lesson of the same ID.
	type key struct{ skill, lesson string }
	edited, waiting, digests := map[key]string{}, map[key]string{}, map[string]string{}
	for name, versions := range s.Skills {
		live := versions[domain.Main]
		for _, l := range live.Lessons {
			edited[key{name, skillset.LessonID(live.Project, l)}] = live.EditedText(l)
		}
		for _, l := range versions.WaitingLines(name) {
			waiting[key{name, l.PublicID()}] = l.Wording
		}
	}
	for _, held := range s.Lessons() {
		line := s.Line(held)
		digests[line.PublicID()] = line.Digest()
	}
	for i, l := range lessons {
		lessons[i].Digest = digests[l.ID]
		if l.State == client.Live && edited[key{l.Skill, l.ID}] != "" {
			lessons[i].Text, lessons[i].Why, lessons[i].Edited = edited[key{l.Skill, l.ID}], "", true
		}
		if l.State == client.Live || l.State == client.State(domain.Staging) {
			lessons[i].Rewording = waiting[key{l.Skill, l.ID}]
		}
	}
}
