package writing

import (
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// CarryNotes moves the notes of each project that is gone to its successor, if it has one.
func CarryNotes(s *store.Store, projects map[string]domain.Project, gone []string) error {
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
			notes, _, err := s.Notes.Get(heir)
			if err == nil {
				err = s.Notes.Put(heir, notes.Join(old))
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

// Forget deletes what a model may have taken from a trajectory: each line that was written from it, the description of that
// line's skill, and all cached replies. A mined fix or rule then replaces such a line.
func Forget(s *store.Store, t domain.Trajectory) error {
	notes, ok, err := s.Notes.Get(t.Project)
	if err != nil {
		return err
	}
	if ok {
		if err := s.Notes.Put(t.Project, without(notes, t.Ref)); err != nil {
			return err
		}
	}
	return s.Ledger().ForgetReplies()
}

func without(notes domain.Notes, ref domain.Ref) domain.Notes {
	notes.Why, notes.Topics = nil, nil // nothing says which sessions these came from
	notes.Lessons = slices.DeleteFunc(notes.Lessons, func(l domain.Lesson) bool {
		if !slices.ContainsFunc(l.Evidence, func(e domain.Evidence) bool { return e.Agent == ref.Agent && e.Trajectory == ref.ID }) {
			return false
		}
		notes.Seen = nil // so that a model writes the line again, if other sessions show it
		notes.Weighed = slices.DeleteFunc(notes.Weighed, func(key string) bool { return slices.Contains(keysOf(l), key) })
		for i, skill := range notes.Skills {
			if domain.WrittenTopic(skill.Name) == l.Topic {
				notes.Skills[i].Description = ""
			}
		}
		return true
	})
	notes.Skills = slices.DeleteFunc(notes.Skills, func(skill domain.WrittenSkill) bool { // its name may come from the session
		return !slices.ContainsFunc(notes.Lessons, func(l domain.Lesson) bool { return l.Topic == domain.WrittenTopic(skill.Name) })
	})
	if len(notes.Lessons) == 0 {
		notes.Replied, notes.Skills, notes.Weighed = false, nil, nil
	}
	return notes
}
