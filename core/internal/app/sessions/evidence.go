package sessions

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// EvidenceIndex looks up the events that lessons cite. A look-up that fails finds
// nothing, so check [EvidenceIndex.Err] before acting on what was not found.
type EvidenceIndex struct {
	store *store.Store
	mined map[domain.Ref]*observe.Session
	// runs holds the events of the other sessions that were asked about.
	runs map[domain.Ref][]domain.Event
	// stored holds the sessions that are known to be stored.
	stored map[domain.Ref]bool
	// failure points to the first error of a look-up.
	failure *error
}

// Err returns the first failure to read, if there was one.
func (x EvidenceIndex) Err() error { return *x.failure }

func (x EvidenceIndex) note(ref domain.Ref, err error) {
	if err != nil {
		*x.failure = cmp.Or(*x.failure, fmt.Errorf("read the evidence in session %s: %w", ref.ID, err))
	}
}

// NewEvidenceIndex returns an index that has some sessions at hand, and reads others when asked.
func NewEvidenceIndex(s *store.Store, mined []*observe.Session) EvidenceIndex {
	index := EvidenceIndex{s, make(map[domain.Ref]*observe.Session, len(mined)), map[domain.Ref][]domain.Event{}, make(map[domain.Ref]bool, len(mined)), new(error)}
	for _, session := range mined {
		index.mined[session.Ref], index.stored[session.Ref] = session, true
	}
	return index
}

// CitedBy returns an index that has at hand only the sessions that the lessons cite.
func (x EvidenceIndex) CitedBy(lessons []domain.Lesson) EvidenceIndex {
	cited := NewEvidenceIndex(x.store, nil)
	cited.stored = x.stored
	for _, l := range lessons {
		for _, e := range l.Evidence {
			ref := domain.Ref{Agent: e.Agent, ID: e.Trajectory}
			if session := x.mined[ref]; session != nil {
				cited.mined[ref] = session
			}
		}
	}
	return cited
}

func (x EvidenceIndex) locate(e domain.Evidence) (_ domain.Event, position int) {
	ref := domain.Ref{Agent: e.Agent, ID: e.Trajectory}
	if session := x.mined[ref]; session != nil {
		event, position := session.Find(e.Event)
		x.note(ref, session.Err())
		return event, position
	}
	if _, loaded := x.runs[ref]; !loaded {
		var run domain.Run
		t, stored, err := x.store.Trajectory(ref)
		if stored && err == nil {
			run, err = LoadRun(x.store, t)
		}
		x.note(ref, err)
		x.runs[ref] = run.Events
	}
	for i := range x.runs[ref] {
		if x.runs[ref][i].ID == e.Event {
			return x.runs[ref][i], i
		}
	}
	return domain.Event{}, -1
}

// Event returns a cited event, and whether it is stored.
func (x EvidenceIndex) Event(e domain.Evidence) (domain.Event, bool) {
	event, position := x.locate(e)
	return event, position >= 0
}

// CitesLost reports whether a lesson rests on a trajectory that the store no longer has.
func CitesLost(s *store.Store, lessons ...domain.Lesson) (bool, error) {
	return NewEvidenceIndex(s, nil).CitesLost(lessons...)
}

// CitesLost is as the function [CitesLost], but asks the store about no session that it has found before.
func (x EvidenceIndex) CitesLost(lessons ...domain.Lesson) (bool, error) {
	for _, l := range lessons {
		for _, e := range l.Evidence {
			if e.Role == domain.Noted {
				continue // mining withdraws a line whose note is gone
			}
			ref := domain.Ref{Agent: e.Agent, ID: e.Trajectory}
			if x.stored[ref] {
				continue
			}
			if _, stored, err := x.store.Trajectory(ref); err != nil {
				return false, fmt.Errorf("read the evidence in session %s: %w", e.Trajectory, err)
			} else if !stored {
				return true, nil
			}
			x.stored[ref] = true
		}
	}
	return false, nil
}

// Atom returns the ID of the atom that holds the event, or else that of its trajectory.
func (x EvidenceIndex) Atom(e domain.Evidence) string {
	ref := domain.Ref{Agent: e.Agent, ID: e.Trajectory}
	_, position := x.locate(e)
	atoms, _, err := x.store.Atoms(ref)
	x.note(ref, err)
	if i := slices.IndexFunc(atoms, func(a domain.Atom) bool { return a.From <= position && position < a.To }); i >= 0 {
		return atoms[i].ID
	}
	return ref.ID
}
