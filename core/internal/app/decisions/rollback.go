package decisions

import (
	"context"
	"fmt"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// RollbackSkill makes an earlier version live again, in a new commit: the one that
// a prefix of its commit names, or the one before if that is empty. So a second
// rollback undoes the first. What it takes out is not proposed again without new evidence.
// A lesson whose line the person deleted by hand comes back with the text.
func (svc *Service) RollbackSkill(ctx context.Context, name, to, seen string) (client.Outcome, error) {
	return svc.decideOn(ctx, name, func(p *Pass, s skillset.Skill) error {
		live := s[domain.Main]
		if err := p.lifecycle.Allows(name, lifecycle.Rollback{Seen: seen, To: live.Revision}); err != nil {
			return err
		}
		all, err := skillset.ReadRejections(p.Store)
		if err != nil {
			return err
		}
		if s.FromHub() {
			return p.dropOwnEdits(name, to, all)
		}
		earlier, err := svc.skillset.Resolve(name, s, to)
		if err != nil {
			return err
		}
		blocking, err := p.withEditsMarked(name, all.Of(live.Project, earlier.Lessons))
		if err != nil {
			return err
		}
		byEdit, others := blocking.SplitByEdit()
		if err := p.mayRollBack(name, earlier, others); err != nil {
			return err
		}
		return p.lifecycle.Apply(name, lifecycle.Rollback{To: earlier.Revision, Message: fmt.Sprintf("Roll back to %.12s", earlier.Commit), Rejections: byEdit.IDs()})
	})
}

// dropOwnEdits is the rollback of a hub's skill, whose earlier versions the next sync would undo.
func (p *Pass) dropOwnEdits(name, to string, all skillset.Rejections) error {
	live := p.Shelf.Skills[name][domain.Main]
	rev := live.Revision
	rev.Files, rev.Deleted = live.Upstream.Files, nil
	var undone skillset.Rejections
	for _, r := range all {
		switch {
		case !live.UpstreamHas(r):
		case r.ByEdit:
			undone, rev.Lessons = append(undone, r), skillset.WithLesson(rev.Lessons, r.Lesson, nil)
		default:
			rev.Files = skillset.WithoutLine(rev.Files, r.Lesson)
		}
	}
	if to != "" || skillset.SameFiles(rev.Files, live.Files) {
		return fault.Invalid("%s comes from the team's hub, and a rollback here can only take out your edits\nhint: ask an admin to roll it back there; `knack skill freeze` or `retire` holds for you alone", name)
	}
	return p.lifecycle.Apply(name, lifecycle.Rollback{To: rev, Message: "Take the hub's version in the place of the edited one", Rejections: undone.IDs()})
}

// mayRollBack refuses a rollback that would bypass an approval, a rejection or a merge.
func (p *Pass) mayRollBack(name string, to skillset.Version, rejected skillset.Rejections) error {
	live := p.Shelf.Skills[name][domain.Main]
	if to.Upstream != nil {
		return fault.Invalid("version %.12s of %s came from a team's hub\nhint: `knack share` brings the hub's skills back", to.Commit, name)
	}
	if findings := verify.Revised(name, to.Revision, live.Revision); findings.Refused() {
		return fault.Invalid("version %.12s of %s does not pass verify: %s", to.Commit, name, findings)
	}
	if risky := skillset.RiskyIn(to.Lessons, slices.Concat(live.Lessons, p.Lives[name].Approved)); len(risky) > 0 {
		return fault.Invalid("version %.12s of %s has a risky lesson that you have not approved: %s\nhint: `knack skill log %[2]s` shows the other versions", to.Commit, name, risky[0].Text)
	}
	if to.Imported != nil && to.Imported.Past {
		if risks := skillset.ImportRisks(to.Revision, live.Revision, nil); len(risks) > 0 {
			return fault.Invalid("version %.12s of %s is from before its import, and you have not approved it: %s\nhint: copy what you want of it into the installed skill", to.Commit, name, risks[0])
		}
	}
	for from, life := range p.Lives {
		if theirs := p.Shelf.Skills[from].Current().Lessons; life.MergedInto == name && len(skillset.Missing(theirs, to.Lessons)) > len(skillset.Missing(theirs, live.Lessons)) {
			return fault.Invalid("that would drop the lessons that came from %s\nhint: `knack skill restore %[1]s` undoes the merge", from)
		}
	}
	project := domain.Project{ID: live.Project}
	i := slices.IndexFunc(to.Lessons, func(l domain.Lesson) bool { return rejected.Cover(project, l) })
	if i >= 0 && skillset.SameLines(live.Lessons, slices.DeleteFunc(slices.Clone(to.Lessons), func(l domain.Lesson) bool { return rejected.Cover(project, l) })) {
		return fault.Invalid("version %.12s of %s differs by lessons that you rejected\nhint: `knack lesson restore %s` brings one back", to.Commit, name, skillset.LessonID(live.Project, to.Lessons[i]))
	}
	return nil
}
