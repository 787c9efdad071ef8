package lifecycle

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/verify"
)

// ErrEditedTwice refuses an edit to lines that the person has changed in another copy too.
var ErrEditedTwice = errors.New("the same lines were edited elsewhere")

// Edit merges a hand edit into main, into a version on trial and into the version in review.
// A lesson whose line the person has deleted is rejected.
type Edit struct {
	// Files are the edited files. Base is the version that was edited, and Side the branch that it was on.
	Base  domain.Revision
	Side  domain.Branch
	Files map[string][]byte
	// Executable names the edited files that have the executable bit. Those that had it keep it.
	Executable domain.Executables
	// NoConflicts refuses the edit if knack has changed the same lines since. Otherwise knack's lines wait in review.
	NoConflicts bool
	Message     string
	// pending is the draft of the version in review.
	pending skillset.Draft
}

func (e Edit) plan(t *transition) error {
	if err := t.expect(domain.Main, ""); err != nil {
		return err
	}
	live := t.versions[domain.Main]
	// An edit to a line that only the version on trial has stays on that side.
	onTrial := e.Side == domain.Staging && t.has(domain.Staging)
	_, conflicts := skillset.MergeFiles(e.Base.Files, e.Files, live.Files, false)
	if conflicts > 0 && live.Written == e.Base.Written { // knack has written nothing since, so the other change is the person's too
		return ErrEditedTwice
	}
	deleted := DeletedLessons(e.Base, string(e.Files[domain.SkillFile]))
	t.mineAgain()
	for _, l := range deleted {
		t.add(rejectWrite{project: e.Base.Project, lesson: l, byEdit: true})
	}
	for _, branch := range []domain.Branch{domain.Main, domain.Staging} {
		if err := e.mergeInto(t, branch, onTrial, deleted); err != nil {
			return err
		}
	}
	switch pending, waits := t.versions[domain.Review]; {
	case t.versions.ImportWaits():
	case waits && !skillset.SameLines(pending.Lessons, live.Lessons):
		for _, l := range deleted {
			e.pending.Lessons = skillset.WithoutLesson(e.pending.Lessons, l, e.Base.Lessons)
		}
		t.queue(e.pending)
	case waits:
		e.offerOverruled(t, pending)
	case conflicts > 0 && !onTrial: // knack changed the same lines while the edit settled
		e.offerOverruled(t, live)
	}
	if risks := skillset.RunRisks(t.versions[domain.Main], t.life); len(risks) > 0 {
		t.warn("your edit is kept, but cannot be run until `knack skill approve " + t.name + "`: " + strings.Join(risks, "; "))
	}
	return nil
}

func (e Edit) mergeInto(t *transition, branch domain.Branch, onTrial bool, deleted []domain.Lesson) error {
	v, ok := t.versions[branch]
	if !ok {
		return nil
	}
	rev, conflicts := v.Revision, 0
	rev.Files, conflicts = skillset.MergeFiles(e.Base.Files, e.Files, v.Files, onTrial && branch == domain.Main)
	if conflicts > 0 && e.NoConflicts && branch == e.Side {
		return ErrEditedTwice
	}
	rev.Executable = slices.Concat(v.Executable, e.Executable).In(rev.Files)
	rev = withoutDeleted(rev, deleted, e.Base.Lessons)
	if findings := verify.Revised(t.name, rev, t.versions[domain.Main].Revision); findings.Refused() {
		return fault.Invalid("the edit does not pass verify once it is merged with the changes since: %s\nhint: make the edit again on the live version", findings)
	}
	t.commit(branch, rev, e.Message)
	return nil
}

// offerOverruled puts the edited skill in review, with the lines of knack's version wherever the two conflict.
func (e Edit) offerOverruled(t *transition, knacks skillset.Version) {
	t.drop(domain.Review)
	rev := t.versions[domain.Main].Revision
	files, _ := skillset.MergeFiles(e.Base.Files, e.Files, knacks.Files, true)
	if skillset.SameFiles(files, rev.Files) {
		t.changeLife(func(l *domain.Life) { l.Holds = nil })
		return
	}
	rev.Files = files
	t.commit(domain.Review, rev, "Take knack's lines in the place of edited ones")
	t.changeLife(func(l *domain.Life) { l.Holds = domain.Holds{{Code: domain.HoldConflict}} })
}

// DeletedLessons returns the lessons whose lines the person has taken out, as opposed to reworded.
// A new line is the rewording of one lesson at most, unless it holds the whole text of several.
func DeletedLessons(base domain.Revision, edited string) []domain.Lesson {
	const alike = 0.5
	was, lines := strings.Split(string(base.Files[domain.SkillFile]), "\n"), strings.Split(edited, "\n")
	added := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(was, line) })
	type match struct {
		lesson, line string
		similarity   float64
	}
	var matches []match
	gone, used := map[string]bool{}, map[string]bool{}
	for _, l := range base.Lessons {
		_, own := skillset.LineOf(base, l)
		if own == "" || slices.Contains(lines, own) {
			continue
		}
		text := bullet.Text(own)
		if i := slices.IndexFunc(added, func(line string) bool { return strings.Contains(line, text) }); i >= 0 {
			used[added[i]] = true
			continue
		}
		gone[l.ID] = true
		for _, line := range added {
			matches = append(matches, match{l.ID, line, index.Similarity(line, text)})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.similarity, a.similarity) })
	for _, m := range matches {
		if m.similarity >= alike && gone[m.lesson] && !used[m.line] {
			gone[m.lesson], used[m.line] = false, true
		}
	}
	return slices.DeleteFunc(slices.Clone(base.Lessons), func(l domain.Lesson) bool { return !gone[l.ID] })
}

// withoutDeleted takes out of an edited revision the lessons whose lines are gone from it.
// That leaves the pass nothing to rewrite, so the text stays as the person typed it.
func withoutDeleted(rev domain.Revision, deleted, siblings []domain.Lesson) domain.Revision {
	for _, l := range deleted {
		own, ok := skillset.CounterpartOf(l, rev.Lessons, siblings)
		if was, is := skillset.LineOf(rev, own); !ok || (was != "" && was == is) {
			continue
		}
		rev.Lessons = skillset.WithoutLesson(rev.Lessons, own, siblings)
		rev.Deleted = append(slices.Clip(rev.Deleted), own.ID)
		rev.Written = bullet.Replace(rev.Written, bullet.Find(rev.Written, own), "")
		if path := own.File.Path; path != "" && string(rev.Files[path]) == own.File.Content {
			rev.Files = maps.Clone(rev.Files)
			delete(rev.Files, path)
		}
	}
	return rev
}

// Amend commits a revision that differs from a version only by lines that the person has rejected or restored.
// For a live skill the branch may be review, where a restored line that is risky waits.
type Amend struct {
	Branch   domain.Branch
	Revision domain.Revision
	Message  string
}

func (e Amend) plan(t *transition) error {
	if err := t.expect(e.Branch, ""); err != nil && (e.Branch != domain.Review || !t.has(domain.Main)) {
		return err
	}
	t.commit(e.Branch, e.Revision, e.Message)
	return nil
}
