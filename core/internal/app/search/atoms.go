package search

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/split"
	"github.com/knack/knack/core/internal/store"
)

// atomIndex is the index of all atoms. It lives in memory, is filled by the
// first search, and from then on follows what the store says has changed.
type atomIndex struct {
	store *store.Store
	// graphs builds the current index's graphs. No search waits for it.
	graphs  chore
	current atomic.Pointer[index.Index]

	mu    sync.Mutex
	space store.Space
	seen  store.Moment
	// unread holds the trajectories that could not be read, by group.
	unread map[string]error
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

// newIndex returns an empty index. The zero space stands for no endpoint, and so no vectors.
func newIndex(space store.Space) *index.Index {
	if space.Embedder == "" {
		return index.NewWords()
	}
	return index.New(space.Size)
}

// refresh returns the index as the store now has it, and warns of the trajectories that it lacks.
func (a *atomIndex) refresh(ctx context.Context, space store.Space) (_ *index.Index, warnings []string, _ error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	x := a.current.Load()
	if x == nil || space != a.space {
		a.graphs.stop()
		x, a.space, a.seen, a.unread = newIndex(space), space, 0, map[string]error{}
		a.current.Store(x)
	}
	refs, now, err := a.store.Touched(a.seen)
	if err != nil {
		return nil, nil, err
	}
	faults := make([]error, len(refs))
	err = parallel.Each(ctx, refs, func(i int, ref domain.Ref) error {
		var docs []index.Doc
		docs, faults[i] = a.docs(ref)
		x.Put(ref.Key(), docs)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for i, ref := range refs {
		if a.unread[ref.Key()] = faults[i]; faults[i] == nil {
			delete(a.unread, ref.Key())
		}
	}
	a.seen, a.changed = now, a.changed || len(refs) > 0
	for _, group := range slices.Sorted(maps.Keys(a.unread)) {
		warnings = append(warnings, fmt.Sprintf("%s is not searched: %v", group, a.unread[group]))
	}
	return x, warnings, nil
}

// searched starts building the graphs, from the second search on. A command that searches once would end before it could use them.
func (a *atomIndex) searched() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.used && a.changed && a.space.Embedder != "" {
		a.changed = false
		a.graphs.start()
	}
	a.used = true
}

func (a *atomIndex) docs(ref domain.Ref) ([]index.Doc, error) {
	outline, stored, err := a.store.Outline(ref)
	if !stored {
		return nil, err
	}
	passages, err := passagesOf(a.store, outline)
	var vectors store.Vectors
	if a.space.Size > 0 {
		vectors = a.store.Vectors(ref, a.space, gistsOf(passages))
	}
	docs := make([]index.Doc, len(passages))
	for i, p := range passages {
		docs[i] = index.Doc{ID: p.Atom.ID, Text: p.Text, Vector: vectors[p.Gist]}
	}
	return docs, err
}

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
	run, err := sessions.LoadRun(s, o.Trajectory)
	if err != nil {
		return nil, err
	}
	if o.Atoms == nil {
		o.Atoms = split.Atoms(run) // do not wait for a model to split it
	}
	var passages []store.Passage
	for _, atom := range o.Atoms {
		to := min(atom.To, len(run.Events)) // a pass may have changed the events since the atoms were read
		if text, gist := index.Passage(run.Events[min(atom.From, to):to]); gist != "" {
			passages = append(passages, store.Passage{Atom: atom, Text: text, Gist: gist})
		}
	}
	return passages, s.PutPassages(o.Ref, passages, stampOf(o))
}

func gistsOf(passages []store.Passage) []string {
	gists := make([]string, len(passages))
	for i, p := range passages {
		gists[i] = p.Gist
	}
	return gists
}
