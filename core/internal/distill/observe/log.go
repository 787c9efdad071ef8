package observe

import (
	"fmt"
	"slices"
	"sync"

	"github.com/knack/knack/core/internal/domain"
)

// log gives a session's events. A restored session loads them only if a miner asks for more than its digest has.
type log struct {
	// load is nil for a session that was read from its events.
	load func() ([]domain.Event, error)
	// own holds the positions of the events that have knack's own text.
	own               []int
	prompts, commands int
	// packed holds the outputs that the digest keeps compressed.
	packed    string
	unpacking sync.Once

	mu  sync.Mutex
	err error
	// run has the events as they are stored. Dated lacks the times in the future, and minable also knack's own text.
	run            domain.Run
	dated, minable []domain.Event
	// kept holds the single events that were asked for, by position. The digest keeps them for the next time.
	kept      map[int]domain.Event
	keepsMore bool // than the stored digest
}

// IsRestored reports whether the session came from its digest.
func (s *Session) IsRestored() bool { return s.log.load != nil }

// Length returns the number of the session's events.
func (s *Session) Length() int { return s.End.Position() }

// loadLog fetches the events if they are not at hand. If it fails they are blank, and [Project.Err] tells. The caller holds the lock.
func (s *Session) loadLog() {
	l := &s.log
	if l.dated != nil || l.load == nil {
		return
	}
	if l.dated, l.err = l.load(); l.err == nil && len(l.dated) < s.Length() {
		l.err = fmt.Errorf("session %s changed while it was mined\nhint: try again, and run `knack check --repair` if this comes back", s.ID)
	}
	if l.err != nil {
		l.dated = make([]domain.Event, s.Length())
	}
	l.dated = l.dated[:s.Length()] // it may have grown while a model was asked
	l.run = domain.Run{Trajectory: s.Trajectory, Events: l.dated}
}

// Run returns the session with its events as they are stored. The caller must not change them.
func (s *Session) Run() (domain.Run, error) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.loadLog()
	return s.log.run, s.log.err
}

// Events returns the session's events, of which those with knack's own text are blank. It may have to load them, so a
// miner calls it only for a few sessions, or within [Recall].
func (s *Session) Events() []domain.Event {
	l := &s.log
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.loadLog(); len(l.own) == 0 {
		return l.dated
	}
	if l.minable == nil {
		l.minable = slices.Clone(l.dated)
		for _, i := range l.own {
			l.minable[i] = blanked(l.dated[i])
		}
	}
	return l.minable
}

// event returns the stored event at a position, and has the digest keep it.
func (s *Session) event(at int) domain.Event {
	l := &s.log
	l.mu.Lock()
	defer l.mu.Unlock()
	e, ok := l.kept[at]
	if !ok {
		if s.loadLog(); l.kept == nil {
			l.kept = map[int]domain.Event{}
		}
		e = l.run.Events[at]
		l.kept[at], l.keepsMore = e, true
	}
	return e
}

// Find returns the stored event that has an ID, and its position, which is -1 if there is none.
func (s *Session) Find(id string) (domain.Event, int) {
	at := s.positionOf(id)
	if at < 0 {
		return domain.Event{}, at
	}
	return s.event(at), at
}

func (s *Session) positionOf(id string) int {
	l := &s.log
	l.mu.Lock()
	defer l.mu.Unlock()
	for at := range l.kept {
		if l.kept[at].ID == id {
			return at
		}
	}
	s.loadLog()
	for at := range l.dated {
		if l.dated[at].ID == id {
			return at
		}
	}
	return -1
}

// Err returns the failure to load the session's events, if there was one.
func (s *Session) Err() error {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return s.log.err
}

// Err returns the first failure to load a session's events. Whatever was mined is then wrong, so check it before acting on that.
func (p *Project) Err() error {
	for _, s := range p.Sessions {
		if err := s.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Diff returns the lines that the edit changed.
func (e Edit) Diff() string { return e.Session.event(e.Position()).Diff }
