package visits

import (
	"context"
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/singleflight"

	"github.com/knack/knack/core/internal/postgres"
)

// Limit gives each key a number of turns a minute, over all processes. A minute's worth may come at once.
//
// A process takes a hundredth of them at a time, and remembers a refusal until it ends, so most requests need no query.
// The limit is therefore exact to within a hundredth for each process.
type Limit struct {
	db   *postgres.DB
	name string
	// batch is the number of turns that one query takes, and cost the time in which they come back.
	batch int
	cost  time.Duration

	asking singleflight.Group
	mu     sync.Mutex
	shares map[string]share
	swept  time.Time
}

// share is what the database last said of a key. It holds until ends. If refused, the key has no turn before then.
type share struct {
	turns   int
	refused bool
	ends    time.Time
}

// NewLimit returns the limit of a name. All processes must give it the same perMinute.
func NewLimit(db *postgres.DB, name string, perMinute int) *Limit {
	batch := max(1, perMinute/100)
	return &Limit{db: db, name: name, batch: batch, cost: time.Minute * time.Duration(batch) / time.Duration(perMinute), shares: map[string]share{}}
}

// Take uses up one of a key's turns. If it has none, Take returns the time until it has.
func (l *Limit) Take(ctx context.Context, key string) (wait time.Duration, _ error) {
	for {
		if wait, known := l.takeHere(key); known {
			return wait, nil
		}
		if _, err, _ := l.asking.Do(key, func() (any, error) { return nil, l.ask(ctx, key) }); err != nil {
			return 0, err
		}
	}
}

func (l *Limit) takeHere(key string) (wait time.Duration, known bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.shares[key]
	switch left := time.Until(s.ends); {
	case left > 0 && s.refused:
		return left, true
	case left > 0 && s.turns > 0:
		s.turns--
		l.shares[key] = s
		return 0, true
	}
	return 0, false
}

// ask takes a batch of turns from the database, or learns how long the key must wait.
func (l *Limit) ask(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second) // short, since the caller can count by itself
	defer cancel()
	digest := sha256.Sum256([]byte(l.name + "\x00" + key))
	var granted bool
	var wait time.Duration
	var batch pgx.Batch
	batch.Queue(`
		WITH taken AS (
			INSERT INTO rate_limits AS r VALUES ($1, now() + $2::interval)
			ON CONFLICT (key) DO UPDATE SET refilled = greatest(r.refilled, now()) + $2
			WHERE greatest(r.refilled, now()) + $2 <= now() + '1 minute'
			RETURNING 1)
		SELECT EXISTS (SELECT FROM taken), coalesce((SELECT refilled + $2 - now() - '1 minute' FROM rate_limits WHERE key = $1), $2)`, digest[:], l.cost).
		QueryRow(func(row pgx.Row) error { return row.Scan(&granted, &wait) })
	if l.sweep() {
		batch.Queue(`DELETE FROM rate_limits WHERE key = ANY (ARRAY(SELECT key FROM rate_limits WHERE refilled < now() FOR UPDATE SKIP LOCKED))`)
	}
	if err := l.db.Pool.SendBatch(ctx, &batch).Close(); err != nil {
		return l.db.Explain(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if granted {
		l.shares[key] = share{turns: l.batch, ends: time.Now().Add(time.Minute)}
	} else { // the query's wait is too short if another process took turns while it ran
		l.shares[key] = share{refused: true, ends: time.Now().Add(max(wait, 100*time.Millisecond))}
	}
	return nil
}

// sweep drops the shares that have ended, at most once a minute, and reports whether it did.
func (l *Limit) sweep() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.swept) < time.Minute {
		return false
	}
	l.swept = time.Now()
	maps.DeleteFunc(l.shares, func(_ string, s share) bool { return l.swept.After(s.ends) })
	return true
}
