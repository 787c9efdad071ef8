package decisions

import (
	"context"
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
)

// restore undoes the rejection that has an ID.
func (p *Pass) restore(ctx context.Context, id string, r store.Rejection) error {
	name, was, err := p.whereItWasLive(r)
	if err != nil {
		return err
	}
	if err := p.readmit(r); err != nil {
		return err
	}
	if err := p.reviveImports(r); err != nil {
		return err
	}
	if r.Lesson.IsRemembered() && !was.IsImported() && was.Upstream == nil && (name != "" || r.Lesson.Doubt != "" || r.ByEdit) {
		return p.restoreRule(ctx, id, r, name != "" || r.ByEdit)
	}
	if name == "" {
		return p.lifecycle.Unreject(id)
	}
	l := skillset.HeldLesson{Lesson: was.Lessons[skillset.IndexOfID(was.Lessons, r.Lesson.ID)], Skill: name, Project: r.Project, Branch: domain.Main}
	// A line that no longer fits its skill is left for the pass to place.
	if err := p.putBack(id, l, was.Lessons, was.EditedText(l.Lesson)); err != nil && !errors.Is(err, fault.ErrInvalid) {
		return err
	}
	if err := p.lifecycle.Unreject(id); err != nil {
		return err
	}
	return p.restoreWording(ctx, r)
}

// restoreRule dictates a rejected rule again, since no pass would bring it back. One that was only proposed waits again.
func (p *Pass) restoreRule(ctx context.Context, id string, r store.Rejection, wasLive bool) error {
	project, err := p.ProjectKnownAs(r.Project)
	if err != nil {
		return err
	}
	rule := r.Lesson
	if wasLive {
		rule.Doubt = ""
	} else if err := p.lifecycle.Unreject(id); err != nil {
		return err
	}
	if _, err := p.lifecycle.Remember(project, rule); err != nil {
		return err
	}
	return p.restoreWording(ctx, r)
}

// restoreWording gives a restored lesson the wording that the person had given it, if they had.
func (p *Pass) restoreWording(ctx context.Context, r store.Rejection) error {
	name, was, err := p.whereItWasLive(r)
	if err != nil || name == "" {
		return err
	}
	l := skillset.HeldLesson{Lesson: was.Lessons[skillset.IndexOfID(was.Lessons, r.Lesson.ID)], Skill: name, Project: r.Project, Branch: domain.Main}
	wording := was.EditedText(l.Lesson)
	if wording == "" {
		return nil
	}
	// An imported or retired skill gets the line back only in the later stages.
	if err := p.Process(ctx); err != nil {
		return err
	}
	live := p.Shelf.Skills[name][domain.Main]
	if i := skillset.IndexOfID(live.Lessons, l.ID); i >= 0 && live.Lessons[i].Says(l.Lesson) && !live.Rewords(l.Lesson) {
		if err := p.editLiveLine(skillset.Line{HeldLesson: l}, wording); !errors.Is(err, fault.ErrInvalid) {
			return err
		}
	}
	return nil
}

// reviveImports brings back each imported skill that has a restored lesson, and was retired when its last lesson was rejected.
// Doing so before the later stages lets them finish the work that it marks.
func (p *Pass) reviveImports(r store.Rejection) error {
	for _, name := range p.Shelf.NamesIn(r.Project) {
		v := p.Shelf.Skills[name][domain.Retired]
		if !v.IsImported() || p.Lives[name].Retirement.Code != domain.RetiredAllRejected || skillset.IndexOfID(v.Imported.Lessons, r.Lesson.ID) < 0 {
			continue
		}
		if err := p.lifecycle.Apply(name, lifecycle.Restore{}); err != nil {
			return err
		}
	}
	return nil
}

// whereItWasLive returns the skill and the version that a lesson was rejected from. The name is "" if it was not live, or that version is gone.
func (p *Pass) whereItWasLive(r store.Rejection) (name string, was skillset.Version, _ error) {
	if r.LiveIn == "" {
		return "", was, nil
	}
	for _, name := range p.Shelf.NamesIn(r.Project) {
		rev, err := p.svc.library.Read(name, p.Shelf.PresentCommit(name, r.LiveIn))
		if err != nil && !errors.Is(err, library.ErrNotFound) {
			return "", was, err
		}
		if skillset.IndexOfID(rev.Lessons, r.Lesson.ID) >= 0 {
			return name, skillset.Version{Revision: rev}, nil
		}
	}
	return "", was, nil
}

// putBack makes a restored lesson live in the mined skill that had it. A pass would put it on trial, or leave it out of a frozen skill.
func (p *Pass) putBack(id string, l skillset.HeldLesson, siblings []domain.Lesson, wording string) error {
	s, life := p.Shelf.Skills[l.Skill], p.Lives[l.Skill]
	if s.Current().Branch == domain.Retired && life.Frozen && !life.Retired {
		if err := p.lifecycle.Apply(l.Skill, lifecycle.Restore{Rejections: []string{id}}); err != nil {
			return err
		}
	}
	live, isLive := s[domain.Main]
	if !isLive || live.IsImported() || s.FromHub() || skillset.IndexOfID(live.Lessons, l.ID) >= 0 {
		return nil
	}
	next, err := p.revisionsWith(l, siblings, wording)
	if err != nil {
		return err
	}
	pending, err := p.lifecycle.DraftOf(l.Skill, s[domain.Review])
	if err != nil {
		return err
	}
	return p.lifecycle.Apply(l.Skill, lifecycle.Line{
		Revisions: next, Message: skillset.DescribeChange("restored", live.Lessons, next[domain.Main].Lessons),
		Pending: pending.With(skillset.WithLesson(pending.Lessons, l.Lesson, siblings)),
	})
}

// readmit puts a restored lesson's line back into each skill from the team's hub that had it, even a retired one.
func (p *Pass) readmit(r store.Rejection) error {
	for _, name := range p.Shelf.Names() {
		v := p.Shelf.Skills[name].Current()
		if !v.UpstreamHas(r) || skillset.IndexOfID(v.Lessons, r.Lesson.ID) >= 0 {
			continue
		}
		rev := v.Revision
		rev.Files, _ = skillset.MergeFiles(skillset.WithoutLine(v.Upstream.Files, r.Lesson), v.Files, v.Upstream.Files, false)
		rev.Lessons = append(slices.Clone(v.Lessons), r.Lesson)
		if err := p.lifecycle.Apply(name, lifecycle.Amend{Branch: v.Branch, Revision: rev, Message: skillset.DescribeChange("restored", v.Lessons, rev.Lessons)}); err != nil {
			return err
		}
	}
	return nil
}
