package decisions

import (
	"context"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// RejectLesson takes a lesson out of its skill, and keeps it out. The start of its ID will do.
// Seen is as for [Service.ApproveLesson].
func (svc *Service) RejectLesson(ctx context.Context, id, seen string) (client.Outcome, error) {
	return svc.passes.Decide(ctx, false, func(p *Pass) error {
		already, err := p.Store.Rejected.All()
		if err != nil {
			return err
		}
		held := map[string]skillset.HeldLesson{}
		for _, l := range p.Shelf.Lessons() {
			held[skillset.LessonID(l.Project, l.Lesson)] = l
		}
		whole, err := lists.CompleteID("lessons", id, slices.AppendSeq(slices.Collect(maps.Keys(held)), maps.Keys(already)))
		if l, ok := held[whole]; ok {
			return p.rejectHeld(l, seen)
		} else if err != nil {
			return err
		} else if whole != "" {
			return p.deleteLeftLine(already[whole])
		}
		return fault.NotFound("there is no lesson %q\nhint: `knack lesson list` shows the lessons and their ids", id)
	})
}

func (p *Pass) rejectHeld(l skillset.HeldLesson, seen string) error {
	if seen != "" && seen != p.Shelf.Line(l).Digest() {
		// What the person saw may be a rewording that waits.
		if _, err := p.findLine(skillset.LessonID(l.Project, l.Lesson), seen); err != nil {
			return err
		}
	}
	r := store.Rejection{Lesson: l.Lesson, Project: l.Project}
	if l.Branch == domain.Main {
		r.LiveIn = p.Shelf.Skills[l.Skill][domain.Main].Commit
	}
	// A lesson that moves to another skill is in both until the trial of its old skill ends.
	for _, held := range p.Shelf.Lessons() {
		if held.ID != l.ID || held.Project != l.Project {
			continue
		}
		if err := p.deleteEditedLine(held); err != nil {
			return err
		}
	}
	return p.lifecycle.SaveRejection(r)
}

// RestoreLesson undoes a rejection. The lesson returns if its evidence still holds.
// One that was live is live again at once, in the person's wording if they had edited it.
func (svc *Service) RestoreLesson(ctx context.Context, id string) (client.Outcome, error) {
	return svc.passes.Decide(ctx, false, func(p *Pass) error {
		all, err := p.Store.Rejected.All()
		if err != nil {
			return err
		}
		whole, err := lists.CompleteID("lessons", id, slices.Collect(maps.Keys(all)))
		r, ok := all[whole]
		if err != nil {
			return err
		} else if !ok {
			return fault.NotFound("there is no rejected lesson %q\nhint: `knack lesson list` shows the rejected ones last", id)
		}
		return p.restore(ctx, whole, r)
	})
}
