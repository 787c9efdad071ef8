package core

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// ApproveLesson makes one waiting line live, and leaves the others waiting. Of a live line it only notes that the person kept it.
// The start of its ID will do. If seen is not empty, it must be the line's [client.ReviewLine.Digest].
func (h *Hub) ApproveLesson(ctx context.Context, id, seen string) (client.LessonOutcome, error) {
	return h.decideOnLine(ctx, id, seen, func(p *pass, l line) error {
		switch {
		case l.branch == domain.Main:
			return nil
		case !l.waits():
			return l.notLive()
		}
		return p.releaseLine(l, "")
	})
}

// DiscardRewording turns down the new wording that waits for a live line. The live line stays. Seen is as for [Hub.ApproveLesson].
func (h *Hub) DiscardRewording(ctx context.Context, id, seen string) (client.LessonOutcome, error) {
	return h.decideOnLine(ctx, id, seen, func(p *pass, l line) error {
		if l.replaces.ID == "" {
			return invalid("no rewording of lesson %s waits\nhint: `knack lesson reject %[1]s` takes the line out", l.id())
		}
		s := p.shelf.skills[l.skill]
		pending, refused := s[domain.Review], s[domain.Review]
		refused.Lessons = withLesson(s[domain.Main].Lessons, l.Lesson, pending.Lessons)
		d, err := p.draftOf(l.skill, pending)
		if err != nil {
			return err
		}
		rest := slices.Clone(pending.Lessons)
		rest[slices.IndexFunc(rest, l.Says)] = l.replaces
		return p.apply(l.skill, queueEvent{draft: d.with(rest), refused: refused})
	})
}

// decideOnLine carries out a decision that leaves a line live, and notes that the person has reviewed the line.
func (h *Hub) decideOnLine(ctx context.Context, id, seen string, decision func(*pass, line) error) (result client.LessonOutcome, err error) {
	result.Outcome, err = h.decide(ctx, false, func(p *pass) error {
		l, err := p.findLine(id, seen)
		if err != nil {
			return err
		}
		if err := decision(p, l); err != nil {
			return err
		}
		result.ID, result.Skill, result.Was = l.id(), l.skill, stateOf(l.branch)
		return p.store.Kept().Put(l.id(), time.Now().UTC())
	})
	return result, err
}

// findLine returns the line whose ID starts with prefix. Of a live line with a rewording, it returns the rewording.
// If seen is not empty, it must be the line's digest.
func (p *pass) findLine(prefix, seen string) (line, error) {
	lines := map[string]line{}
	for _, held := range p.shelf.lessons() {
		l := p.shelf.line(held)
		lines[l.id()] = l
	}
	for _, name := range p.shelf.names() {
		for _, l := range p.shelf.skills[name].waitingLines(name) {
			lines[l.id()] = l
		}
	}
	refused, err := p.store.Rejected.Keys()
	if err != nil {
		return line{}, err
	}
	id, err := completeID("lessons", prefix, slices.AppendSeq(refused, maps.Keys(lines)))
	l, found := lines[id]
	switch {
	case err != nil:
		return l, err
	case id == "":
		return l, notFound("there is no lesson %q\nhint: `knack lesson list` shows the lessons and their ids", prefix)
	case !found:
		return l, invalid("you rejected lesson %s\nhint: `knack lesson restore %[1]s` brings it back", id)
	case seen != "" && seen != l.digest():
		return l, moved("lesson %s has changed since you read it, so nothing was changed\nhint: `knack review` shows it as it is now", id)
	case l.waits() && p.shelf.skills[l.skill].importWaits():
		return l, invalid("lesson %s is part of an imported version of %s, which arrives whole or not at all\nhint: read it with `knack skill diff %[2]s`, then run `knack skill approve %[2]s`", id, l.skill)
	}
	return l, nil
}

// notLive is the error of a decision on a line that is neither live nor waiting.
func (l line) notLive() error {
	if l.branch == domain.Staging {
		return invalid("lesson %s is on trial, and waits for no approval\nhint: `knack skill promote %s` makes that version live", l.id(), l.skill)
	}
	return invalid("lesson %s waits for more evidence, not for approval\nhint: %s is published once more sessions support it", l.id(), l.skill)
}

// releaseLine adds a waiting line to the live version, and to one on trial. If text is not empty, it is the person's wording of the line.
func (p *pass) releaseLine(l line, text string) error {
	s := p.shelf.skills[l.skill]
	pending, next := s[domain.Review], map[domain.Branch]domain.Revision{}
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		v, exists := s[branch]
		lessons := withLesson(v.Lessons, l.Lesson, pending.Lessons)
		if old, ok := counterpartOf(l.Lesson, v.Lessons, pending.Lessons); ok {
			// The person has chosen this wording over their earlier edit of the line.
			was, is := lineOf(v.Revision, old)
			v.Files = withLine(v.Files, is, was)
		}
		if !exists && branch == domain.Staging {
			continue
		} else if !exists {
			v = pending
		}
		d, err := p.draftOf(l.skill, v)
		if err != nil {
			return err
		}
		if next[branch], _, err = compose(d.with(lessons), v, false); err != nil {
			return err
		}
		if text != "" {
			next[branch] = reworded(next[branch], l.Lesson, text)
		}
	}
	e, note := lineEvent{revisions: next}, "edited by hand"
	if text == "" {
		e.approves, note = []domain.Lesson{l.Lesson}, "approved"
	}
	e.message = describeChange(note, s[domain.Main].Lessons, next[domain.Main].Lessons)
	return p.applyLine(l.skill, e)
}

// applyLine gives a decision on one line the draft of the version in review, and applies it.
func (p *pass) applyLine(name string, e lineEvent) (err error) {
	if e.pending, err = p.draftOf(name, p.shelf.skills[name][domain.Review]); err != nil {
		return err
	}
	if err := p.apply(name, e); err != nil {
		return err
	}
	return p.store.Sync()
}

// checkText refuses a revision of the person's making that does not pass verify.
func checkText(name string, rev domain.Revision) error {
	if findings := verify.Skill(name, rev); findings.Refused() {
		return invalid("agents must not be given this text, so nothing was changed: %s\nhint: mend that, and save the edit again", findings)
	}
	return nil
}
