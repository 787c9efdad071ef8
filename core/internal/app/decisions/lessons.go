package decisions

import (
	"context"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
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
		} else if whole != "" || err != nil {
			return err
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
	if err := p.deleteEditedLine(l); err != nil {
		return err
	}
	return p.lifecycle.Reject(l.Project, l.Lesson, false)
}

// RestoreLesson undoes a rejection. The lesson returns if its evidence still holds.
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
		if err := p.readmit(r); err != nil {
			return err
		}
		return p.lifecycle.Unreject(whole)
	})
}

// readmit puts a restored lesson's line back into each skill from the team's hub that had it.
func (p *Pass) readmit(r store.Rejection) error {
	for _, name := range p.Shelf.Names() {
		live := p.Shelf.Skills[name][domain.Main]
		if !live.UpstreamHas(r) || skillset.IndexOfID(live.Lessons, r.Lesson.ID) >= 0 {
			continue
		}
		rev := live.Revision
		rev.Files, _ = skillset.MergeFiles(skillset.WithoutLine(live.Upstream.Files, r.Lesson), live.Files, live.Upstream.Files, false)
		rev.Lessons = append(slices.Clone(live.Lessons), r.Lesson)
		if err := p.lifecycle.Apply(name, lifecycle.Amend{Branch: domain.Main, Revision: rev, Message: skillset.DescribeChange("restored", live.Lessons, rev.Lessons)}); err != nil {
			return err
		}
	}
	return nil
}
