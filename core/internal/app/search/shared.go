package search

import (
	"context"
	"errors"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/postgres/searchdb"
	"github.com/knack/knack/core/internal/store"
)

// sharedIndex is the [sessionIndex] of a hub in PostgreSQL. It keeps nothing in memory or in the home.
type sharedIndex struct {
	store *store.Store
	db    *searchdb.Index
}

func (x sharedIndex) find(ctx context.Context, s *search, q fulltext.Query) (found findings, err error) {
	if s.vector != nil {
		if found.awaited, err = x.db.Awaited(ctx, s.space); err != nil {
			return found, err
		} else if found.awaited > 0 {
			s.vectors.catchUp(ctx)
		}
	}
	found.hits, found.Status, err = x.db.Search(ctx, q, x.db.Meaning(s.space, s.vector))
	if err != nil || s.vectors == nil {
		return found, err
	}
	if found.awaited, err = x.db.Awaited(ctx, s.space); err != nil || found.awaited == 0 {
		return found, err
	} else if s.vector != nil {
		s.warn("%s", s.vectors.explain(found.awaited))
	}
	found.awaiting = map[fulltext.Atom]bool{}
	for _, hit := range found.hits {
		if found.awaiting[hit.Atom], err = x.db.Awaits(ctx, s.space, hit.Atom); err != nil {
			break
		}
	}
	return found, err
}

func (x sharedIndex) update(ctx context.Context) (fulltext.Status, error) { return x.db.Update(ctx) }

func (x sharedIndex) fetchVectors(ctx context.Context, r *round) {
	r.fail(x.store.Sync()) // the index does not know of sessions that a pass holds back
	r.send(ctx)
	ofSkills := r.pending
	for r.fault == nil && ctx.Err() == nil {
		claims, err := x.db.Claim(r.space)
		if r.fail(err); len(claims) == 0 {
			break
		}
		x.fetchClaimed(ctx, r, claims)
	}
	if r.fault != nil && ctx.Err() == nil {
		awaited, _ := x.db.Awaited(ctx, r.space) // the round has an error to report already
		r.pending = ofSkills + awaited
	}
}

func (x sharedIndex) fetchClaimed(ctx context.Context, r *round, claims []searchdb.Claim) {
	ended := map[searchdb.Claim]bool{}
	for _, c := range claims {
		ref := domain.RefOf(c.Key)
		passages, err := x.passages(ref)
		if errors.Is(err, fault.ErrAway) { // search warns of a session that cannot be read for another reason
			r.fail(err)
		}
		if r.fault != nil {
			break
		}
		gists := gistsOf(passages)
		r.fill(ctx, &vectorOwner{gists, x.store.Vectors(ref, r.space, gists), func(space store.Space, have store.Vectors, whole bool) error {
			err := x.db.PutVectors(ctx, c, space, passages, have)
			ended[c] = whole && err == nil
			return err
		}})
	}
	r.send(ctx)
	for _, c := range claims {
		if !ended[c] {
			if err := x.db.Release(c); err != nil {
				r.fail(err)
				return
			}
		}
	}
}

// passages are not kept in the store, since another process may erase their text at any moment.
func (x sharedIndex) passages(ref domain.Ref) ([]store.Passage, error) {
	outline, stored, err := x.store.Outline(ref)
	if !stored || outline.Root == "" { // until it is identified, it may be an ignored project's
		return nil, err
	}
	return readPassages(x.store, outline)
}

// erase has nothing to do, since the write that erases text deletes its rows too.
func (sharedIndex) erase() error { return nil }

func (x sharedIndex) drop(ctx context.Context, withVectors bool) error {
	if withVectors {
		if err := x.store.DropIndex(true); err != nil {
			return err
		}
	}
	return x.db.Expire(ctx)
}

func (sharedIndex) stop() {}
