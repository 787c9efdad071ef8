package sessions

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// forgottenLogs takes hashes of the events of forgotten sessions as their logs are read.
// A session may go on after it is forgotten, and a fork must not bring those events back.
type forgottenLogs struct {
	list IgnoreList
	mu   sync.Mutex
	seen map[domain.Ref]*newHashes
}

// newHashes are those of one session that are not on record yet.
type newHashes struct {
	set map[uint64]bool
	// own says that they follow an event that is on record, so none is history that the session copied from another.
	own bool
}

func (f *forgottenLogs) add(h domain.Header, events []domain.Event) {
	if !f.list.isForgotten(h) {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	found := f.seen[h.Ref]
	if found == nil {
		found = &newHashes{set: map[uint64]bool{}}
		f.seen[h.Ref] = found
	}
	for i := range events {
		for _, hash := range erasure.Fingerprints(h, events[i:i+1]) {
			if !f.list.Repeats[hash] {
				found.set[hash] = true
			} else if !found.own {
				found.own, found.set = true, map[uint64]bool{}
			}
		}
	}
}

// save puts the new hashes on record.
func (f *forgottenLogs) save(s *store.Store) error {
	if err := f.dropCopied(s); err != nil {
		return err
	}
	for ref, found := range f.seen {
		if len(found.set) == 0 {
			continue
		}
		known, noted, err := s.ForgottenEvents().Get(ref.Key())
		if err == nil && noted && len(known) == 0 {
			// This is the first reading since an upgrade, in which other logs may bring back an erased line that an agent had loaded.
			err = s.WantScrub(ref)
		}
		if err != nil {
			return err
		}
		if err := s.ForgottenEvents().Put(ref.Key(), slices.AppendSeq(known, maps.Keys(found.set))); err != nil {
			return err
		}
	}
	return nil
}

// dropCopied leaves out the events that a stored session has too: a forgotten fork must not cost its origin any.
func (f *forgottenLogs) dropCopied(s *store.Store) error {
	unsure := map[string][]*newHashes{} // by agent
	for ref, found := range f.seen {
		if !found.own && len(found.set) > 0 {
			unsure[ref.Agent] = append(unsure[ref.Agent], found)
		}
	}
	if len(unsure) == 0 {
		return nil
	}
	trajectories, err := s.Trajectories()
	if err != nil {
		return err
	}
	for _, t := range trajectories {
		if len(unsure[t.Agent]) == 0 || f.list.isForgotten(t.Header) {
			continue
		}
		events, err := s.Events(t.Ref)
		if err != nil && !errors.Is(err, store.ErrDamagedEvents) { // mining reports the damage
			return err
		}
		for _, hash := range erasure.Fingerprints(t.Header, events) {
			for _, found := range unsure[t.Agent] {
				delete(found.set, hash)
			}
		}
	}
	return nil
}
