package decisions

import (
	"context"
	"maps"
	"strings"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/sdk/client"
)

// EditLesson gives a live or waiting line the person's wording, as a hand edit. The line is then live.
func (svc *Service) EditLesson(ctx context.Context, id string, req client.LessonEdit) (client.LessonOutcome, error) {
	text := bullet.Text(req.Text)
	switch {
	case text == "":
		return client.LessonOutcome{}, fault.Invalid("the line is empty, so nothing was changed\nhint: to take a line out, reject it")
	case strings.ContainsAny(text, "\r\n"):
		return client.LessonOutcome{}, fault.Invalid("a lesson is one line, and this text has several, so nothing was changed\nhint: join them, or edit the installed SKILL.md")
	}
	return svc.decideOnLine(ctx, id, req.Seen, func(p *Pass, l skillset.Line) error {
		switch {
		case l.Waits() && l.File.Path != "":
			return fault.Invalid("this line comes with the file %s, which an edit would release too\nhint: approve the line first, and then edit it", l.File.Path)
		case l.Waits():
			return p.releaseLine(l, text)
		case l.Branch != domain.Main:
			return notLive(l)
		}
		return p.editLiveLine(l, text)
	})
}

func (p *Pass) editLiveLine(l skillset.Line, text string) error {
	s := p.Shelf.Skills[l.Skill]
	if _, is := skillset.LineOf(s[domain.Main].Revision, l.Lesson); is == "" {
		return fault.Invalid("this lesson has no line of its own in the SKILL.md of %s\nhint: edit the installed skill", l.Skill)
	}
	next := map[domain.Branch]domain.Revision{}
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		if own, ok := skillset.CounterpartOf(l.Lesson, s[branch].Lessons, s[domain.Main].Lessons); ok {
			next[branch] = skillset.Reworded(s[branch].Revision, own, text)
		}
	}
	return p.applyLine(l.Skill, lifecycle.Line{Revisions: next, Message: "Edited by hand"})
}

// deleteEditedLine takes the person's wording of a lesson out of the versions that agents get.
// A rejection needs that first, since no rewrite removes a line that the person edited.
func (p *Pass) deleteEditedLine(l skillset.HeldLesson) error {
	before := maps.Clone(p.Shelf.Skills[l.Skill])
	for _, branch := range []domain.Branch{domain.Staging, domain.Main} {
		v := before[branch]
		own, ok := skillset.CounterpartOf(l.Lesson, v.Lessons, before[l.Branch].Lessons)
		if !ok || v.EditedText(own) == "" {
			continue
		}
		was, is := skillset.LineOf(v.Revision, own)
		rev := v.Revision
		if rev.Files = skillset.WithLine(v.Files, is, ""); skillset.CheckText(l.Skill, rev, v.Revision) != nil {
			// It was all that the skill said. The rejection retires a skill that nobody has edited.
			rev.Files = skillset.WithLine(v.Files, is, was)
		}
		if err := p.lifecycle.Apply(l.Skill, lifecycle.Amend{Branch: branch, Revision: rev, Message: "Take out the edited line of a rejected lesson"}); err != nil {
			return err
		}
	}
	return nil
}
