package core

import (
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// reject keeps a lesson out of a project's skills. The rest of the pass takes it out of those that have it.
// ByEdit says that the person deleted its line, so that a rollback of the edit undoes the rejection.
func (p *pass) reject(project string, l domain.Lesson, byEdit bool) error {
	if err := p.markForMining(project); err != nil {
		return err
	}
	r := store.Rejection{Lesson: l, Project: project, Time: time.Now().UTC(), ByEdit: byEdit}
	for _, other := range p.shelf.lessons() {
		if other.project == project && other.ID != l.ID && other.Modelled() && other.Text != l.Text && repeatsRejected(other.Lesson, l) {
			r.Spared = append(r.Spared, other.ID)
		}
	}
	if err := p.store.Rejected.Put(lessonID(project, l), r); err != nil {
		return err
	}
	p.lessonChanges = append(p.lessonChanges, client.LessonChange{ID: lessonID(project, l), Change: client.LessonRejected, Text: l.Line()})
	return nil
}

// unreject undoes the rejection that has an ID. The rest of the pass brings the lesson back if its evidence still holds.
func (p *pass) unreject(id string) error {
	r, found, err := p.store.Rejected.Get(id)
	if err != nil || !found {
		return err
	}
	if err := p.markForMining(r.Project); err != nil {
		return err
	}
	if err := p.store.Rejected.Delete(id); err != nil {
		return err
	}
	p.lessonChanges = append(p.lessonChanges, client.LessonChange{ID: id, Change: client.LessonRestored, Text: r.Lesson.Line()})
	return nil
}

// markForMining marks the project that has or had an ID. The empty ID is that of the person's own lessons, and marks every project.
func (p *pass) markForMining(id string) error {
	projects, err := p.store.Projects.All()
	if err != nil {
		return err
	}
	for _, project := range projects {
		if id != "" && !project.WasKnownAs(id) {
			continue
		}
		if err := p.store.Unmined.Put(project.ID, struct{}{}); err != nil {
			return err
		}
	}
	return nil
}
