package store

import (
	"cmp"
	"encoding/hex"
	"errors"
	"time"
)

// Removals are the decisions that a restore must not undo.
type Removals struct {
	revoked   map[string]struct{}
	forgotten map[string]Forgotten
	people    map[string]time.Time
	ignored   map[string]Ignored
}

// Removals returns what has been revoked, forgotten and ignored. With an error it still returns all that it could read.
func (s *Store) Removals() (r Removals, _ error) {
	var errs [4]error
	r.revoked, errs[0] = salvage(s.revoked())
	r.forgotten, errs[1] = salvage(s.Forgotten())
	r.people, errs[2] = salvage(s.ForgottenPeople())
	r.ignored, errs[3] = salvage(s.Ignored)
	return r, errors.Join(errs[:]...)
}

// salvage returns every record of a table. A damaged one is zero, since its key alone says what was removed.
func salvage[T any](t Table[T]) (map[string]T, error) {
	keys, err := t.Keys()
	all := make(map[string]T, len(keys))
	for _, key := range keys {
		record, _, unread := t.Get(key)
		all[key], err = record, cmp.Or(err, unread)
	}
	return all, err
}

// AddRemovals repeats another store's removals in this one. The next pass deletes the sessions that they cover.
func (s *Store) AddRemovals(r Removals) error {
	if len(r.forgotten)+len(r.ignored) > 0 {
		if err := s.WantPurge(); err != nil {
			return err
		}
	}
	for path, folder := range r.ignored {
		folder.Path = path
		if err := s.Ignored.Put(path, folder); err != nil {
			return err
		}
	}
	for key, record := range r.forgotten {
		// If this store has sent the session to a hub, it tells that hub. A damaged record counts as one that was sent.
		_, sent, unread := s.Sent().Get(key)
		record.Untold = record.Untold || sent || unread != nil
		if err := s.Forgotten().Put(key, record); err != nil {
			return err
		}
	}
	for name, when := range r.people {
		if err := s.forgetPersonAgain(name, when); err != nil {
			return err
		}
	}
	return s.revokeAgain(r.revoked)
}

// forgetPersonAgain keeps what the person has done since, with a new token.
func (s *Store) forgetPersonAgain(name string, when time.Time) error {
	known, _, _ := s.ForgottenPeople().Get(name) // a damaged record is replaced
	if known.After(when) {
		return nil
	}
	if member, _, _ := s.Members().Get(name); member.Synced.Before(when) { // a damaged record is deleted
		if err := s.Members().Delete(name); err != nil {
			return err
		}
	}
	edits, _ := salvage(s.MemberEdits()) // damage in the backup must not stop the restore; `knack check` reports it
	for id, edit := range edits {
		if edit.Member == name && edit.Time.Before(when) {
			if err := s.MemberEdits().Delete(id); err != nil {
				return err
			}
		}
	}
	return s.ForgottenPeople().Put(name, when)
}

func (s *Store) revokeAgain(digests map[string]struct{}) error {
	for digest := range digests {
		if err := s.revoked().Put(digest, struct{}{}); err != nil {
			return err
		}
	}
	tokens, _ := salvage(s.Tokens()) // a damaged token admits nobody
	for key, token := range tokens {
		if _, revoked := digests[hex.EncodeToString(token.Digest)]; revoked {
			if err := s.Tokens().Delete(key); err != nil {
				return err
			}
		}
	}
	return nil
}
