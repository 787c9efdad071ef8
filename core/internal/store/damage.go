package store

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/chunk"
	"github.com/knack/knack/core/internal/store/kv"
)

// anyTable is a [Table] of whatever kind.
type anyTable interface {
	// keyPrefix starts each of its keys.
	keyPrefix() string
	// blank returns a pointer to a record to decode into.
	blank() any
}

func (t Table[T]) keyPrefix() string { return t.prefix }
func (t Table[T]) blank() any        { return new(T) }

// irreplaceable lists the tables, other than the events, whose records cannot be rebuilt.
func (s *Store) irreplaceable() []anyTable {
	l := s.Ledger()
	return []anyTable{
		s.trajectories, s.Notes, s.Lives, s.Registry, s.Ignored, s.Rejected, s.Dismissed(), s.Exposures(), s.Forgotten(), s.ForgottenPeople(),
		s.Tokens(), s.revoked(), s.auditEntries(), s.counts(), l.spent, l.expiry,
		s.Team(), s.Members(), s.MemberEdits(), s.SentRules(), s.RejectedEdits(), s.marks(), s.inbox(), s.memberships(), s.Sent(), s.LeftHubs(),
		s.ForgottenEvents(), s.ErasedLines(), s.Unscrubbed(), s.Groupings(), s.exportKey(),
	}
}

// renewable lists the tables whose records can be rebuilt. Some also hold a model's work, so intact records must be kept.
func (s *Store) renewable() []anyTable {
	return []anyTable{
		s.Sources, s.Skipped(), s.changed, s.Unmined, s.Began, s.traces, s.Projects, s.atoms, s.Uses, s.Buffers, s.Ledger().replies,
		s.Redaction(), s.Cleaned(), s.Masked(), s.Repositories(), s.Regrouping(),
		s.Memories(), s.observed(), s.digests(), s.Mined, s.Recurring, s.Activity(), s.WentLive(), Surveys[struct{}](s), s.Offers(), s.Kept(), s.ErasedByHub(),
		s.passageTable(), s.vectorTable(), s.embeddedTable(), s.skillVectorTable(), s.spaceTable(),
	}
}

// Damaged returns the keys of the records that cannot be decoded: those that can be made again, and those that cannot.
func (s *Store) Damaged() (renewable, lost []string, err error) {
	if renewable, err = s.damagedIn(s.renewable()); err == nil {
		lost, err = s.damagedIn(s.irreplaceable())
	}
	return renewable, lost, err
}

func (s *Store) damagedIn(tables []anyTable) (keys []string, _ error) {
	for _, t := range tables {
		err := s.db.Scan(t.keyPrefix(), func(key string, value []byte) error {
			if json.Unmarshal(value, t.blank()) != nil {
				keys = append(keys, key)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// DropDamaged deletes the renewable records that cannot be decoded. One that only serves as a flag is written again instead.
func (s *Store) DropDamaged() error {
	keys, err := s.damagedIn(s.renewable())
	if err != nil {
		return err
	}
	for _, key := range keys {
		if ref, isMark := strings.CutPrefix(key, s.changed.prefix); isMark {
			agent, id, _ := strings.Cut(ref, "/")
			err = s.changed.Put(ref, domain.Ref{Agent: agent, ID: id})
		} else if what, isMark := strings.CutPrefix(key, s.Began.prefix); isMark {
			err = s.Began.Put(what, true)
		} else {
			err = s.db.Write(kv.Change{Key: key})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Salvage drops the damaged chunks of a trajectory, and returns the paths of its logs. The next read of those logs replaces the
// remaining events.
func (s *Store) Salvage(ref domain.Ref) (logs []string, _ error) {
	s.updating.Lock()
	defer s.updating.Unlock()
	record, _, err := s.trajectories.Get(ref.Key())
	if err != nil {
		return nil, err
	}
	packed, err := s.chunks(ref)
	if err != nil {
		return nil, err
	}
	var sound []domain.Event
	for _, one := range packed {
		events, _ := chunk.Decode(one) // a damaged one gives none
		sound = append(sound, events...)
	}
	changes := record.dropChunks()
	changes = append(changes, record.addChunks(domain.Latest(sound))...)
	logs, record.Revision = slices.Sorted(maps.Keys(record.Logs)), "salvaged"
	for _, path := range logs {
		changes = append(changes, s.Sources.delete(path))
	}
	put, err := s.trajectories.put(ref.Key(), record)
	mark, markErr := s.changed.put(ref.Key(), ref)
	if err := errors.Join(err, markErr); err != nil {
		return nil, err
	}
	return logs, s.db.Write(append(changes, put, mark)...)
}

// Unmine makes the next pass mine every project from scratch, with no cached results.
func (s *Store) Unmine() error {
	trajectories, err := s.Catalogue()
	if err != nil {
		return err
	}
	ids := map[string]bool{}
	for _, t := range trajectories {
		ids[t.Project] = true
	}
	for _, prefix := range []string{s.Mined.prefix, s.Recurring.prefix, s.Activity().prefix, Surveys[struct{}](s).prefix} {
		keys, err := Table[struct{}]{s.db, prefix}.Keys()
		if err != nil {
			return err
		}
		for _, id := range keys {
			ids[id] = true
		}
	}
	for id := range ids {
		if err := s.db.Write(s.markUnmined(id)); err != nil {
			return err
		}
	}
	if err := errors.Join(s.observed().Clear(), s.digests().Clear()); err != nil {
		return err
	}
	return s.Offers().Clear()
}
