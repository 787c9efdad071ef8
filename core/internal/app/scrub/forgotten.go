package scrub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// ScrubIsDue reports whether something was erased that the skills may still hold.
func (p *Pass) ScrubIsDue() (bool, error) {
	purging, err := p.Store.WantsPurge()
	pending, unread := p.Store.Unscrubbed().Keys()
	return !p.DryRun && (purging || len(pending) > 0), errors.Join(err, unread)
}

// ScrubErased takes what rested only on erased sessions out of the skills, their histories and the store.
// It runs after mining, which has shown which lines the other sessions still support. Advance mines the projects again.
func (p *Pass) ScrubErased(ctx context.Context, advance func(context.Context) error) error {
	if due, err := p.ScrubIsDue(); err != nil || !due {
		return err
	}
	if err := p.Store.Unscrubbed().Put("", nil); err != nil { // it outlasts the purge if a skill cannot be scrubbed
		return err
	}
	gone, err := p.erasedEvents()
	if err != nil {
		return err
	}
	rejected, err := p.Store.Rejected.All()
	if err != nil {
		return err
	}
	projects, err := p.namesByProject()
	errs := []error{err}
	for _, r := range rejected {
		if projects[r.Project] == nil {
			projects[r.Project] = []string{}
		}
	}
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		errs = append(errs, p.scrubProject(project, projects[project], gone, rejected))
	}
	for name := range p.Shelf.Damaged {
		errs = append(errs, fmt.Errorf("%s cannot be read, so it may still hold what was erased", name))
	}
	if err := errors.Join(errs...); err != nil {
		p.PutOff("", err)
	} else if err := errors.Join(dropForgottenSenders(p.Store), p.Store.WantPurge()); err != nil {
		return err
	} else if err := p.Store.Unscrubbed().Clear(); err != nil {
		return err
	}
	// Sessions that had loaded an erased line have changed, and a project may have lost a skill.
	if err := p.sessions.Identify(ctx); err != nil {
		return err
	}
	return advance(ctx)
}

// namesByProject groups the skills by project. For one that has no branch, only its history names the project.
func (p *Pass) namesByProject() (map[string][]string, error) {
	projects := map[string][]string{}
	names, err := p.namesWithHistory()
	for _, name := range names {
		project := p.Shelf.Skills[name].Latest().Project
		if len(p.Shelf.Skills[name]) == 0 {
			history, unread := p.svc.library.Revisions(name)
			if err = errors.Join(err, unread); len(history) == 0 {
				continue
			}
			project = history[0].Project
		}
		projects[project] = append(projects[project], name)
	}
	return projects, err
}

// erasedEvents returns a test of whether a cited event was forgotten, or deleted by an ignore.
func (p *Pass) erasedEvents() (func(domain.Evidence) bool, error) {
	erased, err := p.Store.Unscrubbed().All()
	forgotten, unread := p.Store.Forgotten().Keys()
	for _, key := range forgotten {
		erased[key] = nil
	}
	return func(e domain.Evidence) bool {
		events, found := erased[domain.Ref{Agent: e.Agent, ID: e.Trajectory}.Key()]
		return found && (len(events) == 0 || slices.Contains(events, e.Event))
	}, errors.Join(err, unread)
}

