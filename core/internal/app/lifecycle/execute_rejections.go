package lifecycle

import (
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Reject keeps a lesson out of a project's skills. The rest of the pass takes it out of those that have it.
// ByEdit says that the person deleted its line, so that a rollback of the edit undoes the rejection.
func (p *Pass) Reject(project string, l domain.Lesson, byEdit bool) error {
	return p.SaveRejection(store.Rejection{Lesson: l, Project: project, ByEdit: byEdit})
}

// SaveRejection is [Pass.Reject] for a caller that fills in the record itself. It adds the time and the spared lessons.
func (p *Pass) SaveRejection(r store.Rejection) error {
	project, l := r.Project, r.Lesson
	if err := p.markForMining(project); err != nil {
		return err
	}
	if _, already, err := p.Store.Rejected.Get(skillset.LessonID(project, l)); err != nil || already {
		return err
	}
	r.Time = time.Now().UTC()
	for _, other := range p.Shelf.Lessons() {
		if other.Project == project && other.ID != l.ID && other.Modelled() && other.Text != l.Text && skillset.RepeatsRejected(other.Lesson, l) {
			r.Spared = append(r.Spared, other.ID)
		}
	}
	if err := p.Store.Rejected.Put(skillset.LessonID(project, l), r); err != nil {
		return err
	}
	p.LessonChanges = append(p.LessonChanges, client.LessonChange{ID: skillset.LessonID(project, l), Change: client.LessonRejected, Text: l.Line()})
	return nil
}

// Unreject undoes the rejection that has an ID. The rest of the pass brings the lesson back if its evidence still holds.
func (p *Pass) Unreject(id string) error {
	r, found, err := p.Store.Rejected.Get(id)
	if err != nil || !found {
		return err
	}
	if err := p.markForMining(r.Project); err != nil {
		return err
	}
	if err := p.Store.Rejected.Delete(id); err != nil {
		return err
	}
	p.LessonChanges = append(p.LessonChanges, client.LessonChange{ID: id, Change: client.LessonRestored, Text: r.Lesson.Line()})
	return nil
}

// markForMining marks the project that has or had an ID. The empty ID is that of the person's own lessons, and marks every project.
func (p *Pass) markForMining(id string) error {
	projects, err := p.Store.Projects.All()
	if err != nil {
		return err
	}
	for _, project := range projects {
		if id != "" && !project.WasKnownAs(id) {
			continue
		}
		if err := p.Store.Unmined.Put(project.ID, struct{}{}); err != nil {
			return err
		}
	}
	return nil
}
