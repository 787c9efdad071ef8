package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// scrubIsDue reports whether something was erased that the skills may still hold.
func (p *pass) scrubIsDue() (bool, error) {
	purging, err := p.store.WantsPurge()
	pending, unread := p.store.Unscrubbed().Keys()
	return !p.dryRun && (purging || len(pending) > 0), errors.Join(err, unread)
}

// scrubErased takes what rested only on erased sessions out of the skills, their histories and the store.
// It runs after mining, which has shown which lines the other sessions still support.
func (p *pass) scrubErased(ctx context.Context) error {
	if due, err := p.scrubIsDue(); err != nil || !due {
		return err
	}
	if err := p.store.Unscrubbed().Put("", nil); err != nil { // it outlasts the purge if a skill cannot be scrubbed
		return err
	}
	gone, err := p.erasedEvents()
	if err != nil {
		return err
	}
	rejected, err := p.store.Rejected.All()
	if err != nil {
		return err
	}
	projects := map[string]bool{}
	for _, s := range p.shelf.skills {
		projects[s.latest().Project] = true
	}
	for _, r := range rejected {
		projects[r.Project] = true
	}
	var errs []error
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		errs = append(errs, p.scrubProject(project, gone, rejected))
	}
	for name := range p.shelf.damaged {
		errs = append(errs, fmt.Errorf("%s cannot be read, so it may still hold what was erased", name))
	}
	if err := errors.Join(errs...); err != nil {
		p.putOff("", err)
	} else if err := errors.Join(p.store.WantPurge(), p.store.Unscrubbed().Clear()); err != nil {
		return err
	}
	// Sessions that had loaded an erased line have changed, and a project may have lost a skill.
	if err := p.identify(ctx); err != nil {
		return err
	}
	return p.advance(ctx)
}

// erasedEvents returns a test of whether a cited event was forgotten, or deleted by an ignore.
func (p *pass) erasedEvents() (func(domain.Evidence) bool, error) {
	erased, err := p.store.Unscrubbed().All()
	forgotten, unread := p.store.Forgotten().Keys()
	for _, key := range forgotten {
		erased[key] = nil
	}
	return func(e domain.Evidence) bool {
		events, found := erased[domain.Ref{Agent: e.Agent, ID: e.Trajectory}.Key()]
		return found && (len(events) == 0 || slices.Contains(events, e.Event))
	}, errors.Join(err, unread)
}

