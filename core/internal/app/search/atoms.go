package search

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/store"
)

// atomIndex holds an endpoint's vectors of all atoms. It lives in memory, is filled by the
// first search, and from then on follows what the store says has changed.
type atomIndex struct {
	store *store.Store
	// graphs builds the current index's graphs. No search waits for it.
	graphs  chore
	current atomic.Pointer[index.Index]

	mu    sync.Mutex
	space store.Space
	seen  store.Moment
	// used says that the index has been searched, and changed that it has changed since its graphs were last built.
	used, changed bool
}

func newAtomIndex(s *store.Store) *atomIndex {
	a := &atomIndex{store: s}
	a.graphs.work = func(ctx context.Context) {
		if x := a.current.Load(); x != nil {
			_ = x.Build(ctx) // if this fails, vectors that are in no graph are still scanned
		}
	}
	return a
}

// refresh returns the index as the store now has it.
func (a *atomIndex) refresh(ctx context.Context, space store.Space) (*index.Index, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	x := a.current.Load()
	if x == nil || space != a.space {
		a.graphs.stop()
		x, a.space, a.seen = index.New(space.Size), space, 0
		a.current.Store(x)
	}
	refs, now, err := a.store.Touched(a.seen)
	if err != nil {
		return nil, err
	}
	err = parallel.Each(ctx, refs, func(_ int, ref domain.Ref) error {
		x.Put(ref.Key(), a.docs(ref))
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.seen, a.changed = now, a.changed || len(refs) > 0
	return x, nil
}

// searched starts building the graphs, from the second search on. A command that searches once would end before it could use them.
func (a *atomIndex) searched() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.used && a.changed {
		a.changed = false
		a.graphs.start()
	}
	a.used = true
}

// docs returns none for a session that cannot be read. The search by words warns of that.
func (a *atomIndex) docs(ref domain.Ref) []index.Doc {
	outline, stored, _ := a.store.Outline(ref)
	if !stored {
		return nil
	}
	passages, _ := passagesOf(a.store, outline)
	var vectors store.Vectors
	if a.space.Size > 0 {
		vectors = a.store.Vectors(ref, a.space, gistsOf(passages))
	}
	docs := make([]index.Doc, len(passages))
	for i, p := range passages {
		docs[i] = index.Doc{ID: docID(p.Number), Vector: vectors[p.Gist]}
	}
	return docs
}

// docID names an atom within its session, by its number.
func docID(number int) string { return strconv.Itoa(number) }

// meaning compares the atoms' vectors with a query's.
type meaning struct {
	atoms  *index.Index
	vector []float32
	cosine func(group, id string) (float64, bool)
}

func atomOf(group, id string) fulltext.Atom {
	number, _ := strconv.Atoi(id) // docID wrote it
	return fulltext.Atom{Session: group, Number: number}
}

// Nearest implements [fulltext.Vectors].
func (m meaning) Nearest(limit int, allowed func(fulltext.Atom) bool) (nearest []fulltext.Atom) {
	q := index.Query{Vector: m.vector, MinCosine: index.Related, Limit: limit}
	if allowed != nil {
		q.Allowed = func(group, id string) bool { return allowed(atomOf(group, id)) }
	}
	for _, hit := range m.atoms.Search(q) {
		nearest = append(nearest, atomOf(hit.Group, hit.ID))
	}
	return nearest
}

// Cosine implements [fulltext.Vectors].
func (m meaning) Cosine(a fulltext.Atom) (float64, bool) { return m.cosine(a.Session, docID(a.Number)) }

// drop empties the index, and deletes what it was made from.
func (a *atomIndex) drop(withVectors bool) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.graphs.stop()
	a.current.Store(nil)
	return a.store.DropIndex(withVectors)
}

func stampOf(o store.Outline) string { return fmt.Sprintf("%d:%s", index.PassageVersion, o.Stamp) }

// passagesOf returns a trajectory's passages, which it makes and keeps if they are out of date.
func passagesOf(s *store.Store, o store.Outline) ([]store.Passage, error) {
	if o.Root == "" {
		return nil, nil // until it is identified, it may be an ignored project's
	}
	if kept, stamp := s.Passages(o.Ref); stamp == stampOf(o) {
		return kept, nil
	}
	passages, err := readPassages(s, o)
	if err != nil {
		return nil, err
	}
	return passages, s.PutPassages(o.Ref, passages, stampOf(o))
}

// readPassages makes a trajectory's passages from its events.
func readPassages(s *store.Store, o store.Outline) ([]store.Passage, error) {
	run, err := sessions.LoadRun(s, o.Trajectory)
	if err != nil {
		return nil, err
	}
	var passages []store.Passage
	for n, atom := range atomsOf(o, run) {
		to := min(atom.To, len(run.Events)) // a pass may have changed the events since the atoms were read
		if _, gist := index.Passage(run.Events[min(atom.From, to):to]); gist != "" {
			passages = append(passages, store.Passage{Number: n, Gist: gist})
		}
	}
	return passages, nil
}

func gistsOf(passages []store.Passage) []string {
	gists := make([]string, len(passages))
	for i, p := range passages {
		gists[i] = p.Gist
	}
	return gists
}
