package fulltext

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/parallel"
)

// update indexes the sessions whose stamps have changed. Its caller holds the write lock.
func (x *Index) update(ctx context.Context, generation string, stamps map[string]uint64, status *Status) error {
	s, intact := x.readSeal()
	if status.Totals = s.Totals; intact && s.Digest == digestOf(stamps) {
		if s.Generation == generation || generation == "" {
			return nil
		}
		s.Generation = generation
		return x.writeSeal(s)
	}
	w, err := x.beginWriting(ctx, stamps, intact)
	if err != nil {
		return err
	}
	if err = w.putAll(ctx, x.source, stamps, status.Unread); err == nil {
		s, err = w.commit()
	}
	if err := errors.Join(err, w.close()); err != nil {
		return errors.Join(err, os.RemoveAll(x.dir))
	}
	if status.Totals = s.Totals; s.Digest == digestOf(stamps) {
		s.Generation = generation
	}
	return cmp.Or(x.writeSeal(s), ctx.Err())
}

// writer is one update of the file.
type writer struct {
	*file
	// ids and stamps hold those of each indexed session, by its key.
	ids    map[string]int64
	stamps map[string]uint64
}

// beginWriting opens the file, or starts a new one if it is not intact or holds a session that is gone.
func (x *Index) beginWriting(ctx context.Context, stamps map[string]uint64, intact bool) (*writer, error) {
	var err error
	if intact {
		err = os.Remove(x.sealPath())
	} else {
		err = x.create()
	}
	if err != nil {
		return nil, err
	}
	f, err := x.open(ctx, "rw")
	if err != nil {
		return nil, err
	}
	w := &writer{f, map[string]int64{}, map[string]uint64{}}
	if err = w.exec("BEGIN"); err == nil && !intact {
		err = w.exec(schema)
	}
	var key string
	var id, stamp int64
	gone := false
	if err == nil {
		err = w.each("SELECT key, id, stamp FROM sessions", nil, []any{&key, &id, &stamp}, func() {
			_, stored := stamps[key]
			w.ids[key], w.stamps[key], gone = id, uint64(stamp), gone || !stored
		})
	}
	if err == nil && !gone {
		return w, nil
	}
	if err = errors.Join(err, w.close()); err != nil {
		return nil, err
	}
	return x.beginWriting(ctx, stamps, false)
}

// create makes an empty file that only its owner can read.
func (x *Index) create() error {
	if err := os.RemoveAll(x.dir); err != nil {
		return err
	}
	if err := os.Mkdir(x.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(x.path(), nil, 0o600)
}

// putAll writes the sessions that have changed, until ctx ends. It reads one batch of them while it writes the one before.
func (w *writer) putAll(ctx context.Context, source Source, stamps map[string]uint64, unread map[string]error) error {
	const batch = 16
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(stamps)), func(key string) bool { return w.stamps[key] == stamps[key] })
	digests, err := w.atomDigests(keys)
	if err != nil {
		return err
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	read := make(chan []Entry)
	go func() {
		defer close(read)
		for some := range slices.Chunk(keys, batch) {
			if reading.Err() != nil {
				return
			}
			entries := make([]Entry, len(some))
			parallel.For(len(some), func(i int) { entries[i] = NewEntry(source, some[i], digests[some[i]]) })
			read <- entries
		}
	}()
	for entries := range read {
		for _, e := range entries {
			stamp := stamps[e.Key]
			if e.Unread != nil {
				unread[e.Key], stamp = e.Unread, 0 // so that it is tried again
			}
			if err == nil {
				err = w.put(e, stamp, len(digests[e.Key]))
			}
		}
		if err != nil {
			stop()
		}
	}
	return err
}

// atomDigests returns the digests of the indexed atoms of some sessions, in order.
func (w *writer) atomDigests(keys []string) (map[string][]int64, error) {
	digests := map[string][]int64{}
	for _, key := range keys {
		id, indexed := w.ids[key]
		if !indexed {
			continue
		}
		var digest int64
		err := w.each("SELECT digest FROM atoms WHERE id >= ? AND id < ? ORDER BY id", []any{AtomRow(id, 0), AtomRow(id+1, 0)}, []any{&digest},
			func() { digests[key] = append(digests[key], digest) })
		if err != nil {
			return nil, err
		}
	}
	return digests, nil
}

// put writes a session, of which the index has had some atoms until now.
func (w *writer) put(e Entry, stamp uint64, had int) error {
	id := cmp.Or(w.ids[e.Key], int64(len(w.ids)+1))
	w.ids[e.Key], w.stamps[e.Key] = id, stamp
	if err := w.exec("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", id, e.Key, int64(stamp), e.Agent, e.Project); err != nil {
		return err
	}
	for n := range had {
		if n < len(e.Atoms) && e.Atoms[n].Unchanged {
			continue
		}
		if err := w.deleteAtom(AtomRow(id, n)); err != nil {
			return err
		}
	}
	for n, a := range e.Atoms {
		if a.Unchanged {
			continue
		}
		if err := w.putAtom(AtomRow(id, n), a); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) deleteAtom(atom Row) error {
	for _, statement := range []string{
		"DELETE FROM part_terms WHERE rowid IN (SELECT id FROM parts WHERE id BETWEEN ?1 AND ?2)",
		"DELETE FROM summary_terms WHERE rowid IN (SELECT id + length FROM atoms WHERE id BETWEEN ?1 AND ?2)",
		"DELETE FROM parts WHERE id BETWEEN ?1 AND ?2",
		"DELETE FROM atoms WHERE id BETWEEN ?1 AND ?2",
	} {
		if err := w.exec(statement, atom, atom.EndOfAtom()); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) putAtom(atom Row, a AtomEntry) error {
	if err := w.exec("INSERT INTO atoms VALUES (?, ?, ?)", atom, a.Digest, a.Length); err != nil {
		return err
	}
	for _, p := range a.Parts {
		if err := w.exec("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", atom|p.ID, p.Start, p.Count, p.Began, p.Ended, p.Event, strings.Join(p.Cure.Prepared, "\n"), p.Cure.Passed); err != nil {
			return err
		}
		if err := w.exec("INSERT INTO part_terms (rowid, terms) VALUES (?, ?)", atom|p.ID, p.Text); err != nil {
			return err
		}
	}
	return w.exec("INSERT INTO summary_terms (rowid, terms) VALUES (?, ?)", atom+Row(a.Length), a.Summary)
}

// commit ends the update, and returns what its seal must say of the content.
func (w *writer) commit() (seal, error) {
	s := seal{Digest: digestOf(w.stamps)}
	err := w.each("SELECT count(DISTINCT id >> ?), count(*), coalesce(sum(length), 0), (SELECT count(*) FROM parts) FROM atoms",
		[]any{sessionShift}, []any{&s.Sessions, &s.Atoms, &s.Terms, &s.Parts}, func() {})
	if err != nil {
		return s, err
	}
	return s, w.exec("COMMIT")
}
