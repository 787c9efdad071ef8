package core

import (
	"errors"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify"
)

// mining is one project on its way from runs to lessons.
type mining struct {
	project  domain.Project
	runs     []domain.Run
	observed *distill.Observed
	evidence evidenceIndex
	rejected rejected
	findings []domain.Finding
	// mined are the distiller's lessons, and notes what a model has added.
	mined []domain.Lesson
	notes domain.Notes
}

// lessons returns the mined lessons with their explanations, and those of the model's that still stand.
func (m *mining) lessons(notes domain.Notes) []domain.Lesson {
	lessons := slices.Clone(m.mined)
	for i, l := range lessons {
		lessons[i].Why = notes.Why[l.ID]
	}
	for _, l := range notes.Lessons {
		l, err := m.observed.Weigh(l)
		if err == nil && !verify.Lesson(l, m.evidence.event).Refused() && !slices.ContainsFunc(m.mined, func(mined domain.Lesson) bool { return repeats(l, mined) }) {
			lessons = append(lessons, l)
		}
	}
	return slices.DeleteFunc(lessons, func(l domain.Lesson) bool { return !l.Personal && m.rejected.cover(m.project, l) })
}

// repeats reports whether a model's lesson says what another does.
func repeats(l, other domain.Lesson) bool {
	return l.SameClaim(other) || nearDuplicate(l.Text, other.Text)
}

// check verifies one of the model's edits, and returns it in the form that goes into a skill.
func (m *mining) check(e domain.Edit) (domain.Edit, error) {
	var findings verify.Findings
	switch {
	case e.Add != nil:
		var l domain.Lesson
		if l, findings = verify.Proposed(*e.Add, m.evidence.event); findings.Refused() {
			break
		}
		l, err := m.observed.Weigh(l)
		if err == nil && m.rejected.cover(m.project, l) {
			err = errors.New("the person rejected this lesson")
		}
		return domain.Edit{Add: &l}, err
	case e.Explain != "":
		i := slices.IndexFunc(m.mined, func(l domain.Lesson) bool { return l.ID == e.Explain && l.Kind != domain.Rule })
		if i < 0 {
			return e, errors.New("neither a rule nor a lesson of yours takes an explanation")
		}
		e.Why, findings = verify.Reason(m.mined[i], e.Why, m.evidence.event)
	}
	if findings.Refused() {
		return e, errors.New(findings.String())
	}
	return e, nil
}

func (m *mining) apply(edits []domain.Edit) {
	for _, e := range edits {
		m.notes.Lessons = slices.DeleteFunc(m.notes.Lessons, func(l domain.Lesson) bool { return l.ID == e.Drop })
	}
	for _, e := range edits {
		if e.Explain != "" && m.notes.Why[e.Explain] == "" { // other words for the same reason would only make a revision
			m.notes.Why[e.Explain] = e.Why
		}
		if e.Add != nil && !slices.ContainsFunc(m.notes.Lessons, func(l domain.Lesson) bool {
			return repeats(*e.Add, l) || (l.File.Path != "" && l.File.Path == e.Add.File.Path)
		}) {
			m.notes.Lessons = append(m.notes.Lessons, *e.Add)
		}
	}
}

// remember keeps the latest refusals, which the model is shown so that it does not try them again.
func (m *mining) remember(refused []string) {
	const most = 8
	for _, line := range refused {
		if !slices.Contains(m.notes.Refused, line) {
			m.notes.Refused = append(m.notes.Refused, line)
		}
	}
	m.notes.Refused = m.notes.Refused[max(0, len(m.notes.Refused)-most):]
}

// loadNotes returns a project's notes, with maps that can be written to.
func loadNotes(s *store.Store, project string) (domain.Notes, error) {
	notes, _, err := s.Notes.Get(project)
	return joinNotes(domain.Notes{Faults: notes.Faults}, notes), err
}

func joinNotes(a, b domain.Notes) domain.Notes {
	a.Lessons, a.Refused = append(a.Lessons, b.Lessons...), append(a.Refused, b.Refused...)
	a.Why, a.Topics, a.Candidates, a.Asked = union(a.Why, b.Why), union(a.Topics, b.Topics), union(a.Candidates, b.Candidates), union(a.Asked, b.Asked)
	return a
}

func union[V any](a, b map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, b)
	maps.Copy(both, a)
	return both
}

// carryNotes moves the notes of each project that is gone to the one that it became, if any.
func carryNotes(s *store.Store, projects map[string]domain.Project, gone []string) error {
	for _, id := range gone {
		old, ok, err := s.Notes.Get(id)
		if err != nil {
			return err
		} else if !ok {
			continue
		}
		for _, heir := range slices.Sorted(maps.Keys(projects)) {
			if slices.Contains(gone, heir) || !projects[heir].WasKnownAs(id) {
				continue
			}
			notes, err := loadNotes(s, heir)
			if err == nil {
				err = s.Notes.Put(heir, joinNotes(notes, old))
			}
			if err != nil {
				return err
			}
		}
		if err := s.Notes.Delete(id); err != nil {
			return err
		}
	}
	return nil
}

// forgetModelWork deletes all that a model said of a project, since any of it may
// echo a trajectory that must be forgotten. Replies are not kept by project, so all go.
func forgetModelWork(s *store.Store, project string) error {
	return errors.Join(s.Notes.Delete(project), s.Ledger().ForgetReplies())
}
