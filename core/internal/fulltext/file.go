package fulltext

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/knack/knack/core/internal/atomicfile"
)

// version changes whenever the same sessions would give another file, so that the index is built again.
// The index in PostgreSQL then needs a migration that makes all its sessions due.
const version = 3

// Both FTS5 tables are given terms that are already cut and stemmed, with spaces between them.
const schema = `
CREATE TABLE sessions (id INTEGER PRIMARY KEY, key TEXT UNIQUE, stamp INTEGER, agent TEXT, project TEXT);
CREATE TABLE atoms (id INTEGER PRIMARY KEY, digest INTEGER, length INTEGER);
CREATE TABLE parts (id INTEGER PRIMARY KEY, start INTEGER, count INTEGER, began INTEGER, ended INTEGER, event TEXT, prepared TEXT, passed TEXT);
CREATE VIRTUAL TABLE part_terms USING fts5(terms, content='', contentless_delete=1, tokenize=ascii);
CREATE VIRTUAL TABLE summary_terms USING fts5(terms, content='', contentless_delete=1, tokenize=ascii);
CREATE VIRTUAL TABLE summary_uses USING fts5vocab(summary_terms, instance);
INSERT INTO part_terms(part_terms, rank) VALUES ('hashsize', 8000000), ('automerge', 8);`

// file is the open index.
type file struct {
	db   *sql.DB
	conn *sql.Conn
	// prepared holds the statements that have been run, by their text.
	prepared map[string]*sql.Stmt
}

func (x *Index) path() string     { return filepath.Join(x.dir, "sessions.db") }
func (x *Index) sealPath() string { return filepath.Join(x.dir, "seal.json") }

// open opens the file in one of SQLite's modes. There is no journal, since a file that was left half-written has no seal.
func (x *Index) open(ctx context.Context, mode string) (*file, error) {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(x.path()), "/") // a drive letter too comes after a slash
	options := "mode=" + mode + "&_pragma=journal_mode(off)&_pragma=synchronous(off)&_pragma=temp_store(memory)&_pragma=locking_mode(exclusive)"
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(context.WithoutCancel(ctx))
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &file{db, conn, map[string]*sql.Stmt{}}, nil
}

func (f *file) close() (err error) {
	for _, statement := range f.prepared {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, f.conn.Close(), f.db.Close())
}

// No statement is interrupted, since one that stopped half-way could not be undone. Callers look at their context between them.
func (f *file) prepare(query string) (_ *sql.Stmt, err error) {
	if f.prepared[query] == nil {
		statement, err := f.conn.PrepareContext(context.Background(), query)
		if err != nil {
			return nil, err
		}
		f.prepared[query] = statement
	}
	return f.prepared[query], nil
}

func (f *file) exec(query string, args ...any) error {
	statement, err := f.prepare(query)
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

// each scans every row of a query into the given variables, and calls visit after each.
func (f *file) each(query string, args, into []any, visit func()) error {
	statement, err := f.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// rows runs a query whose one column is called id. It has SQLite join the numbers, which is far faster than fetching each.
func (f *file) rows(query string, args ...any) ([]Row, error) {
	var joined sql.NullString
	if err := f.each("SELECT group_concat(id) FROM ("+query+")", args, []any{&joined}, func() {}); err != nil || !joined.Valid {
		return nil, err
	}
	found := make([]Row, 0, strings.Count(joined.String, ",")+1)
	for number := range strings.SplitSeq(joined.String, ",") {
		n, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return nil, err
		}
		found = append(found, Row(n))
	}
	return found, nil
}

// seal describes the file as the last update left it. It is deleted before an update writes, and written when the update has
// ended. So a file that is half-written, or that anything else has changed, does not match a seal.
type seal struct {
	Version  int   `json:"version"`
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	// Digest sums up the stamps of the indexed sessions.
	Digest uint64 `json:"digest"`
	// Generation is the source's, if the index has all that the source had then.
	Generation string `json:"generation,omitempty"`
	Totals
}

// digestOf adds the stamps up. Each is a hash that covers its session's key.
func digestOf(stamps map[string]uint64) (sum uint64) {
	for _, stamp := range stamps {
		sum += stamp
	}
	return sum
}

// readSeal returns the seal, and whether the file matches it.
func (x *Index) readSeal() (s seal, intact bool) {
	data, err := os.ReadFile(x.sealPath())
	if err != nil || json.Unmarshal(data, &s) != nil {
		return seal{}, false
	}
	info, err := os.Stat(x.path())
	return s, err == nil && s.Version == version && s.Size == info.Size() && s.Modified == info.ModTime().UnixNano()
}

func (x *Index) writeSeal(s seal) error {
	written, err := os.OpenFile(x.path(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(written.Sync(), written.Close()); err != nil {
		return err
	}
	// With the time set back, a later write changes it even on a disk that keeps times coarsely.
	if err := os.Chtimes(x.path(), time.Time{}, time.Now().Add(-5*time.Second)); err != nil {
		return err
	}
	info, err := os.Stat(x.path())
	if err != nil {
		return err
	}
	s.Version, s.Size, s.Modified = version, info.Size(), info.ModTime().UnixNano()
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.Write(x.sealPath(), data, 0o600)
}
