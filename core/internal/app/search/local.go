package search

import (
	"cmp"
	"context"

	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/store"
)

// localIndex is the [sessionIndex] of a home in Badger: its words are in a file, and its vectors in memory.
type localIndex struct {
	store *store.Store
	words *fulltext.Index
	atoms *atomIndex

	// The trajectories that changed before seen have all their vectors in space. Only fetchVectors uses these.
	seen  store.Moment
	space store.Space
}

func (x *localIndex) find(ctx context.Context, s *search, q fulltext.Query) (found findings, err error) {
	if s.vectors == nil {
		found.hits, found.Status, err = x.words.Search(ctx, q, nil)
		return found, err
	}
	atoms, stats, err := s.load(ctx, func() (*index.Index, error) { return x.atoms.refresh(ctx, s.space) })
	if err != nil {
		return found, err
	}
	var vectors fulltext.Vectors
	if x.atoms.searched(); s.vector != nil {
		vectors = meaning{atoms, s.vector, atoms.Cosines(s.vector)}
	}
	found = findings{awaited: stats.Awaited, awaiting: map[fulltext.Atom]bool{}}
	found.hits, found.Status, err = x.words.Search(ctx, q, vectors)
	for _, hit := range found.hits {
		found.awaiting[hit.Atom] = atoms.Awaits(hit.Session, docID(hit.Number))
	}
	return found, err
}

func (x *localIndex) update(ctx context.Context) (fulltext.Status, error) { return x.words.Update(ctx) }

func (x *localIndex) fetchVectors(ctx context.Context, r *round) {
	s := x.store
	if r.space != x.space {
		x.seen = 0
	}
	refs, now, err := s.Touched(x.seen)
	r.fail(err)
	for _, ref := range refs {
		outline, stored, _ := s.Outline(ref) // search warns of a trajectory that cannot be read
		if ctx.Err() != nil {
			return
		} else if !stored || outline.Root == "" || s.Embedded(ref, r.space, stampOf(outline)) {
			continue
		}
		passages, err := passagesOf(s, outline)
		if err != nil {
			continue
		}
		gists := gistsOf(passages)
		r.fill(ctx, &vectorOwner{gists, s.Vectors(ref, r.space, gists), func(space store.Space, have store.Vectors, whole bool) error {
			if !whole {
				return s.PutVectors(ref, space, have, "")
			}
			return s.PutVectors(ref, space, have, stampOf(outline))
		}})
	}
	if r.send(ctx); r.fault == nil {
		x.seen, x.space = now, r.space
	}
}

func (x *localIndex) erase() error { return x.words.Erase() }

func (x *localIndex) drop(_ context.Context, withVectors bool) error {
	return cmp.Or(x.atoms.drop(withVectors), x.erase())
}

func (x *localIndex) stop() { x.atoms.graphs.stop() }
