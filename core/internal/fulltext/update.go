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
	read := make(chan []entry)
	go func() {
		defer close(read)
		for some := range slices.Chunk(keys, batch) {
			if reading.Err() != nil {
				return
			}
			entries := make([]entry, len(some))
			parallel.For(len(some), func(i int) { entries[i] = newEntry(source, some[i], digests[some[i]]) })
			read <- entries
		}
	}()
	for entries := range read {
		for _, e := range entries {
			stamp := stamps[e.key]
			if e.unread != nil {
				unread[e.key], stamp = e.unread, 0 // so that it is tried again
			}
			if err == nil {
				err = w.put(e, stamp, len(digests[e.key]))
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
		err := w.each("SELECT digest FROM atoms WHERE id >= ? AND id < ? ORDER BY id", []any{atomRow(id, 0), atomRow(id+1, 0)}, []any{&digest},
			func() { digests[key] = append(digests[key], digest) })
		if err != nil {
			return nil, err
		}
	}
	return digests, nil
}

// put writes a session, of which the index has had some atoms until now.
func (w *writer) put(e entry, stamp uint64, had int) error {
	id := cmp.Or(w.ids[e.key], int64(len(w.ids)+1))
	w.ids[e.key], w.stamps[e.key] = id, stamp
	if err := w.exec("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", id, e.key, int64(stamp), e.agent, e.project); err != nil {
		return err
	}
	for n := range had {
		if n < len(e.atoms) && e.atoms[n].unchanged {
			continue
		}
		if err := w.deleteAtom(atomRow(id, n)); err != nil {
			return err
		}
	}
	for n, a := range e.atoms {
		if a.unchanged {
			continue
		}
		if err := w.putAtom(atomRow(id, n), a); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) deleteAtom(atom row) error {
	for _, statement := range []string{
		"DELETE FROM part_terms WHERE rowid IN (SELECT id FROM parts WHERE id BETWEEN ?1 AND ?2)",
		"DELETE FROM summary_terms WHERE rowid IN (SELECT id + length FROM atoms WHERE id BETWEEN ?1 AND ?2)",
		"DELETE FROM parts WHERE id BETWEEN ?1 AND ?2",
		"DELETE FROM atoms WHERE id BETWEEN ?1 AND ?2",
	} {
		if err := w.exec(statement, atom, atom.endOfAtom()); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) putAtom(atom row, a atomEntry) error {
	if err := w.exec("INSERT INTO atoms VALUES (?, ?, ?)", atom, a.digest, a.length); err != nil {
		return err
	}
	for _, p := range a.parts {
		if err := w.exec("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", atom|p.id, p.start, p.count, p.began, p.ended, p.event, strings.Join(p.cure.Prepared, "\n"), p.cure.Passed); err != nil {
			return err
		}
		if err := w.exec("INSERT INTO part_terms (rowid, terms) VALUES (?, ?)", atom|p.id, p.text); err != nil {
			return err
		}
	}
	return w.exec("INSERT INTO summary_terms (rowid, terms) VALUES (?, ?)", atom+row(a.length), a.summary)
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
