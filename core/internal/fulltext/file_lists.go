package fulltext

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// fileLists is the [Lists] of the SQLite file. One connection reads the summaries while the other reads the parts.
type fileLists struct{ parts, summaries *file }

func (l fileLists) Matching(_ context.Context, p Pattern, limit int) ([]Row, error) {
	const noLimit = -1
	return l.parts.rows("SELECT rowid AS id FROM part_terms WHERE part_terms MATCH ? LIMIT ?", expression(p), cmp.Or(limit, noLimit))
}

// expression writes a pattern in FTS5's syntax. A term has only letters, digits and marks, so it cannot end a quotation.
func expression(p Pattern) string {
	phrases, terms := make([]string, len(p)), 0
	for i, run := range p {
		phrases[i], terms = `"`+strings.Join(run, " ")+`"`, terms+len(run)
	}
	if len(phrases) == 1 {
		return phrases[0]
	}
	return fmt.Sprintf("NEAR(%s, %d)", strings.Join(phrases, " "), terms+GapTerms*len(phrases))
}

func (l fileLists) Uses(_ context.Context, term string) ([]Row, error) {
	return l.summaries.rows("SELECT doc AS id FROM summary_uses WHERE term = ?", term)
}

func (l fileLists) Within(_ context.Context, f Filter) ([]Row, error) {
	since, before := f.Period()
	return l.parts.rows(`SELECT p.id FROM sessions s CROSS JOIN parts p ON p.id >= s.id << ?1 AND p.id < (s.id + 1) << ?1
		WHERE ?2 IN ('', s.project) AND ?3 IN ('', s.agent) AND p.ended >= ?4 AND p.began <= ?5`, sessionShift, f.Project, f.Agent, since, before)
}

func (l fileLists) Parts(_ context.Context, ranges []Range, visit func(int, string, Part)) error {
	for i, r := range ranges {
		var p Part
		var key, prepared string
		err := l.parts.each(`SELECT key, p.id, start, count, began, ended, event, prepared, passed FROM sessions s, parts p
			WHERE s.id = ? AND p.id BETWEEN ? AND ? ORDER BY p.id`, []any{r.First.Session(), r.First, r.Last},
			[]any{&key, &p.ID, &p.Start, &p.Count, &p.Began, &p.Ended, &p.Event, &prepared, &p.Cure.Passed}, func() {
				p.Cure.Prepared = strings.FieldsFunc(prepared, func(r rune) bool { return r == '\n' })
				visit(i, key, p)
			})
		if err != nil {
			return err
		}
	}
	return nil
}

// Vectors compares a query's vector with those of the atoms of an [Index], which keeps none itself.
type Vectors interface {
	// Nearest returns the nearest atom of each of the nearest sessions. If allowed is not nil, it leaves out all other atoms.
	Nearest(limit int, allowed func(Atom) bool) []Atom
	// Cosine returns false for an atom that has no vector.
	Cosine(Atom) (float64, bool)
}

// numberedVectors is a [Meaning] that translates between the file's rows and the keys of [Vectors].
type numberedVectors struct {
	vectors Vectors
	ids     map[string]int64
	keys    map[int64]string
}

func (f *file) numbered(vectors Vectors) (numberedVectors, error) {
	v := numberedVectors{vectors, map[string]int64{}, map[int64]string{}}
	var id int64
	var key string
	return v, f.each("SELECT id, key FROM sessions", nil, []any{&id, &key}, func() { v.ids[key], v.keys[id] = id, key })
}

func (v numberedVectors) row(a Atom) Row { return AtomRow(v.ids[a.Session], a.Number) }

func (v numberedVectors) Nearest(_ context.Context, sessions int, allowed map[Row]bool) (nearest []Row, _ error) {
	var allows func(Atom) bool
	if allowed != nil {
		allows = func(a Atom) bool { return allowed[v.row(a)] }
	}
	for _, a := range v.vectors.Nearest(sessions, allows) {
		nearest = append(nearest, v.row(a))
	}
	return nearest, nil
}

func (v numberedVectors) Cosines(_ context.Context, atoms []Row) (map[Row]float64, error) {
	cosines := make(map[Row]float64, len(atoms))
	for _, atom := range atoms {
		if cosine, known := v.vectors.Cosine(Atom{v.keys[atom.Session()], atom.AtomNumber()}); known {
			cosines[atom] = cosine
		}
	}
	return cosines, nil
}
