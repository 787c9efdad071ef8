package revision

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
)

// ReviseImported takes out of imported skills the lessons that the person has rejected, and puts back those that they have restored.
func (p *Pass) ReviseImported() error {
	rejected, err := skillset.ReadRejections(p.Store)
	if err != nil {
		return err
	}
	for _, name := range p.Shelf.Names() {
		if s := p.Shelf.Skills[name]; p.Lives[name].Retirement.Code == domain.RetiredAllRejected && s[domain.Retired].IsImported() {
			if failed := p.reviveImport(name, s[domain.Retired], rejected); failed != nil {
				err = errors.Join(err, failed)
				continue
			}
		}
		for _, branch := range []domain.Branch{domain.Review, domain.Main} {
			if v := p.Shelf.Skills[name][branch]; v.IsImported() && len(v.Imported.Lessons) > 0 {
				err = errors.Join(err, p.reviseImport(name, v, rejected))
			}
		}
	}
	return err
}

// reviveImport brings back a skill that had lost all its lessons, once one of them is restored.
func (p *Pass) reviveImport(name string, v skillset.Version, rejected skillset.Rejections) error {
	project, err := p.ProjectKnownAs(v.Project)
	if err != nil || !slices.ContainsFunc(v.Imported.Lessons, func(l domain.Lesson) bool { return !rejected.Cover(project, l) }) {
		return err
	}
	return p.lifecycle.Apply(name, lifecycle.Restore{})
}

func (p *Pass) reviseImport(name string, v skillset.Version, rejected skillset.Rejections) error {
	project, err := p.ProjectKnownAs(v.Project)
	want := skillset.ImportedRevision(v.Imported, func(l domain.Lesson) bool { return !rejected.Cover(project, l) })
	if err != nil || skillset.SameLines(v.Lessons, want.Lessons) {
		return err
	}
	before, rev := p.Shelf.Skills[name], v.Revision
	had := skillset.ImportedRevision(v.Imported, func(l domain.Lesson) bool { return slices.ContainsFunc(v.Lessons, l.Says) })
	rev.Lessons = want.Lessons
	rev.Files, _ = skillset.MergeFiles(had.Files, v.Files, want.Files, false)
	branch := v.Branch
	switch {
	case len(rev.Lessons) == 0 && verify.Skill(name, rev).Refused() && v.Commit == before.Current().Commit:
		return p.lifecycle.Apply(name, lifecycle.Retire{Reason: domain.Retirement{Code: domain.RetiredAllRejected}})
	case len(skillset.RiskyIn(rev.Lessons, slices.Concat(v.Lessons, p.Lives[name].Approved))) > 0 && branch == domain.Main:
		if _, waits := before[domain.Review]; waits {
			return nil
		}
		branch = domain.Review
	}
	return p.lifecycle.Apply(name, lifecycle.Amend{Branch: branch, Revision: rev, Message: skillset.DescribeChange("", v.Lessons, rev.Lessons)})
}

// WithoutImported returns a project's lessons but for those that an imported skill
// already gives its agents. One that a mined skill holds stays there.
func (p *Pass) WithoutImported(project domain.Project, lessons []domain.Lesson) []domain.Lesson {
	var imported, mined []domain.Lesson
	for name, s := range p.Shelf.Skills {
		if live := s[domain.Main]; live.IsImported() && project.WasKnownAs(live.Project) {
			// A lesson that the person has just restored is not back among its live lessons yet.
			imported = slices.Concat(imported, live.Lessons, live.Imported.Lessons)
		} else if v := s[domain.Retired]; v.IsImported() && project.WasKnownAs(v.Project) && p.Lives[name].Retirement.Code == domain.RetiredAllRejected {
			imported = append(imported, v.Imported.Lessons...)
		} else if v := s.Latest(); v.IsOffered() && !v.IsImported() && project.WasKnownAs(v.Project) {
			mined = append(mined, v.Lessons...)
		}
	}
	return slices.DeleteFunc(lessons, func(l domain.Lesson) bool {
		same := func(other domain.Lesson) bool { return l.SameClaim(other) && slices.Equal(l.Commands, other.Commands) }
		return slices.ContainsFunc(imported, same) && !slices.ContainsFunc(mined, same)
	})
}
