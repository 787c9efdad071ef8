// Package login keeps browsers' sessions, and the one-time codes that start them.
// Both live in memory, so a restart signs everyone out.
package login

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"slices"
	"sync"
	"time"
)

// How long a code and a session last.
const (
	CodeLife    = 15 * time.Minute
	SessionLife = 30 * 24 * time.Hour
)

// perToken bounds the sessions of one token. A further one ends the oldest.
const perToken = 32

// Session is a signed-in browser.
type Session struct {
	// Token is the secret that it signed in with, to be checked at each request. It is empty for the hub's owner.
	Token   string
	expires time.Time
}

// digest keys the maps, so that the time of a look-up tells nothing of a secret.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// Sessions is ready to use, and safe for concurrent use.
type Sessions struct {
	mu    sync.Mutex
	codes map[digest]time.Time
	open  map[digest]Session
}

// Code returns one that signs the hub's owner in, once.
func (s *Sessions) Code() (code string, expires time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.codes == nil {
		s.codes = map[digest]time.Time{}
	}
	maps.DeleteFunc(s.codes, func(_ digest, at time.Time) bool { return time.Now().After(at) })
	code, expires = rand.Text(), time.Now().Add(CodeLife)
	s.codes[digestOf(code)] = expires
	return code, expires
}

// Redeem spends a code, and returns the ID of the owner's new session.
func (s *Sessions) Redeem(code string) (id string, ok bool) {
	s.mu.Lock()
	expires := s.codes[digestOf(code)]
	delete(s.codes, digestOf(code))
	s.mu.Unlock()
	if time.Now().After(expires) {
		return "", false
	}
	return s.Start(""), true
}

// Start returns the ID of a new session for a token that the caller has checked.
func (s *Sessions) Start(token string) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[digest]Session{}
	}
	var same []digest
	for key, session := range s.open {
		if time.Now().After(session.expires) {
			delete(s.open, key)
		} else if session.Token == token {
			same = append(same, key)
		}
	}
	if len(same) >= perToken {
		delete(s.open, slices.MinFunc(same, func(a, b digest) int { return s.open[a].expires.Compare(s.open[b].expires) }))
	}
	id = rand.Text() + "." + rand.Text() // see Split
	s.open[digestOf(id)] = Session{token, time.Now().Add(SessionLife)}
	return id
}

// Find returns the session that has an ID.
func (s *Sessions) Find(id string) (Session, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session := s.open[digestOf(id)]
	return session, time.Now().Before(session.expires)
}

// End signs a session out.
func (s *Sessions) End(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, digestOf(id))
}
