package core

import (
	"context"
	"fmt"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// RollbackSkill makes an earlier version live again, in a new commit: the one that
// a prefix of its commit names, or the one before if that is empty. So a second
// rollback undoes the first. What it takes out is not proposed again without new evidence.
// A lesson whose line the person deleted by hand comes back with the text.
func (h *Hub) RollbackSkill(ctx context.Context, name, to, seen string) (client.Outcome, error) {
	return h.decideOn(ctx, name, func(p *pass, s skill) error {
		live := s[domain.Main]
		if err := p.allows(name, rollbackEvent{seen: seen, to: live.Revision}); err != nil {
			return err
		}
		all, err := rejections(p.store)
		if err != nil {
			return err
		}
		if s.fromHub() {
			return p.dropOwnEdits(name, to, all)
		}
		earlier, err := h.resolve(name, s, to)
		if err != nil {
			return err
		}
		byEdit, others := all.of(live.Project, earlier.Lessons).splitByEdit()
		if err := p.mayRollBack(name, earlier, others); err != nil {
			return err
		}
		return p.apply(name, rollbackEvent{to: earlier.Revision, message: fmt.Sprintf("Roll back to %.12s", earlier.commit), rejections: byEdit.ids()})
	})
}

// dropOwnEdits is the rollback of a hub's skill, whose earlier versions the next sync would undo.
func (p *pass) dropOwnEdits(name, to string, all rejected) error {
	live := p.shelf.skills[name][domain.Main]
	rev := live.Revision
	rev.Files, rev.Deleted = live.Upstream.Files, nil
	var undone rejected
	for _, r := range all {
		switch {
		case !live.upstreamHas(r):
		case r.ByEdit:
			undone, rev.Lessons = append(undone, r), withLesson(rev.Lessons, r.Lesson, nil)
		default:
			rev.Files = withoutLine(rev.Files, r.Lesson)
		}
	}
	if to != "" || sameFiles(rev.Files, live.Files) {
		return invalid("%s comes from the team's hub, and a rollback here can only take out your edits\nhint: ask an admin to roll it back there; `knack skill freeze` or `retire` holds for you alone", name)
	}
	return p.apply(name, rollbackEvent{to: rev, message: "Take the hub's version in the place of the edited one", rejections: undone.ids()})
}

// mayRollBack refuses a rollback that would go round an approval, a rejection or a merge.
func (p *pass) mayRollBack(name string, to version, rejected rejected) error {
	live := p.shelf.skills[name][domain.Main]
	if to.Upstream != nil {
		return invalid("version %.12s of %s came from a team's hub\nhint: `knack share` brings the hub's skills back", to.commit, name)
	}
	if findings := verify.Skill(name, to.Revision); findings.Refused() {
		return invalid("version %.12s of %s does not pass verify: %s", to.commit, name, findings)
	}
	if risky := riskyIn(to.Lessons, slices.Concat(live.Lessons, p.lives[name].Approved)); len(risky) > 0 {
		return invalid("version %.12s of %s has a risky lesson that you have not approved: %s\nhint: `knack skill log %[2]s` shows the other versions", to.commit, name, risky[0].Text)
	}
	if to.Imported != nil && to.Imported.Past {
		if risks := importRisks(to.Revision, live.Revision); len(risks) > 0 {
			return invalid("version %.12s of %s is from before its import, and you have not approved it: %s\nhint: copy what you want of it into the installed skill", to.commit, name, risks[0])
		}
	}
	for from, life := range p.lives {
		if theirs := p.shelf.skills[from].current().Lessons; life.MergedInto == name && len(missing(theirs, to.Lessons)) > len(missing(theirs, live.Lessons)) {
			return invalid("that would drop the lessons that came from %s\nhint: `knack skill restore %[1]s` undoes the merge", from)
		}
	}
	project := domain.Project{ID: live.Project}
	i := slices.IndexFunc(to.Lessons, func(l domain.Lesson) bool { return rejected.cover(project, l) })
	if i >= 0 && sameLines(live.Lessons, slices.DeleteFunc(slices.Clone(to.Lessons), func(l domain.Lesson) bool { return rejected.cover(project, l) })) {
		return invalid("version %.12s of %s differs by lessons that you rejected\nhint: `knack lesson restore %s` brings one back", to.commit, name, lessonID(live.Project, to.Lessons[i]))
	}
	return nil
}
