// Package fulltext finds text in all that sessions hold. docs/search.md explains the ranking.
//
// An index holds words and where they are, and no text. [Find] has it propose places, and checks each against the session's
// events before it becomes a hit. [Index] is such an index in a SQLite file with FTS5, and package searchdb has one in PostgreSQL.
package fulltext

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"

	"github.com/knack/knack/core/internal/domain"
)

// Sessions reads sessions by their keys. It must be safe for concurrent use.
type Sessions interface {
	// Session reads a session for indexing. One that is gone is empty.
	Session(key string) (Session, error)
	// Events returns the events that the session's atoms refer to.
	Events(key string) ([]domain.Event, error)
}

// Source also tells an [Index] which sessions have changed.
type Source interface {
	Sessions
	// Generation quickly returns a text that changes whenever any stamp does, or "" if it cannot tell.
	Generation() string
	// Stamps lists all sessions, each with a number that changes whenever the session does.
	Stamps() (map[string]uint64, error)
}

// Session is what the index is told of a session.
type Session struct {
	domain.Run
	Atoms []domain.Atom
	// Failures holds each command that failed, by its event's ID.
	Failures map[string]domain.Cure
	// Hidden holds the IDs of the events that are not to be found.
	Hidden map[string]bool
}

// Index is the index in one folder. Its file is open only during a call. It is safe for concurrent use within one process.
type Index struct {
	dir    string
	source Source
	mu     sync.RWMutex
}

// New returns the index of source that is kept in dir. Nothing is read or written until it is used.
func New(dir string, source Source) *Index { return &Index{dir: dir, source: source} }

// Totals counts what the index holds.
type Totals struct {
	// Sessions counts those with anything to find.
	Sessions int `json:"sessions"`
	Atoms    int `json:"atoms"`
	Parts    int `json:"parts"`
	// Terms is the length of all summaries together.
	Terms int `json:"terms"`
}

// Status is what the index holds, and why it lacks any session.
type Status struct {
	Totals
	// Unread holds the error of each session that could not be read, by its key.
	Unread map[string]error
	// Behind counts the sessions whose changes are not indexed yet.
	Behind int
}

// Update makes the index agree with its source. If ctx ends, the work done so far is kept.
// Unlike a search, it always compares the stamps.
func (x *Index) Update(ctx context.Context) (Status, error) {
	return x.updateAndRead(ctx, func(Totals) error { return nil })
}

// Search brings the index up to date, and returns the best hit of each of the best sessions, best first.
// Vectors is nil unless the query has a vector.
func (x *Index) Search(ctx context.Context, q Query, vectors Vectors) (hits []Hit, _ Status, _ error) {
	var unread map[string]error
	read := func(totals Totals) error {
		f, err := x.open(ctx, "ro")
		if err != nil {
			return err
		}
		second, err := x.open(ctx, "ro")
		if err != nil {
			return errors.Join(err, f.close())
		}
		var meaning Meaning
		if vectors != nil {
			meaning, err = f.numbered(vectors)
		}
		if err == nil {
			hits, unread, err = Find(ctx, q, fileLists{f, second}, totals, meaning, x.source)
		}
		return errors.Join(err, f.close(), second.close())
	}
	if totals, done := x.readIfCurrent(read); done {
		return hits, Status{Totals: totals, Unread: unread}, nil
	}
	status, err := x.updateAndRead(ctx, read)
	maps.Copy(status.Unread, unread)
	return hits, status, err
}

// updateAndRead calls read once the index is up to date. If the index fails, it is built afresh and read is called once more.
func (x *Index) updateAndRead(ctx context.Context, read func(Totals) error) (Status, error) {
	status := Status{Unread: map[string]error{}}
	x.mu.Lock()
	defer x.mu.Unlock()
	generation := x.source.Generation() // first, so that it is out of date if a session changes while the stamps are read
	stamps, err := x.source.Stamps()
	if err != nil {
		return status, err
	}
	for range 2 {
		if err = x.update(ctx, generation, stamps, &status); err == nil {
			err = read(status.Totals)
		}
		if err == nil {
			return status, nil
		} else if ctx.Err() != nil {
			return status, ctx.Err()
		}
		err = errors.Join(err, os.RemoveAll(x.dir))
	}
	return status, fmt.Errorf("build the search index in %s: %w\nhint: see that the folder is writable and the disk has room", x.dir, err)
}

// readIfCurrent lets searches run side by side while nothing changes. It reports whether read was called and succeeded.
func (x *Index) readIfCurrent(read func(Totals) error) (_ Totals, done bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	s, intact := x.readSeal()
	return s.Totals, intact && s.Generation != "" && s.Generation == x.source.Generation() && read(s.Totals) == nil
}

// Erase deletes the index, since SQLite's file keeps traces of deleted rows. The next use builds it again.
func (x *Index) Erase() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := os.RemoveAll(x.dir); err != nil {
		return fmt.Errorf("delete the search index: %w", err)
	}
	return nil
}
