// Package store keeps trajectories, and the state of each stage, in Badger or in a database that processes share.
//
// Each write is atomic by itself, and callers order theirs so that a stage that
// is killed can be run again: pending work is marked before its cause is
// recorded as handled, and cleared last.
package store

import (
	"errors"
	"fmt"
	"sync"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/kv"
)

// Format is the number of the layout below. A store with a greater one is refused.
const Format = 2

// BeganAdopting is the key in [Store.Began] that says a skill of the owner's has been adopted at some time.
const BeganAdopting = "adopt"

// BeganReading is the key in [Store.Began] that says a session has been stored which no member uploaded. Earlier releases did
// not write it.
const BeganReading = "read"

// Store is an open store. It is safe for concurrent use.
type Store struct {
	Operations

	// Sources holds the state of each log, by path.
	Sources Table[Source]
	// Projects holds each project by ID, and Mined what was last mined from it.
	Projects Table[domain.Project]
	Mined    Table[Mined]
	// Recurring holds each project's recurring failures and corrections, by its ID.
	Recurring Table[[]domain.Recurring]
	// Unmined lists the IDs of the projects whose trajectories changed since they were mined.
	Unmined Table[struct{}]
	// Notes holds what a model has added to each project.
	Notes Table[domain.Notes]
	// Buffers holds each skill's candidates, by the skill's name.
	Buffers Table[domain.Buffer]
	// Uses holds the skills that each root trajectory loaded, by its agent, a slash and its ID.
	Uses Table[[]domain.Use]
	// Lives holds what has been decided about each skill, by its name.
	Lives Table[domain.Life]
	// Began holds, under the key "install", that skills have been installed at some time. See also [BeganAdopting].
	Began Table[bool]
	// Deciding holds a flag under the empty key while the consequences of a person's decision may be unfinished.
	Deciding Table[bool]
	// Registry and Ignored hold folders, by path.
	Registry Table[Registered]
	Ignored  Table[Ignored]
	// Rejected holds the lessons that the person refused, by ID.
	Rejected Table[Rejection]

	db           kv.DB
	journal      *journal
	disk         *kv.Resting // nil unless it is in Badger
	trajectories Table[stored]
	traces       Table[domain.Traces]
	atoms        Table[[]domain.Atom]
	changed      Table[domain.Ref]
	catalogue    catalogue
	updating     sync.Mutex // held from reading a trajectory's record to writing it
}

func newStore(base kv.DB) *Store {
	db := newJournal(base)
	s := &Store{
		Sources:      Table[Source]{db, "source/"},
		Projects:     Table[domain.Project]{db, "project/"},
		Mined:        Table[Mined]{db, "mined/"},
		Recurring:    Table[[]domain.Recurring]{db, "recurring/"},
		Unmined:      Table[struct{}]{db, "pending/project/"},
		Notes:        Table[domain.Notes]{db, "notes/"},
		Buffers:      Table[domain.Buffer]{db, "buffer/"},
		Uses:         Table[[]domain.Use]{db, "uses/"},
		Lives:        Table[domain.Life]{db, "life/"},
		Began:        Table[bool]{db, "began/"},
		Deciding:     Table[bool]{db, "pending/decision"},
		Registry:     Table[Registered]{db, "registry/"},
		Ignored:      Table[Ignored]{db, "ignored/"},
		Rejected:     Table[Rejection]{db, "rejected/"},
		db:           db,
		journal:      db,
		trajectories: Table[stored]{db, "trajectory/"},
		traces:       Table[domain.Traces]{db, "traces/"},
		atoms:        Table[[]domain.Atom]{db, "atoms/"},
		changed:      Table[domain.Ref]{db, "pending/trajectory/"},
	}
	s.Operations = &alone{s: s}
	return s
}

// Open opens or creates the store in dir. Only one process may have it open.
func Open(dir string) (*Store, error) {
	disk, err := kv.OpenResting(dir)
	if err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	if err := upgrade(disk); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store in %s: %w", dir, err), disk.Close())
	}
	s := newStore(disk)
	s.disk = disk
	return s, nil
}

// OpenShared returns the store in a database that other processes use too.
func OpenShared(db Shared) (*Store, error) {
	if err := upgrade(db); err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	s := newStore(db)
	s.Operations, s.journal.shared = db, true
	db.Follow(s.journal.note)
	return s, nil
}

// Rest closes Badger until it is next needed, unless it is in use, since an open one wakes forty times a second. The small
// tables that the daemon polls stay readable from memory.
func (s *Store) Rest() error {
	if s.disk == nil {
		return nil
	}
	return s.disk.Rest(s.Registry.prefix, s.Ignored.prefix, s.Lives.prefix, s.memberships().prefix)
}

// InMemory returns an empty store that keeps nothing on disk.
func InMemory() *Store { return newStore(kv.NewOverlay(nil)) }

// Scratch returns a view of the store whose writes stay in memory.
func (s *Store) Scratch() *Store { return newStore(kv.NewOverlay(s.db)) }

// Sync makes all writes so far survive a loss of power.
func (s *Store) Sync() error { return s.db.Sync() }

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }
