package decisions

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/client"
)

// ApproveLesson makes one waiting line live, and leaves the others waiting. Of a live line it only notes that the person kept it.
// The start of its ID will do. If seen is not empty, it must be the line's [client.Lesson.Digest].
func (svc *Service) ApproveLesson(ctx context.Context, id, seen string) (client.LessonOutcome, error) {
	return svc.decideOnLine(ctx, id, seen, func(p *Pass, l skillset.Line) error {
		switch {
		case l.Branch == domain.Main:
			return nil
		case !l.Waits():
			return notLive(l)
		}
		return p.releaseLine(l, "")
	})
}

// DiscardRewording turns down the new wording that waits for a live line. The live line stays. Seen is as for [Service.ApproveLesson].
func (svc *Service) DiscardRewording(ctx context.Context, id, seen string) (client.LessonOutcome, error) {
	return svc.decideOnLine(ctx, id, seen, func(p *Pass, l skillset.Line) error {
		if l.Replaces.ID == "" {
			return fault.Invalid("no rewording of lesson %s waits\nhint: `knack lesson reject %[1]s` takes the line out", l.PublicID())
		}
		s := p.Shelf.Skills[l.Skill]
		pending, refused := s[domain.Review], s[domain.Review]
		refused.Lessons = skillset.WithLesson(s[domain.Main].Lessons, l.Lesson, pending.Lessons)
		d, err := p.lifecycle.DraftOf(l.Skill, pending)
		if err != nil {
			return err
		}
		rest := slices.Clone(pending.Lessons)
		rest[slices.IndexFunc(rest, l.Says)] = l.Replaces
		return p.lifecycle.Apply(l.Skill, lifecycle.Queue{Draft: d.With(rest), Refused: refused})
	})
}

// decideOnLine carries out a decision that leaves a line live, and notes that the person has reviewed the line.
func (svc *Service) decideOnLine(ctx context.Context, id, seen string, decision func(*Pass, skillset.Line) error) (result client.LessonOutcome, err error) {
	result.Outcome, err = svc.passes.Decide(ctx, false, func(p *Pass) error {
		l, err := p.findLine(id, seen)
		if err != nil {
			return err
		}
		if err := decision(p, l); err != nil {
			return err
		}
		result.ID, result.Skill, result.Was = l.PublicID(), l.Skill, skillset.StateOf(l.Branch)
		return p.Store.Kept().Put(l.PublicID(), time.Now().UTC())
	})
	return result, err
}

// findLine returns the line whose ID starts with prefix. Of a live line with a rewording, it returns the rewording.
// If seen is not empty, it must be the line's digest.
func (p *Pass) findLine(prefix, seen string) (skillset.Line, error) {
	lines := map[string]skillset.Line{}
	for _, held := range p.Shelf.Lessons() {
		l := p.Shelf.Line(held)
		lines[l.PublicID()] = l
	}
	for _, name := range p.Shelf.Names() {
		for _, l := range p.Shelf.Skills[name].WaitingLines(name) {
			lines[l.PublicID()] = l
		}
	}
	refused, err := p.Store.Rejected.Keys()
	if err != nil {
		return skillset.Line{}, err
	}
	id, err := lists.CompleteID("lessons", prefix, slices.AppendSeq(refused, maps.Keys(lines)))
	l, found := lines[id]
	switch {
	case err != nil:
		return l, err
	case id == "":
		return l, fault.NotFound("there is no lesson %q\nhint: `knack lesson list` shows the lessons and their ids", prefix)
	case !found:
		return l, fault.Invalid("you rejected lesson %s\nhint: `knack lesson restore %[1]s` brings it back", id)
	case seen != "" && seen != l.Digest():
		return l, fault.Moved("lesson %s has changed since you read it, so nothing was changed\nhint: `knack review` shows it as it is now", id)
	case l.Waits() && p.Shelf.Skills[l.Skill].ImportWaits():
		return l, fault.Invalid("lesson %s is part of an imported version of %s, which arrives whole or not at all\nhint: read it with `knack skill diff %[2]s`, then run `knack skill approve %[2]s`", id, l.Skill)
	}
	return l, nil
}

// notLive is the error of a decision on a line that is neither live nor waiting.
func notLive(l skillset.Line) error {
	if l.Branch == domain.Staging {
		return fault.Invalid("lesson %s is on trial, and waits for no approval\nhint: `knack skill promote %s` makes that version live", l.PublicID(), l.Skill)
	}
	return fault.Invalid("lesson %s waits for more evidence, not for approval\nhint: %s is published once more sessions support it", l.PublicID(), l.Skill)
}

// releaseLine adds a waiting line to the live version, and to one on trial. If text is not empty, it is the person's wording of the line.
func (p *Pass) releaseLine(l skillset.Line, text string) error {
	s := p.Shelf.Skills[l.Skill]
	next, err := p.revisionsWith(l.HeldLesson, s[domain.Review].Lessons, text)
	if err != nil {
		return err
	}
	e, note := lifecycle.Line{Revisions: next}, "edited by hand"
	if text == "" {
		e.Approves, note = []domain.Lesson{l.Lesson}, "approved"
	}
	e.Message = skillset.DescribeChange(note, s[domain.Main].Lessons, next[domain.Main].Lessons)
	return p.applyLine(l.Skill, e)
}

// revisionsWith returns what the live version, and one on trial, become with a lesson added. Siblings are
// the lessons of the version that it comes from. If text is not empty, it is the person's wording of the line.
func (p *Pass) revisionsWith(l skillset.HeldLesson, siblings []domain.Lesson, text string) (map[domain.Branch]domain.Revision, error) {
	s, next := p.Shelf.Skills[l.Skill], map[domain.Branch]domain.Revision{}
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		v, exists := s[branch]
		lessons := skillset.WithLesson(v.Lessons, l.Lesson, siblings)
		if old, ok := skillset.CounterpartOf(l.Lesson, v.Lessons, siblings); ok {
			// The person has chosen this wording over their earlier edit of the line.
			was, is := skillset.LineOf(v.Revision, old)
			v.Files = skillset.WithLine(v.Files, is, was)
		}
		if !exists && branch == domain.Staging {
			continue
		} else if !exists {
			v = s[domain.Review]
		}
		d, err := p.lifecycle.DraftOf(l.Skill, v)
		if err != nil {
			return nil, err
		}
		if next[branch], _, err = skillset.Compose(d.With(lessons), v, false); err != nil {
			return nil, err
		}
		if text != "" {
			next[branch] = skillset.Reworded(next[branch], l.Lesson, text)
		}
	}
	return next, nil
}

// applyLine gives a decision on one line the draft of the version in review, and applies it.
func (p *Pass) applyLine(name string, e lifecycle.Line) (err error) {
	if e.Pending, err = p.lifecycle.DraftOf(name, p.Shelf.Skills[name][domain.Review]); err != nil {
		return err
	}
	if err := p.lifecycle.Apply(name, e); err != nil {
		return err
	}
	return p.Store.Sync()
}
