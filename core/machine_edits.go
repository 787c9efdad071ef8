package core

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/verify"
)

// errEditedTwice refuses an edit to lines that the person has changed in another copy too.
var errEditedTwice = errors.New("the same lines were edited elsewhere")

// editEvent merges a hand edit into main, into a version on trial and into the version in review.
// A lesson whose line the person has deleted is rejected.
type editEvent struct {
	// files are an edit of base, as that was on one side.
	base  domain.Revision
	side  domain.Branch
	files map[string][]byte
	// noConflicts refuses the edit if knack has changed the same lines since. Otherwise knack's lines wait in review.
	noConflicts bool
	message     string
	// pending is the draft of the version in review.
	pending draft
}

func (e editEvent) plan(t *transition) error {
	if err := t.expect(domain.Main, ""); err != nil {
		return err
	}
	live := t.versions[domain.Main]
	// An edit to a line that only the version on trial has stays on that side.
	onTrial := e.side == domain.Staging && t.has(domain.Staging)
	_, conflicts := mergeFiles(e.base.Files, e.files, live.Files, false)
	if conflicts > 0 && live.Written == e.base.Written { // knack has written nothing since, so the other change is the person's too
		return errEditedTwice
	}
	deleted := deletedLessons(e.base, string(e.files[domain.SkillFile]))
	t.mineAgain()
	for _, l := range deleted {
		t.add(rejectWrite{project: e.base.Project, lesson: l, byEdit: true})
	}
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		if err := e.mergeInto(t, branch, onTrial, deleted); err != nil {
			return err
		}
	}
	switch pending, waits := t.versions[domain.Review]; {
	case t.versions.importWaits():
	case waits && !sameLines(pending.Lessons, live.Lessons):
		for _, l := range deleted {
			e.pending.Lessons = withoutLesson(e.pending.Lessons, l, e.base.Lessons)
		}
		t.queue(e.pending)
	case waits:
		e.offerOverruled(t, pending)
	case conflicts > 0 && !onTrial: // knack changed the same lines while the edit settled
		e.offerOverruled(t, live)
	}
	if risks := runRisks(t.versions[domain.Main], t.life); len(risks) > 0 {
		t.warn("your edit is kept, but cannot be run until `knack skill approve " + t.name + "`: " + strings.Join(risks, "; "))
	}
	return nil
}

func (e editEvent) mergeInto(t *transition, branch domain.Branch, onTrial bool, deleted []domain.Lesson) error {
	v, ok := t.versions[branch]
	if !ok {
		return nil
	}
	rev, conflicts := v.Revision, 0
	rev.Files, conflicts = mergeFiles(e.base.Files, e.files, v.Files, onTrial && branch == domain.Main)
	if conflicts > 0 && e.noConflicts && branch == e.side {
		return errEditedTwice
	}
	rev = withoutDeleted(rev, deleted, e.base.Lessons)
	if findings := verify.Skill(t.name, rev); findings.Refused() {
		return invalid("the edit does not pass verify once it is merged with the changes since: %s\nhint: make the edit again on the live version", findings)
	}
	t.commit(branch, rev, e.message)
	return nil
}

// offerOverruled puts the edited skill in review, with the lines of knack's version wherever the two conflict.
func (e editEvent) offerOverruled(t *transition, knacks version) {
	t.drop(domain.Review)
	rev := t.versions[domain.Main].Revision
	files, _ := mergeFiles(e.base.Files, e.files, knacks.Files, true)
	if sameFiles(files, rev.Files) {
		t.changeLife(func(l *domain.Life) { l.Holds = nil })
		return
	}
	rev.Files = files
	t.commit(domain.Review, rev, "Take knack's lines in the place of edited ones")
	t.changeLife(func(l *domain.Life) { l.Holds = domain.Holds{{Code: domain.HoldConflict}} })
}

// deletedLessons returns the lessons whose lines the person has taken out, as opposed to reworded.
func deletedLessons(base domain.Revision, edited string) (deleted []domain.Lesson) {
	const alike = 0.5
	was, lines := strings.Split(string(base.Files[domain.SkillFile]), "\n"), strings.Split(edited, "\n")
	added := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(was, line) })
	for _, l := range base.Lessons {
		_, own := lineOf(base, l)
		text := bullet.Text(own)
		rewords := func(line string) bool { return strings.Contains(line, text) || index.Similarity(line, text) >= alike }
		if own != "" && !slices.Contains(lines, own) && !slices.ContainsFunc(added, rewords) {
			deleted = append(deleted, l)
		}
	}
	return deleted
}

// withoutDeleted takes out of an edited revision the lessons whose lines are gone from it.
// That leaves the pass nothing to rewrite, so the text stays as the person typed it.
func withoutDeleted(rev domain.Revision, deleted, siblings []domain.Lesson) domain.Revision {
	for _, l := range deleted {
		own, ok := counterpartOf(l, rev.Lessons, siblings)
		if was, is := lineOf(rev, own); !ok || (was != "" && was == is) {
			continue
		}
		rev.Lessons = withoutLesson(rev.Lessons, own, siblings)
		rev.Deleted = append(slices.Clip(rev.Deleted), own.ID)
		rev.Written = bullet.Replace(rev.Written, bullet.Find(rev.Written, own), "")
		if path := own.File.Path; path != "" && string(rev.Files[path]) == own.File.Content {
			rev.Files = maps.Clone(rev.Files)
			delete(rev.Files, path)
		}
	}
	return rev
}

// amendEvent commits a revision that differs from a version only by lines that the person has rejected or restored.
// For a live skill the branch may be review, where a restored line that is risky waits.
type amendEvent struct {
	branch   domain.Branch
	revision domain.Revision
	message  string
}

func (e amendEvent) plan(t *transition) error {
	if err := t.expect(e.branch, ""); err != nil && (e.branch != domain.Review || !t.has(domain.Main)) {
		return err
	}
	t.commit(e.branch, e.revision, e.message)
	return nil
}
