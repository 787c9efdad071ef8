package store

import (
	"encoding/hex"
	"time"
)

// Token is what is kept of an API token.
type Token struct {
	// Digest is the SHA-256 of the secret.
	Digest  []byte    `json:"digest"`
	Role    string    `json:"role"`
	Tenant  string    `json:"tenant"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
}

// Tokens holds the API's tokens. The key is the token's name, or "tenant/name" outside the default tenant.
func (s *Store) Tokens() Table[Token] { return Table[Token]{s.db, "token/"} }

// revoked lists the digests of the revoked tokens, in hexadecimal, so that a restore does not bring them back.
func (s *Store) revoked() Table[struct{}] { return Table[struct{}]{s.db, "revoked-token/"} }

// Revoke deletes the token under key, and remembers its digest.
func (s *Store) Revoke(key string, token Token) error {
	mark, err := s.revoked().put(hex.EncodeToString(token.Digest), struct{}{})
	if err != nil {
		return err
	}
	return s.db.Write(mark, s.Tokens().delete(key))
}