// scrubProject changes the histories last, since they are what tells it the erased words.
func (p *pass) scrubProject(project string, gone func(domain.Evidence) bool, rejected map[string]store.Rejection) error {
	histories := map[string][]domain.Revision{}
	for _, name := range p.shelf.namesIn(project) {
		history, err := p.library.Revisions(name)
		if err != nil {
			return err
		}
		// A skill that only the person has written rests on no session.
		if slices.ContainsFunc(history, func(rev domain.Revision) bool { return len(rev.Lessons) > 0 || rev.Written != "" }) {
			histories[name] = history
		}
	}
	evidence := newEvidenceIndex(p.store, nil)
	s, err := p.newScrubber(project, histories, gone, evidence)
	if err = errors.Join(err, evidence.err()); err != nil {
		return err
	}
	if digests := s.Erased(); len(digests) > 0 {
		if err := errors.Join(p.store.ErasedLines().Put(project, digests), p.store.ForgetSkillVectors(), p.scrubLoads(s, project)); err != nil {
			return err
		}
	}
	for id, r := range rejected {
		if r.Project == project {
			err = errors.Join(err, p.scrubRejection(s, id, r))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(histories)) {
		err = errors.Join(err, p.scrubSkill(s, name, histories[name]))
	}
	return errors.Join(err, evidence.err())
}

func (p *pass) newScrubber(id string, histories map[string][]domain.Revision, gone func(domain.Evidence) bool, evidence evidenceIndex) (*erasure.Scrubber, error) {
	project := erasure.Project{Gone: gone, Event: evidence.event, Lines: lineOf}
	for _, name := range slices.Sorted(maps.Keys(histories)) {
		project.Revisions = append(project.Revisions, histories[name]...)
	}
	var errs [4]error
	var notes domain.Notes
	var m store.Membership
	project.Erased, _, errs[0] = p.store.ErasedLines().Get(id)
	project.ErasedByHub, _, errs[1] = p.store.ErasedByHub().Get(id)
	notes, _, errs[2] = p.store.Notes.Get(id)
	m, errs[3] = p.store.Membership()
	project.Shared = m.Shared[id] != ""
	for _, written := range notes.Skills {
		project.Descriptions = append(project.Descriptions, written.Description)
	}
	return erasure.New(project), errors.Join(errs[:]...)
}

// scrubRejection keeps the ID of an erased lesson, by which it stays rejected.
func (p *pass) scrubRejection(s *erasure.Scrubber, id string, r store.Rejection) error {
	l, stays := s.Lesson(r.Lesson)
	if !stays {
		l = domain.Lesson{ID: l.ID, Kind: l.Kind, Text: "(forgotten)"}
	}
	if reflect.DeepEqual(l, r.Lesson) {
		return nil
	}
	r.Lesson = l
	return p.store.Rejected.Put(id, r)
}

// scrubLoads takes the erased lines out of the stored sessions in which an agent read them.
// The person's own skills have no project, and are read in all.
func (p *pass) scrubLoads(s *erasure.Scrubber, project string) error {
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return err
	}
	for _, t := range trajectories {
		if project != "" && t.Project != project {
			continue
		}
		events, err := p.store.Events(t.Ref)
		if changed := s.Loads(events); err == nil && len(changed) > 0 {
			p.traced.Delete(t.Ref)
			err = p.store.Overwrite(t.Ref, changed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) scrubSkill(s *erasure.Scrubber, name string, history []domain.Revision) error {
	edit := library.Edit{File: s.File, Message: s.Text, Revision: func(rev domain.Revision) domain.Revision { return p.scrubRevision(s, name, rev) }}
	changed, somethingLeft := false, false
	for _, rev := range history {
		v := version{Revision: edit.Revision(rev)}
		changed = changed || !reflect.DeepEqual(rev, v.Revision)
		somethingLeft = somethingLeft || !v.isEmpty()
	}
	if changed && !somethingLeft {
		return p.deleteSkill(name, edit)
	}
	if life, known := p.lives[name]; known {
		live := edit.Revision(p.shelf.skills[name][domain.Main].Revision).Lessons
		if err := p.apply(name, scrubEvent{scrubbed: s.Life(life, live)}); err != nil {
			return err
		}
	}
	before := maps.Clone(p.shelf.skills[name])
	if err := p.rewriteHistory(name, edit); err != nil {
		return err
	}
	if changed {
		p.skipped = slices.DeleteFunc(p.skipped, func(problem client.Problem) bool { return problem.Path == name && problem.Reason == editedLineStays })
	}
	return p.dropEmptied(name, before)
}

// scrubRevision writes a version of knack's own afresh if it has lost something, since its title and description come from its lessons.
func (p *pass) scrubRevision(s *erasure.Scrubber, name string, rev domain.Revision) domain.Revision {
	v := version{Revision: s.Revision(rev)}
	if rev.Written == "" || (v.Written == rev.Written && len(v.Lessons) == len(rev.Lessons)) {
		return v.Revision
	}
	d, err := p.draftOf(name, v)
	if d.project.ID == "" && v.Project != "" {
		d.project = domain.Project{ID: v.Project, Name: path.Base(v.Project)}
	}
	if d.Description == erasure.NoDescription {
		d.Description = ""
	}
	if written, _, unwritten := compose(d, v, false); err == nil && unwritten == nil {
		return written
	}
	return v.Revision // it has lost the same lines, and is only less tidy
}

// isEmpty reports whether a version has no lesson and nothing that a person wrote.
func (v version) isEmpty() bool {
	return len(v.Lessons) == 0 && !v.edited() && v.Imported == nil && v.Topic != domain.OwnTopic
}

// dropEmptied does away with the versions on offer that the scrub has left with nothing.
func (p *pass) dropEmptied(name string, before skill) error {
	for _, branch := range []domain.Branch{domain.Review, domain.Staging, domain.Main} {
		v, ok := p.shelf.skills[name][branch]
		if !ok || len(before[branch].Lessons) == 0 || !v.isEmpty() {
			continue
		}
		d, err := p.draftOf(name, v)
		if err != nil {
			return err
		}
		if err := p.apply(name, pruneEvent{branch: branch, draft: d}); err != nil {
			return err
		}
	}
	return nil
}

// deleteSkill removes a skill and all that the store says of it. The repository goes last, so that a kill leaves nothing behind.
func (p *pass) deleteSkill(name string, edit library.Edit) error {
	err := errors.Join(
		p.installer.RewriteEdits(name, edit.File), p.store.Exposures().Delete(name),
		dropEdits(p.store, func(e store.MemberEdit) bool { return e.Skill == name }))
	if _, written := domain.WrittenName(p.shelf.skills[name].latest().Topic); written { // a writer may have taken the name from the session
		err = errors.Join(err, p.store.ForgetSkillName(name))
	}
	if err != nil {
		return err
	}
	return p.apply(name, deleteEvent{})
}
