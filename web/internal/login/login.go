// Package login keeps browsers' sessions, the one-time codes that start them, and what a visitor's next page is to show.
// Each is stored under a digest of its secret and encrypted with it, so whoever reads the store can use none of them.
package login

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
)

// How long a code, a session and a note last.
const (
	CodeLife    = 15 * time.Minute
	SessionLife = 30 * 24 * time.Hour
	noteLife    = time.Hour
)

// perToken bounds the sessions of one token, and the codes. A further one ends the oldest.
const perToken = 32

// Store holds values that expire. It is safe for concurrent use.
type Store interface {
	// Put keeps a value for a while. Of one owner's values, only the most that expire last are kept.
	Put(ctx context.Context, key, owner, value []byte, life time.Duration, most int) error
	// Get returns a value, or nil. Take also deletes it, and only one caller gets it.
	Get(ctx context.Context, key []byte) ([]byte, error)
	Take(ctx context.Context, key []byte) ([]byte, error)
}

// Session is a signed-in browser.
type Session struct {
	// Token is the secret that it signed in with, to be checked at each request. It is empty for the hub's owner.
	Token string
}

// Sessions is safe for concurrent use.
type Sessions struct{ Store Store }

// Code returns one that signs the hub's owner in, once.
func (s Sessions) Code(ctx context.Context) (code string, expires time.Time, _ error) {
	code = rand.Text()
	return code, time.Now().Add(CodeLife), s.put(ctx, slot{"code", code}, "", "", CodeLife)
}

// Redeem spends a code, and returns the ID of the owner's new session.
func (s Sessions) Redeem(ctx context.Context, code string) (id string, ok bool, err error) {
	if _, ok, err = (slot{"code", code}).read(ctx, s.Store.Take); !ok {
		return "", false, err
	}
	id, err = s.Start(ctx, "")
	return id, err == nil, err
}

// Start returns the ID of a new session for a token that the caller has checked.
func (s Sessions) Start(ctx context.Context, token string) (id string, _ error) {
	id = rand.Text() + "." + rand.Text() // see Split
	return id, s.put(ctx, slot{"session", id}, token, token, SessionLife)
}

// Find returns the session that has an ID. A token has no dot, and is not looked up.
func (s Sessions) Find(ctx context.Context, id string) (_ Session, ok bool, _ error) {
	if !strings.Contains(id, ".") {
		return Session{}, false, nil
	}
	token, ok, err := slot{"session", id}.read(ctx, s.Store.Get)
	return Session{token}, ok, err
}

// End signs a session out.
func (s Sessions) End(ctx context.Context, id string) error {
	_, _, err := slot{"session", id}.read(ctx, s.Store.Take)
	return err
}

// LeaveNote keeps a text for the visitor who has a credential, in place of any other.
func (s Sessions) LeaveNote(ctx context.Context, credential, text string) error {
	return s.put(ctx, slot{"note", credential}, credential, text, noteLife)
}

// TakeNote returns a visitor's note once, or else "".
func (s Sessions) TakeNote(ctx context.Context, credential string) (string, error) {
	text, _, err := slot{"note", credential}.read(ctx, s.Store.Take)
	return text, err
}

// FormToken returns what a visitor's forms must send back. Only one who has the credential can work it out.
func FormToken(credential string) string {
	return hex.EncodeToString(slot{"form", credential}.derive("token"))
}

// slot is the place in the store of one kind of value for one secret.
type slot struct{ kind, secret string }

// derive returns a digest for one purpose, which tells nothing of those for others. Secrets are random, so a slow hash would add nothing.
func (s slot) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(s.secret))
	mac.Write([]byte(s.kind + " " + purpose))
	return mac.Sum(nil)
}

func (s slot) cipher() (cipher.AEAD, error) {
	block, err := aes.NewCipher(s.derive("cipher"))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s Sessions) put(ctx context.Context, at slot, owner, value string, life time.Duration) error {
	aead, err := at.cipher()
	if err != nil {
		return err
	}
	return s.Store.Put(ctx, at.derive("key"), slot{at.kind, owner}.derive("owner"), aead.Seal(nil, nil, []byte(value), nil), life, perToken)
}

func (s slot) read(ctx context.Context, fetch func(context.Context, []byte) ([]byte, error)) (value string, ok bool, _ error) {
	sealed, err := fetch(ctx, s.derive("key"))
	if err != nil || sealed == nil {
		return "", false, err
	}
	aead, err := s.cipher()
	if err != nil {
		return "", false, err
	}
	plain, err := aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return "", false, fmt.Errorf("a stored %s is damaged: %w", s.kind, err)
	}
	return string(plain), true, nil
}
