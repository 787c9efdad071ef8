package core

import (
	"errors"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
)

// importedRevision returns a skill as it arrived, without the lessons that are not allowed and their lines.
func importedRevision(origin *domain.Imported, allowed func(domain.Lesson) bool) domain.Revision {
	rev := domain.Revision{Files: map[string][]byte{}, Provenance: domain.Provenance{Topic: domain.OwnTopic, Imported: origin}}
	for path, text := range origin.Files {
		rev.Files[path] = []byte(text)
	}
	for _, l := range origin.Lessons {
		if allowed(l) {
			rev.Lessons = append(rev.Lessons, l)
		} else {
			rev.Files = withoutLine(rev.Files, l)
		}
	}
	return rev
}

// isImported reports whether a version is from another library, and not one that is mined here and took a change from there.
func (v version) isImported() bool { return v.Imported != nil && v.Topic == domain.OwnTopic }

// importWaits reports whether the version in review is an import's. No pass could write it again.
func (s skill) importWaits() bool {
	waiting, live := s[domain.Review], s[domain.Main]
	if waiting.Imported == nil || waiting.isImported() || live.commit == "" {
		return waiting.isImported()
	}
	return live.Imported == nil || !maps.Equal(waiting.Imported.Files, live.Imported.Files)
}

// reviseImported takes out of imported skills the lessons that the person has rejected, and puts back those that they have restored.
func (p *pass) reviseImported() error {
	rejected, err := rejections(p.store)
	if err != nil {
		return err
	}
	for _, name := range p.shelf.names() {
		if s := p.shelf.skills[name]; p.lives[name].Retirement.Code == domain.RetiredAllRejected && s[domain.Retired].isImported() {
			err = errors.Join(err, p.reviveImport(name, s[domain.Retired], rejected))
		}
		for _, branch := range []domain.Branch{domain.Review, domain.Main} {
			if v := p.shelf.skills[name][branch]; v.isImported() && len(v.Imported.Lessons) > 0 {
				err = errors.Join(err, p.reviseImport(name, v, rejected))
			}
		}
	}
	return err
}

// reviveImport brings back a skill that had lost all its lessons, once one of them is restored.
func (p *pass) reviveImport(name string, v version, rejected rejected) error {
	project, err := p.projectKnownAs(v.Project)
	if err != nil || !slices.ContainsFunc(v.Imported.Lessons, func(l domain.Lesson) bool { return !rejected.cover(project, l) }) {
		return err
	}
	return p.apply(name, restoreEvent{})
}

func (p *pass) reviseImport(name string, v version, rejected rejected) error {
	project, err := p.projectKnownAs(v.Project)
	want := importedRevision(v.Imported, func(l domain.Lesson) bool { return !rejected.cover(project, l) })
	if err != nil || sameLines(v.Lessons, want.Lessons) {
		return err
	}
	before, rev := p.shelf.skills[name], v.Revision
	had := importedRevision(v.Imported, func(l domain.Lesson) bool { return slices.ContainsFunc(v.Lessons, l.Says) })
	rev.Lessons = want.Lessons
	rev.Files, _ = mergeFiles(had.Files, v.Files, want.Files, false)
	branch := v.branch
	switch {
	case len(rev.Lessons) == 0 && verify.Skill(name, rev).Refused() && v.commit == before.current().commit:
		return p.apply(name, retireEvent{reason: domain.Retirement{Code: domain.RetiredAllRejected}})
	case len(riskyIn(rev.Lessons, slices.Concat(v.Lessons, p.lives[name].Approved))) > 0 && branch == domain.Main:
		if _, waits := before[domain.Review]; waits {
			return nil
		}
		branch = domain.Review
	}
	return p.apply(name, amendEvent{branch: branch, revision: rev, message: describeChange("", v.Lessons, rev.Lessons)})
}

// withoutImported returns a project's lessons but for those that an imported skill
// already gives its agents. One that a mined skill holds stays there.
func (p *pass) withoutImported(project domain.Project, lessons []domain.Lesson) []domain.Lesson {
	var imported, mined []domain.Lesson
	for _, s := range p.shelf.skills {
		if live := s[domain.Main]; live.isImported() && project.WasKnownAs(live.Project) {
			imported = append(imported, live.Lessons...)
		} else if v := s.latest(); v.isOffered() && !v.isImported() && project.WasKnownAs(v.Project) {
			mined = append(mined, v.Lessons...)
		}
	}
	return slices.DeleteFunc(lessons, func(l domain.Lesson) bool {
		same := func(other domain.Lesson) bool { return l.SameClaim(other) && slices.Equal(l.Commands, other.Commands) }
		return slices.ContainsFunc(imported, same) && !slices.ContainsFunc(mined, same)
	})
}