// scrubProject changes the histories last, since they are what tells it the erased words.
func (p *Pass) scrubProject(project string, names []string, gone func(domain.Evidence) bool, rejected map[string]store.Rejection) error {
	histories := map[string][]domain.Revision{}
	for _, name := range names {
		history, err := p.svc.library.Revisions(name)
		if err != nil {
			return err
		}
		// A skill that only the person has written rests on no session.
		if slices.ContainsFunc(history, func(rev domain.Revision) bool { return len(rev.Lessons) > 0 || rev.Written != "" }) {
			histories[name] = history
		}
	}
	evidence := sessions.NewEvidenceIndex(p.Store, nil)
	s, err := p.newScrubber(project, histories, gone, evidence)
	if err = errors.Join(err, evidence.Err()); err != nil {
		return err
	}
	if digests := s.Erased(); len(digests) > 0 {
		if err := p.Store.ErasedLines().Put(project, digests); err != nil {
			return err
		}
		if err := errors.Join(p.Store.ForgetSkillVectors(), p.scrubLoads(s, project)); err != nil {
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
	return errors.Join(err, evidence.Err())
}

func (p *Pass) newScrubber(id string, histories map[string][]domain.Revision, gone func(domain.Evidence) bool, evidence sessions.EvidenceIndex) (*erasure.Scrubber, error) {
	project := erasure.Project{Gone: gone, Event: evidence.Event, Lines: skillset.LineOf}
	var errs [6]error
	project.Revisions, errs[5] = p.editedRules(histories)
	for _, name := range slices.Sorted(maps.Keys(histories)) {
		project.Revisions = append(project.Revisions, histories[name]...)
		if live := p.Shelf.Skills[name][domain.Main]; live.Upstream != nil {
			project.Offered = append(project.Offered, erasure.Digests(domain.Revision{Files: live.Upstream.Files})...)
		}
	}
	var notes domain.Notes
	var m store.Membership
	var goneBlocks map[string][]string
	project.Erased, _, errs[0] = p.Store.ErasedLines().Get(id)
	project.ErasedByHub, _, errs[1] = p.Store.ErasedByHub().Get(id)
	notes, _, errs[2] = p.Store.Notes.Get(id)
	m, errs[3] = p.Store.Membership()
	project.GoneRules, goneBlocks, errs[4] = ForgottenRules(p.State, id)
	project.Unblock = func(l domain.Lesson) domain.Lesson { return skillset.WithoutBlocks(l, goneBlocks[l.ID]) }
	project.Shared = m.Shared[id] != ""
	for _, written := range notes.Skills {
		project.Descriptions = append(project.Descriptions, written.Description)
	}
	return erasure.New(project), errors.Join(errs[:]...)
}

// scrubRejection keeps the ID of an erased lesson, by which it stays rejected.
func (p *Pass) scrubRejection(s *erasure.Scrubber, id string, r store.Rejection) error {
	l, stays := s.Lesson(r.Lesson)
	if !stays {
		l = domain.Lesson{ID: l.ID, Kind: l.Kind, Text: "(forgotten)"}
	}
	if reflect.DeepEqual(l, r.Lesson) {
		return nil
	}
	r.Lesson = l
	return p.Store.Rejected.Put(id, r)
}

// scrubLoads takes the erased lines out of the stored sessions in which an agent read them.
// The person's own skills have no project, and are read in all.
func (p *Pass) scrubLoads(s *erasure.Scrubber, project string) error {
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return err
	}
	for _, t := range trajectories {
		if project != "" && t.Project != project {
			continue
		}
		events, err := p.Store.Events(t.Ref)
		if changed := s.Loads(events); err == nil && len(changed) > 0 {
			p.sessions.DropCached(t.Ref)
			err = p.Store.Overwrite(t.Ref, changed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Pass) scrubSkill(s *erasure.Scrubber, name string, history []domain.Revision) error {
	edit := library.Edit{File: s.File, Message: s.Text, Revision: func(rev domain.Revision) domain.Revision { return p.scrubRevision(s, name, rev) }}
	changed, somethingLeft := false, false
	for _, rev := range history {
		v := skillset.Version{Revision: edit.Revision(rev)}
		changed = changed || !reflect.DeepEqual(rev, v.Revision)
		somethingLeft = somethingLeft || !v.IsEmpty()
	}
	if changed && !somethingLeft {
		return p.deleteSkill(name, cmp.Or(p.Shelf.Skills[name].Latest().Topic, history[0].Topic), edit)
	}
	if life, known := p.Lives[name]; known {
		live := edit.Revision(p.Shelf.Skills[name][domain.Main].Revision).Lessons
		if err := p.lifecycle.Apply(name, lifecycle.Scrub{Scrubbed: s.Life(life, live)}); err != nil {
			return err
		}
	}
	before := maps.Clone(p.Shelf.Skills[name])
	if err := p.rewriteHistory(name, edit); err != nil {
		return err
	}
	if changed {
		p.Skipped = slices.DeleteFunc(p.Skipped, func(problem client.Problem) bool {
			return problem.Path == name && problem.Reason == lifecycle.EditedLineStays
		})
	}
	return p.dropEmptied(name, before)
}

// scrubRevision writes a version of knack's own afresh if it has lost something, since its title and description come from its lessons.
func (p *Pass) scrubRevision(s *erasure.Scrubber, name string, rev domain.Revision) domain.Revision {
	v := skillset.Version{Revision: s.Revision(rev)}
	if rev.Written == "" || (v.Written == rev.Written && len(v.Lessons) == len(rev.Lessons)) {
		return v.Revision
	}
	d, err := p.lifecycle.DraftOf(name, v)
	if d.Project.ID == "" && v.Project != "" {
		d.Project = domain.Project{ID: v.Project, Name: path.Base(v.Project)}
	}
	if d.Description == erasure.NoDescription {
		d.Description = ""
	}
	if written, _, unwritten := skillset.Compose(d, v, false); err == nil && unwritten == nil {
		return written
	}
	return v.Revision // it has lost the same lines, and is only less tidy
}

// dropEmptied removes the live, trial and waiting versions in which the scrub has left no lesson,
// and a waiting version that it has made the same as the live one.
func (p *Pass) dropEmptied(name string, before skillset.Skill) error {
	for _, branch := range []domain.Branch{domain.Review, domain.Staging, domain.Main} {
		v, ok := p.Shelf.Skills[name][branch]
		emptied := len(before[branch].Lessons) > 0 && v.IsEmpty()
		needless := branch == domain.Review && changesNothing(p.Shelf.Skills[name]) && !changesNothing(before)
		if !ok || (!emptied && !needless) {
			continue
		}
		d, err := p.lifecycle.DraftOf(name, v)
		if err != nil {
			return err
		}
		if err := p.lifecycle.Apply(name, lifecycle.Prune{Branch: branch, Draft: d}); err != nil {
			return err
		}
	}
	return nil
}

// changesNothing reports whether a skill's waiting version is the same as its live one.
func changesNothing(s skillset.Skill) bool {
	live, waiting := s[domain.Main], s[domain.Review]
	return skillset.SameLines(live.Lessons, waiting.Lessons) && skillset.SameFiles(live.Files, waiting.Files)
}

// deleteSkill removes a skill and all that the store says of it. The repository goes last, so that a kill leaves nothing behind.
func (p *Pass) deleteSkill(name, topic string, edit library.Edit) error {
	err := errors.Join(
		p.svc.installer.RewriteEdits(name, edit.File), p.Store.Exposures().Delete(name),
		DropEdits(p.Store, func(e store.MemberEdit) bool { return e.Skill == name }))
	if _, written := domain.WrittenName(topic); written { // a writer may have taken the name from the session
		err = errors.Join(err, p.Store.ForgetSkillName(name))
	}
	if err != nil {
		return err
	}
	return p.lifecycle.Apply(name, lifecycle.Delete{})
}
