// Package visits keeps what a hub's processes must share between requests: sign-ins and rate limits.
package visits

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/postgres"
)

// patience is the time that a request waits for a sign-in.
const patience = 5 * time.Second

// SignIns holds values that expire. Its user hashes the keys and encrypts the values.
type SignIns struct{ DB *postgres.DB }

// Put keeps a value for a while. Of one owner's values, only the most that expire last are kept.
func (s SignIns) Put(ctx context.Context, key, owner, value []byte, life time.Duration, most int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var batch pgx.Batch
	batch.Queue(`
		INSERT INTO sign_ins VALUES ($1, $2, $3, now() + $4::interval)
		ON CONFLICT (key) DO UPDATE SET sealed = excluded.sealed, expires = excluded.expires`, key, owner, value, life)
	batch.Queue(`
		DELETE FROM sign_ins WHERE key = ANY (ARRAY(
			SELECT key FROM sign_ins
			WHERE expires < now() OR key = ANY (ARRAY(SELECT key FROM sign_ins WHERE owner = $1 ORDER BY expires DESC OFFSET $2))
			FOR UPDATE SKIP LOCKED))`, owner, most)
	return s.DB.Explain(s.DB.Pool.SendBatch(ctx, &batch).Close())
}

// Get returns a value, or nil.
func (s SignIns) Get(ctx context.Context, key []byte) ([]byte, error) {
	return s.value(ctx, `SELECT sealed FROM sign_ins WHERE key = $1 AND expires > now()`, key)
}

// Take is [SignIns.Get], and deletes the value. Only one caller gets it.
func (s SignIns) Take(ctx context.Context, key []byte) ([]byte, error) {
	return s.value(ctx, `DELETE FROM sign_ins WHERE key = $1 AND expires > now() RETURNING sealed`, key)
}

func (s SignIns) value(ctx context.Context, query string, key []byte) (value []byte, _ error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := s.DB.Pool.QueryRow(ctx, query, key).Scan(&value)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return value, s.DB.Explain(err)
}
