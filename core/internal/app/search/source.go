package search

import (
	"sync"
	"time"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/split"
	"github.com/knack/knack/core/internal/store"
)

// storedSessions is the store, as the source of the full-text index.
type storedSessions struct {
	store *store.Store

	mu sync.Mutex
	// generation is that of the moment seen. While that lasts, an idle daemon need not open its store to ask for it.
	generation string
	seen       store.Moment
	// stamps are nil until they have been read in this generation.
	stamps map[string]uint64
}

// Generation implements [fulltext.Source].
func (s *storedSessions) Generation() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	return s.generation
}

func (s *storedSessions) refresh() {
	if now := s.store.Now(); now != s.seen || s.generation == "" {
		s.generation, s.seen, s.stamps = s.store.Generation(), now, nil
	}
}

// Stamps implements [fulltext.Source].
func (s *storedSessions) Stamps() (map[string]uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refresh(); s.stamps == nil {
		stamps, err := s.store.Stamps()
		if err != nil {
			return nil, err
		}
		s.stamps = stamps
	}
	return s.stamps, nil
}

// Session implements [fulltext.Source].
func (s *storedSessions) Session(key string) (none fulltext.Session, _ error) {
	outline, stored, err := s.store.Outline(domain.RefOf(key))
	if !stored || outline.Root == "" { // until it is identified, it may be an ignored project's
		return none, err
	}
	run, err := sessions.LoadRun(s.store, outline.Trajectory)
	if err != nil {
		return none, err
	}
	run.Observed = s.store.Observations(outline.Ref, distill.Version)
	session := fulltext.Session{Run: run, Atoms: atomsOf(outline, run), Failures: distill.Failures(run, time.Now()), Hidden: map[string]bool{}}
	for _, e := range run.Events {
		if distill.IsOwn(e) { // or an agent's search for an error would be found by the next one
			session.Hidden[e.ID] = true
		}
	}
	return session, nil
}

// Events implements [fulltext.Source].
func (s *storedSessions) Events(key string) ([]domain.Event, error) {
	t, stored, err := s.store.Trajectory(domain.RefOf(key))
	if !stored {
		return nil, err
	}
	run, err := sessions.LoadRun(s.store, t)
	return run.Events, err
}

// atomsOf returns a session's atoms, and does not wait for a model to split it.
func atomsOf(o store.Outline, run domain.Run) []domain.Atom {
	if o.Atoms == nil {
		return split.Atoms(run)
	}
	return o.Atoms
}
