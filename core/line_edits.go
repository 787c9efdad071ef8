package core

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// lineOf returns a lesson's line as the version's writer gave it, and as agents get it. The second is "" if the person deleted it.
func lineOf(rev domain.Revision, l domain.Lesson) (was, is string) {
	file := string(rev.Files[domain.SkillFile])
	written := string(writtenFiles(rev.Provenance)[domain.SkillFile])
	if written == "" && rev.Imported != nil {
		written = rev.Imported.Files[domain.SkillFile]
	}
	return bullet.Follow(cmp.Or(written, file), file, l)
}

// editedText returns the person's wording of a lesson, or "" if they have not reworded it.
func (v version) editedText(l domain.Lesson) string {
	if !v.edited() && !v.isImported() {
		return ""
	}
	if was, is := lineOf(v.Revision, l); bullet.Text(is) != bullet.Text(was) {
		return bullet.Text(is)
	}
	return ""
}

// rewords reports whether the person has changed a lesson's line in this version, if only by adding to it.
func (v version) rewords(l domain.Lesson) bool { return v.editedText(l) != "" }

// withLine returns files whose SKILL.md has another line in the place of one, or lacks it if the other is "".
func withLine(files map[string][]byte, line, other string) map[string][]byte {
	files = maps.Clone(files)
	files[domain.SkillFile] = []byte(bullet.Replace(string(files[domain.SkillFile]), line, other))
	return files
}

// withoutLine returns files that nobody has edited without a lesson's line.
func withoutLine(files map[string][]byte, l domain.Lesson) map[string][]byte {
	return withLine(files, bullet.Find(string(files[domain.SkillFile]), l), "")
}

// reworded returns a revision in which a lesson's line says text, as after a hand edit.
func reworded(rev domain.Revision, l domain.Lesson, text string) domain.Revision {
	_, line := lineOf(rev, l)
	rev.Files = withLine(rev.Files, line, bullet.Reword(line, text))
	return rev
}

// EditLesson gives a live or waiting line the person's wording, as a hand edit. The line is then live.
func (h *Hub) EditLesson(ctx context.Context, id string, req client.LessonEdit) (client.LessonOutcome, error) {
	text := bullet.Text(req.Text)
	switch {
	case text == "":
		return client.LessonOutcome{}, invalid("the line is empty, so nothing was changed\nhint: to take a line out, reject it")
	case strings.ContainsAny(text, "\r\n"):
		return client.LessonOutcome{}, invalid("a lesson is one line, and this text has several, so nothing was changed\nhint: join them, or edit the installed SKILL.md")
	}
	return h.decideOnLine(ctx, id, req.Seen, func(p *pass, l line) error {
		switch {
		case l.waits() && l.File.Path != "":
			return invalid("this line comes with the file %s, which an edit would release too\nhint: approve the line first, and then edit it", l.File.Path)
		case l.waits():
			return p.releaseLine(l, text)
		case l.branch != domain.Main:
			return l.notLive()
		}
		return p.editLiveLine(l, text)
	})
}

func (p *pass) editLiveLine(l line, text string) error {
	s := p.shelf.skills[l.skill]
	if _, is := lineOf(s[domain.Main].Revision, l.Lesson); is == "" {
		return invalid("this lesson has no line of its own in the SKILL.md of %s\nhint: edit the installed skill", l.skill)
	}
	next := map[domain.Branch]domain.Revision{}
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		if own, ok := counterpartOf(l.Lesson, s[branch].Lessons, s[domain.Main].Lessons); ok {
			next[branch] = reworded(s[branch].Revision, own, text)
		}
	}
	return p.applyLine(l.skill, lineEvent{revisions: next, message: "Edited by hand"})
}

// deleteEditedLine takes the person's wording of a lesson out of the versions that agents get.
// A rejection needs that first, since no rewrite removes a line that the person edited.
func (p *pass) deleteEditedLine(l heldLesson) error {
	before := maps.Clone(p.shelf.skills[l.skill])
	for _, branch := range []domain.Branch{domain.Staging, domain.Main} {
		v := before[branch]
		own, ok := counterpartOf(l.Lesson, v.Lessons, before[l.branch].Lessons)
		if !ok || v.editedText(own) == "" {
			continue
		}
		was, is := lineOf(v.Revision, own)
		rev := v.Revision
		if rev.Files = withLine(v.Files, is, ""); checkText(l.skill, rev) != nil {
			// It was all that the skill said. The rejection retires a skill that nobody has edited.
			rev.Files = withLine(v.Files, is, was)
		}
		if err := p.apply(l.skill, amendEvent{branch: branch, revision: rev, message: "Take out the edited line of a rejected lesson"}); err != nil {
			return err
		}
	}
	return nil
}

// keepEdited keeps each lesson that the person reworded in the skill where they did so. Otherwise their line would stay with no lesson
// to list or reject, and its old wording could return in another skill. A miner may still propose new words for it there, and a reply may not.
func (p *pass) keepEdited(base *draft, routed map[string]domain.Topic) error {
	for _, name := range slices.Sorted(maps.Keys(routed)) {
		live := p.shelf.skills[name][domain.Main]
		for _, l := range live.Lessons {
			if live.editedText(l) == "" || base.rejected.cover(base.project, l) {
				continue
			}
			if lost, err := citesLost(p.store, l); err != nil {
				return err
			} else if lost {
				continue
			}
			topic := routed[name]
			if own, stays := counterpartOf(l, topic.Lessons, live.Lessons); stays && !own.Modelled() {
				continue
			}
			if len(topic.Lessons) == 0 {
				d, err := p.draftOf(name, live)
				if err != nil {
					return err
				}
				topic = d.with(nil).Topic
			}
			topic.Lessons = withLesson(topic.Lessons, l, live.Lessons)
			for other, elsewhere := range routed {
				elsewhere.Lessons = withoutLesson(elsewhere.Lessons, l, live.Lessons)
				routed[other] = elsewhere
			}
			routed[name], base.standing = topic, withoutLesson(base.standing, l, live.Lessons)
		}
	}
	return nil
}
