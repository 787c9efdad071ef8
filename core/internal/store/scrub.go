package store

import (
	"errors"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// Unscrubbed holds the trajectories that were erased and that skills may still quote, by [domain.Ref.Key]. The value lists the
// erased events, and is empty if all were. The empty key says only that a scrub is due.
func (s *Store) Unscrubbed() Table[[]string] { return Table[[]string]{s.db, "pending/scrub/"} }

// WantScrub notes that some events of a trajectory, or with none given all of them, are about to be erased.
func (s *Store) WantScrub(ref domain.Ref, events ...domain.Event) error {
	ids, noted, err := s.Unscrubbed().Get(ref.Key())
	if len(events) == 0 || (noted && len(ids) == 0) {
		ids, events = nil, nil
	}
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	if err != nil {
		return err
	}
	if err := s.Unscrubbed().Put(ref.Key(), ids); err != nil {
		return err
	}
	return s.WantPurge()
}

// ForgottenEvents holds hashes of each forgotten trajectory's events, by [domain.Ref.Key].
func (s *Store) ForgottenEvents() Table[[]uint64] { return Table[[]uint64]{s.db, "forgotten-events/"} }

// ErasedLines holds digests of the lines that were erased from each project's skills, by its ID.
func (s *Store) ErasedLines() Table[[]string] { return Table[[]string]{s.db, "erased-lines/"} }

// ErasedByHub holds the [Store.ErasedLines] of the team's hub, as it last gave them.
func (s *Store) ErasedByHub() Table[[]string] { return Table[[]string]{s.db, "erased-by-hub/"} }

// ForgetSkillVectors deletes the vectors of the skills' texts. They are fetched again when needed.
func (s *Store) ForgetSkillVectors() error { return s.skillVectorTable().Clear() }

// ForgetSkillName takes a skill's name out of the audit log. The entries stay.
func (s *Store) ForgetSkillName(name string) error {
	entries, err := s.auditEntries().All()
	for key, e := range entries {
		fields := strings.Fields(e.Target)
		if i := slices.Index(fields, "name="+name); i >= 0 && strings.Contains(e.Action, "skill") {
			fields[i] = "name=(forgotten)"
			e.Target = strings.Join(fields, " ")
			err = errors.Join(err, s.auditEntries().Put(key, e))
		}
	}
	return err
}

// erasures are the parts of [Removals] that keep forgotten text from coming back.
type erasures struct {
	events       map[string][]uint64
	lines, byHub map[string][]string
}

func (s *Store) erasures() (e erasures, _ error) {
	var errs [3]error
	e.events, errs[0] = salvage(s.ForgottenEvents())
	e.lines, errs[1] = salvage(s.ErasedLines())
	e.byHub, errs[2] = salvage(s.ErasedByHub())
	return e, errors.Join(errs[:]...)
}

func (s *Store) addErasures(e erasures) (err error) {
	if len(e.lines)+len(e.byHub) > 0 {
		if err := s.WantPurge(); err != nil {
			return err
		}
	}
	for key, hashes := range e.events {
		err = errors.Join(err, s.ForgottenEvents().Put(key, hashes))
	}
	return errors.Join(err, addDigests(s.ErasedLines(), e.lines), addDigests(s.ErasedByHub(), e.byHub))
}

func addDigests(t Table[[]string], more map[string][]string) (err error) {
	for project, digests := range more {
		known, _, _ := t.Get(project) // a damaged record is replaced
		err = errors.Join(err, t.Put(project, slices.Compact(slices.Sorted(slices.Values(append(known, digests...))))))
	}
	return err
}
