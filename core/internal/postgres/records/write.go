package records

import (
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/store/kv"
)

// A pass makes about ten writes for each new session. It holds them back, and stores many sessions' writes as one transaction.
// A kill then loses the latest writes and keeps the earlier ones, as it does in Badger.

// The most that is held back. Other writes of the tenant wait while it is stored.
const (
	mostHeldRecords = 1000
	mostHeldBytes   = 8 << 20
)

// held is the writes that are not yet stored.
type held struct {
	// writing is held by each write, and guards the fields up to mu.
	writing sync.Mutex
	holding bool
	// lost is the error with which held writes were lost. No later write is stored, until holding ends.
	lost        error
	count, size int

	mu sync.RWMutex
	// records has nil for one that is deleted.
	records map[*table]map[string][]byte
	// sessions holds the sessions' records that were read or written while holding, and is nil at other times. A pass reads each
	// many times, and nobody else writes them.
	sessions *map[string][]byte
}

// mostKnownSessions bounds the memory that [held.sessions] takes.
const mostKnownSessions = 50_000

// session returns a session's record, which read gets from the database unless it is known.
func (h *held) session(key string, read func() ([]byte, error)) ([]byte, error) {
	var value []byte
	var isKnown bool
	h.mu.RLock()
	known := h.sessions
	if known != nil {
		value, isKnown = (*known)[key]
	}
	h.mu.RUnlock()
	if isKnown {
		return value, nil
	}
	value, err := read()
	if err != nil || known == nil {
		return value, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, written := (*known)[key]; !written && len(*known) < mostKnownSessions {
		(*known)[key] = value
	}
	return value, nil
}

// forgetSessions drops the records that are known, and says whether to keep others from now on.
func (h *held) forgetSessions(keepMore bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sessions = nil; keepMore {
		h.sessions = &map[string][]byte{}
	}
}

func (h *held) get(t *table, key string) (value []byte, isHeld bool) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	value, isHeld = h.records[t][key]
	return value, isHeld
}

func (h *held) withPrefix(t *table, prefix string) map[string][]byte {
	h.mu.RLock()
	defer h.mu.RUnlock()
	found := map[string][]byte{}
	for key, value := range h.records[t] {
		if strings.HasPrefix(key, prefix) {
			found[key] = value
		}
	}
	return found
}

func (h *held) add(in []*table, changes []kv.Change) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.records == nil {
		h.records = map[*table]map[string][]byte{}
	}
	for i, c := range changes {
		if h.records[in[i]] == nil {
			h.records[in[i]] = map[string][]byte{}
		}
		h.records[in[i]][c.Key] = c.Value
		if h.sessions != nil && in[i].name == sessionsTable {
			if len(*h.sessions) >= mostKnownSessions {
				h.sessions = &map[string][]byte{}
			}
			(*h.sessions)[c.Key] = c.Value
		}
		h.count, h.size = h.count+1, h.size+len(c.Value)
	}
}

// HoldWrites implements [store.Operations].
func (r *Records) HoldWrites() (release func() error) {
	h := &r.held
	h.writing.Lock()
	defer h.writing.Unlock()
	h.holding = true
	h.forgetSessions(true)
	return func() error {
		h.writing.Lock()
		defer h.writing.Unlock()
		err := r.flush()
		h.holding, h.lost = false, nil
		h.forgetSessions(false)
		return err
	}
}

// Write makes all of the changes or none.
func (r *Records) Write(changes ...kv.Change) (err error) {
	in, holdable := make([]*table, len(changes)), true
	for i, c := range changes {
		if in[i], err = tableOf(c.Key); err != nil {
			return err
		}
		holdable = holdable && in[i].holdable
	}
	h := &r.held
	h.writing.Lock()
	defer h.writing.Unlock()
	if h.lost != nil {
		return h.lost
	}
	if h.add(in, changes); h.holding && holdable && h.count < mostHeldRecords && h.size < mostHeldBytes {
		return nil
	}
	return r.flush()
}

// Sync stores the writes that are held back. All others are durable already.
func (r *Records) Sync() error {
	r.held.writing.Lock()
	defer r.held.writing.Unlock()
	return r.flush()
}

// flush needs the lock r.held.writing.
func (r *Records) flush() error {
	h := &r.held
	if h.count == 0 {
		return h.lost
	}
	var keys, followed []string
	for t, records := range h.records {
		for key := range records {
			if keys = append(keys, key); t.followed {
				followed = append(followed, key)
			}
		}
	}
	err := r.tenant.Commit(followed, func(batch *pgx.Batch) error {
		for t, records := range h.records {
			for key, value := range records {
				if err := t.queue(batch, r.tenant.ID, kv.Change{Key: key, Value: value}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	r.expire(followed, false)
	h.mu.Lock()
	h.records, h.count, h.size = nil, 0, 0
	h.mu.Unlock()
	if err != nil && h.holding {
		h.lost = err
		h.forgetSessions(false)
		r.follower(keys, false) // the store may have copies of what was lost
	}
	return err
}
