package decisions

import (
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// A rejection from a store of format 1 says less than one made now. The functions of this file read the rest from git.

// withEditsMarked sets ByEdit in each rejection whose line a hand edit in the skill's history deleted.
func (p *Pass) withEditsMarked(name string, rejections skillset.Rejections) (skillset.Rejections, error) {
	unmarked := func(r store.Rejection) bool { return !r.ByEdit && r.LiveIn == "" }
	if !slices.ContainsFunc(rejections, unmarked) {
		return rejections, nil
	}
	history, err := p.lifecycle.MainHistory(name)
	if err != nil {
		return nil, err
	}
	var deleted []domain.Lesson
	for i := 1; i < len(history); i++ {
		if after, before := history[i-1], history[i]; after.Written == before.Written && skillset.SameLines(after.Lessons, before.Lessons) {
			deleted = append(deleted, lifecycle.DeletedLessons(before, string(after.Files[domain.SkillFile]))...)
		}
	}
	for i, r := range rejections {
		rejections[i].ByEdit = r.ByEdit || (unmarked(r) && skillset.IndexOfID(deleted, r.Lesson.ID) >= 0)
	}
	return rejections, nil
}

// deleteLeftLine takes out the person's wording of a lesson that is rejected already, if a live skill still has that line.
func (p *Pass) deleteLeftLine(r store.Rejection) error {
	for _, name := range p.Shelf.NamesIn(r.Project) {
		live, isLive := p.Shelf.Skills[name][domain.Main]
		if !isLive || !live.Edited() {
			continue
		}
		history, err := p.lifecycle.MainHistory(name)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(history, func(rev domain.Revision) bool { return skillset.IndexOfID(rev.Lessons, r.Lesson.ID) >= 0 })
		if i < 0 || r.ByEdit {
			continue
		}
		_, line := skillset.LineOf(history[i], r.Lesson)
		rev := live.Revision
		if rev.Files = skillset.WithLine(live.Files, line, ""); skillset.SameFiles(rev.Files, live.Files) {
			continue
		}
		var e lifecycle.Event = lifecycle.Amend{Branch: domain.Main, Revision: rev, Message: "Take out the edited line of a rejected lesson"}
		if len(rev.Lessons) == 0 && skillset.CheckText(name, rev, live.Revision) != nil { // it was all that the skill said
			e = lifecycle.Lapse{}
		}
		if err := p.lifecycle.Apply(name, e); err != nil {
			return err
		}
	}
	return nil
}
