package store

import (
	"context"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/kv"
)

// Operations are the changes that requests make beside a pass, and so from any process at any time. Each is atomic.
// All other records are written by whoever holds the home's lock.
type Operations interface {
	// Refresh makes all that other processes have written so far visible here. Without it, a read may be out of date.
	Refresh(context.Context) error
	// HoldWrites lets the holder of the lock save round trips: until release, writes may wait in memory for a later one, or
	// for [Store.Sync]. This process reads them at once, and they are stored in order.
	HoldWrites() (release func() error)

	// AcceptUpload calls screen, puts what it returns in the inbox, and returns the mark of a receipt once that is durable.
	// It never overlaps a pause, though screen may be called again for that.
	AcceptUpload(screen func() (Upload, error)) (Mark, error)
	// PauseUploads waits for the uploads in progress, and holds up others until resume is called. It needs the lock.
	PauseUploads() (resume func(), _ error)
	// Uploads counts the uploads that needed a pass, and those of them that a finished pass has taken.
	Uploads() (received, learnt int64, _ error)
	// OldestUpload returns the age of the oldest upload that no finished pass has taken, or zero.
	OldestUpload() (time.Duration, error)
	// NoteTaking records that a pass is about to empty the inbox, and returns the count of uploads for NoteLearnt.
	NoteTaking() (received int64, _ error)
	// NoteLearnt records that a pass has finished which began after so many uploads were received.
	NoteLearnt(received int64) error
	// PutMember records a member's sync.
	PutMember(name string, m Member) error
	// SessionBytes returns the size of all stored events, with those in the inbox.
	SessionBytes() (int64, error)

	// AddToken stores a token durably, unless its key is taken.
	AddToken(key string, t Token) (added bool, _ error)
	// AppendAudit gives an entry the next ID, and keeps it durably.
	AppendAudit(AuditEntry) error
	// AddSpending durably adds to what was spent on models in a day, unless its tokens would then be more than limit.
	AddSpending(day string, change domain.Spend, limit int) (before domain.Spend, added bool, _ error)

	// UpdateRecord replaces a record, which is nil if it is missing, by what change makes of it. Change may be called again.
	UpdateRecord(key string, change func([]byte) ([]byte, error)) error
	// EraseDeleted removes the traces of deleted records, as far as the database allows.
	EraseDeleted(context.Context) error
}

// Shared is a database that several processes use at once.
type Shared interface {
	kv.DB
	Operations
	// Follow has changed called with the keys that were written other than through [kv.DB.Write]. All says that any may have been.
	Follow(changed func(keys []string, all bool))
}

// Upload is what is kept of a member's request.
type Upload struct {
	Parcels []PackedParcel
	// NeedsPass says that it brought something to learn from.
	NeedsPass bool
}

// Mark is an upload's number in a series of receipts. A series has a random name, and ends with its process. A store that was
// restored from a backup therefore knows only the marks given before the backup, which tells members when to send all again.
type Mark struct {
	Series string
	Number int
}

// KnowsMark reports whether the store has lost no upload up to a mark, and wants none of them again.
func (s *Store) KnowsMark(m Mark) (bool, error) {
	last, _, err := s.marks().Get(m.Series)
	return m.Number <= last, err
}

// VoidMarks makes all marks unknown, so that every member sends everything again. Uploads must be paused.
func (s *Store) VoidMarks() error { return s.marks().Clear() }
