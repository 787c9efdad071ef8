package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/kv"
)

// alone carries out the [Operations] on a database that no other process has open, where a mutex makes them atomic.
type alone struct {
	s *Store
	// intake is read-locked by uploads.
	intake           sync.RWMutex
	received, learnt atomic.Int64
	// mu is held from reading a record to writing it.
	mu     sync.Mutex
	series string
	// oldestWaiting and oldestTaken are when the oldest upload arrived that is in the inbox, and that an unfinished pass took from it.
	oldestWaiting, oldestTaken time.Time
}

func (*alone) Refresh(context.Context) error { return nil }
func (*alone) HoldWrites() func() error      { return func() error { return nil } }

func (a *alone) AcceptUpload(screen func() (Upload, error)) (Mark, error) {
	a.intake.RLock()
	defer a.intake.RUnlock()
	upload, err := screen()
	if err != nil {
		return Mark{}, err
	}
	mark, err := a.store(upload)
	if err != nil {
		return Mark{}, err
	}
	return mark, a.s.Sync()
}

// store writes an upload's parcels one at a time, since Badger limits the size of a transaction, and then its receipt.
func (a *alone) store(upload Upload) (Mark, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, p := range upload.Parcels {
		queue := Table[PackedParcel]{a.s.db, a.s.inbox().prefix + p.Header.Key() + "\x00"}
		waiting, err := queue.Keys()
		last := 0
		if err == nil && len(waiting) > 0 {
			_, err = fmt.Sscanf(waiting[len(waiting)-1], "%x", &last)
		}
		if err == nil {
			err = queue.Put(fmt.Sprintf("%08x", last+1), p)
		}
		if err != nil {
			return Mark{}, err
		}
	}
	if upload.NeedsPass {
		a.received.Add(1)
		a.oldestWaiting = cmp.Or(a.oldestWaiting, time.Now())
	}
	last, known, err := a.s.marks().Get(a.series)
	if err != nil {
		return Mark{}, err
	} else if !known { // this is the first, or the marks were voided
		a.series = rand.Text()
	}
	return Mark{a.series, last + 1}, a.s.marks().Put(a.series, last+1)
}

func (a *alone) PauseUploads() (func(), error) {
	a.intake.Lock()
	return a.intake.Unlock, nil
}

func (a *alone) Uploads() (received, learnt int64, _ error) {
	return a.received.Load(), a.learnt.Load(), nil
}

func (a *alone) OldestUpload() (time.Duration, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	return now.Sub(cmp.Or(a.oldestTaken, a.oldestWaiting, now)), nil
}

func (a *alone) NoteTaking() (int64, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.oldestTaken, a.oldestWaiting = cmp.Or(a.oldestTaken, a.oldestWaiting), time.Time{}
	return a.received.Load(), nil
}

func (a *alone) NoteLearnt(received int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.oldestTaken = time.Time{}
	a.learnt.Store(received)
	return nil
}

func (a *alone) PutMember(name string, m Member) error { return a.s.Members().Put(name, m) }

func (a *alone) SessionBytes() (size int64, _ error) {
	for _, prefix := range []string{"events/", a.s.inbox().prefix} {
		if err := a.s.db.Scan(prefix, func(_ string, value []byte) error {
			size += int64(len(value))
			return nil
		}); err != nil {
			return 0, err
		}
	}
	return size, nil
}

// durably runs change under the mutex, and then syncs.
func (a *alone) durably(change func() error) error {
	a.mu.Lock()
	err := change()
	if a.mu.Unlock(); err != nil {
		return err
	}
	return a.s.Sync()
}

func (a *alone) AddToken(key string, t Token) (added bool, err error) {
	err = a.durably(func() error {
		_, taken, err := a.s.Tokens().Get(key)
		if added = err == nil && !taken; !added {
			return err
		}
		return a.s.Tokens().Put(key, t)
	})
	return added, err
}

func (a *alone) AppendAudit(e AuditEntry) error {
	return a.durably(func() error {
		last, _, err := a.s.counts().Get("audit")
		if err != nil {
			return err
		}
		e.ID = last + 1
		entry, err := a.s.auditEntries().put(strconv.Itoa(e.ID), e)
		if err != nil {
			return err
		}
		count, err := a.s.counts().put("audit", e.ID)
		if err != nil {
			return err
		}
		return a.s.db.Write(entry, count)
	})
}

func (a *alone) AddSpending(day string, change domain.Spend, limit int) (before domain.Spend, added bool, err error) {
	spent := a.s.Ledger().spent
	err = a.durably(func() (err error) {
		before, _, err = spent.Get(day)
		if added = err == nil && before.Plus(change).Tokens() <= limit; !added {
			return err
		}
		return spent.Put(day, before.Plus(change))
	})
	return before, added, err
}

func (a *alone) UpdateRecord(key string, change func([]byte) ([]byte, error)) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	data, _, err := a.s.db.Get(key)
	if err == nil {
		data, err = change(data)
	}
	if err != nil {
		return err
	}
	return a.s.db.Write(kv.Change{Key: key, Value: data})
}

func (a *alone) EraseDeleted(ctx context.Context) error {
	if a.s.disk == nil {
		return nil
	}
	return a.s.disk.Rewrite(ctx)
}
