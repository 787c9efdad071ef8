package store

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"maps"
	"strings"
	"time"
)

// Removals are the decisions that a restore must not undo.
type Removals struct {
	revoked   map[string]struct{}
	forgotten map[string]Forgotten
	people    map[string]time.Time
	ignored   map[string]Ignored
	rejected  map[string]Rejection
	team      teamChoices
	// logged holds the time of each token name's last revocation in the audit log, which may be the only record of it. tokens holds
	// the tokens that are still valid.
	logged map[string]time.Time
	tokens map[string]Token
	erased erasures
}

// WithTenant adds the revocations in another tenant's audit log to the default tenant's removals, since the default tenant's
// store holds all tokens.
func (r Removals) WithTenant(name string, other Removals) Removals {
	logged := map[string]time.Time{}
	maps.Copy(logged, r.logged)
	for token, when := range other.logged {
		logged[name+"/"+token] = when
	}
	r.logged = logged
	return r
}

// Removals returns what has been revoked, forgotten, ignored, rejected and unshared. With an error it still returns all that it could read.
func (s *Store) Removals() (r Removals, _ error) {
	var errs [8]error
	r.revoked, errs[0] = salvage(s.revoked())
	r.forgotten, errs[1] = salvage(s.Forgotten())
	r.people, errs[2] = salvage(s.ForgottenPeople())
	r.ignored, errs[3] = salvage(s.Ignored)
	r.tokens, errs[4] = salvage(s.Tokens())
	r.logged, errs[5] = s.loggedRevocations()
	r.rejected, errs[6] = salvage(s.Rejected)
	r.team, errs[7] = s.teamChoices()
	erased, err := s.erasures()
	r.erased = erased
	return r, errors.Join(append(errs[:], err)...)
}

func (s *Store) loggedRevocations() (map[string]time.Time, error) {
	entries, err := salvage(s.auditEntries())
	last := map[string]time.Time{}
	for _, e := range entries {
		if name, named := strings.CutPrefix(e.Target, "name="); named && e.Action == "DELETE /tokens/:name" && !e.Failed && e.Time.After(last[name]) {
			last[name] = e.Time
		}
	}
	return last, err
}

// revokes reports whether the token that a backup has under key has been revoked.
func (r Removals) revokes(key string, token Token) bool {
	_, revoked := r.revoked[hex.EncodeToString(token.Digest)]
	when, logged := r.logged[key]
	return revoked || (logged && !when.Before(token.Created) && !bytes.Equal(r.tokens[key].Digest, token.Digest))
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
	if len(r.forgotten)+len(r.ignored)+len(r.people) > 0 {
		if err := s.WantPurge(); err != nil {
			return err
		}
	}
	if err := errors.Join(s.keepMembership(r.team), s.keepApproval(r.team), s.rejectAgain(r.rejected)); err != nil {
		return err
	}
	for path, folder := range r.ignored {
		known, _, _ := s.Ignored.Get(path)
		folder.Path, folder.Swept = path, known.Swept // this store may still hold work that was done there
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
	return errors.Join(s.addErasures(r.erased), s.revokeAgain(r))
}

// rejectAgain stores the rejections that this store lacks, and has every project mined again if there are any.
func (s *Store) rejectAgain(rejected map[string]Rejection) error {
	missing := maps.Clone(rejected)
	maps.DeleteFunc(missing, func(id string, r Rejection) bool {
		_, known, _ := s.Rejected.Get(id) // a damaged record is replaced
		return known || r.Time.IsZero()   // one that was damaged in the home no longer says what it rejects
	})
	if len(missing) == 0 {
		return nil
	}
	projects, err := s.Projects.Keys()
	for _, id := range projects {
		err = cmp.Or(err, s.Unmined.Put(id, struct{}{}))
	}
	if err != nil {
		return err
	}
	for id, r := range missing {
		if err := s.Rejected.Put(id, r); err != nil {
			return err
		}
	}
	return nil
}

// forgetPersonAgain repeats the forgetting of a person, but keeps what they have done since with a new token.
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

func (s *Store) revokeAgain(r Removals) error {
	for digest := range r.revoked {
		if err := s.revoked().Put(digest, struct{}{}); err != nil {
			return err
		}
	}
	tokens, _ := salvage(s.Tokens()) // a damaged token admits nobody
	for key, token := range tokens {
		if r.revokes(key, token) {
			if err := s.Revoke(key, token); err != nil {
				return err
			}
		}
	}
	return nil
}
