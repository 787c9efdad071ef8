package store

import (
	"sync"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/kv"
)

// replyLife is how long a model's reply is kept.
const replyLife = 30 * 24 * time.Hour

// Ledger holds what was spent on models each day, and their recent replies.
type Ledger struct {
	db      kv.DB
	ops     Operations
	spent   Table[domain.Spend]
	replies Table[string]
	// expiry is apart from replies so that a sweep need not read them.
	expiry Table[time.Time]

	mu    sync.Mutex
	swept time.Time
}

// Ledger returns the store's ledger.
func (s *Store) Ledger() *Ledger {
	return &Ledger{
		db:      s.db,
		ops:     s.Operations,
		spent:   Table[domain.Spend]{s.db, "model/spent/"},
		replies: Table[string]{s.db, "model/reply/"},
		expiry:  Table[time.Time]{s.db, "model/expiry/"},
	}
}

// Spent returns what was spent on a day.
func (l *Ledger) Spent(day string) (domain.Spend, error) {
	spent, _, err := l.spent.Get(day)
	return spent, err
}

// Spend is [Operations.AddSpending].
func (l *Ledger) Spend(day string, change domain.Spend, limit int) (before domain.Spend, added bool, _ error) {
	return l.ops.AddSpending(day, change, limit)
}

// Reply returns the reply that is kept under key, and whether there is one.
func (l *Ledger) Reply(key string) (string, bool, error) { return l.replies.Get(key) }

// KeepReply stores a reply. At most once a day, it also deletes those that have expired.
func (l *Ledger) KeepReply(key, reply string, now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.swept) >= 24*time.Hour {
		if err := l.forget(now.After); err != nil {
			return err
		}
		l.swept = now
	}
	text, err := l.replies.put(key, reply)
	if err != nil {
		return err
	}
	expiry, err := l.expiry.put(key, now.Add(replyLife))
	if err != nil {
		return err
	}
	return l.db.Write(text, expiry)
}

// ForgetReplies deletes every reply.
func (l *Ledger) ForgetReplies() error { return l.forget(func(time.Time) bool { return true }) }

func (l *Ledger) forget(due func(expiry time.Time) bool) error {
	expiries, err := l.expiry.All()
	if err != nil {
		return err
	}
	for key, expiry := range expiries {
		if !due(expiry) {
			continue
		}
		if err := l.db.Write(l.replies.delete(key), l.expiry.delete(key)); err != nil {
			return err
		}
	}
	return nil
}
