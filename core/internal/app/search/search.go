// Package search finds sessions and skills by their words, or by their meaning if an endpoint gives vectors.
package search

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/proposals"
	"github.com/knack/knack/core/internal/app/query"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/postgres/searchdb"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Service holds the search indexes of one open home.
type Service struct {
	home      *home.Home
	store     *store.Store
	model     *model.Client
	skillset  *skillset.Service
	proposals *proposals.Service
	query     *query.Service

	liveSkills, allSkills skillIndex
	sessions              sessionIndex
	vectors               *vectorFetcher
}

// New returns a Service that reads no index until the first search.
func New(home *home.Home, store *store.Store, model *model.Client, skillset *skillset.Service, proposals *proposals.Service, query *query.Service) *Service {
	svc := &Service{home: home, store: store, model: model, skillset: skillset, proposals: proposals, query: query}
	if source := (&storedSessions{store: store}); home.Database != nil {
		svc.sessions = sharedIndex{store, searchdb.New(home.Database, source)}
	} else {
		svc.sessions = &localIndex{store: store, words: fulltext.New(filepath.Join(home.Dir, "index"), source), atoms: newAtomIndex(store)}
	}
	svc.vectors = newVectorFetcher(svc)
	return svc
}

// Pass fetches the vectors for what one pass has changed, and deletes the index when text is erased.
type Pass struct {
	*pass.State
	svc *Service
}

// NewPass returns the search step of a pass.
func (svc *Service) NewPass(state *pass.State) *Pass {
	return &Pass{State: state, svc: svc}
}

// search holds one query's options, vector and warnings.
type search struct {
	*Service
	query  string
	topK   int
	rerank bool
	// vector is the query's from the endpoint, and nil if there is none or it failed.
	vector   []float32
	space    store.Space
	warnings []string
}

func (svc *Service) beginSearch(ctx context.Context, req client.SearchRequest) (*search, error) {
	s := &search{Service: svc, query: strings.TrimSpace(req.Query), topK: cmp.Or(req.TopK, client.DefaultTopK), rerank: svc.home.Config.Search.Rerank}
	if s.query == "" {
		return nil, fault.Invalid("the query is empty\nhint: describe the task, or give words from the command or its error")
	}
	if s.topK < 1 || s.topK > client.MaxTopK {
		return nil, fault.Invalid("top_k is %d: it must be from 1 to %d", s.topK, client.MaxTopK)
	}
	if req.Rerank != nil {
		s.rerank = *req.Rerank
	}
	if svc.vectors == nil {
		return s, nil
	}
	const queryTimeout = 10 * time.Second
	limited, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	vectors, space, err := svc.vectors.embed(limited, []string{index.Clip(s.query, index.GistBytes)})
	if err != nil {
		s.space = svc.vectors.currentSpace()
		s.warn("searched by words alone, since the query got no vector: %v", err)
	} else {
		s.vector, s.space = vectors[0], space
	}
	return s, ctx.Err()
}

func (s *search) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

// limit is the number of hits to rank.
func (s *search) limit() int {
	if s.rerank {
		return max(s.topK, rerankDepth)
	}
	return s.topK
}

// load returns the index that load does. If vectors are missing, it waits briefly for them and loads the index again.
func (s *search) load(ctx context.Context, load func() (*index.Index, error)) (*index.Index, index.Stats, error) {
	x, err := load()
	if err == nil && s.vector != nil && x.Stats().Awaited > 0 {
		s.vectors.catchUp(ctx)
		x, err = load()
	}
	if err != nil {
		return nil, index.Stats{}, err
	}
	stats := x.Stats()
	if s.vector != nil && stats.Awaited > 0 {
		s.warn("%s", s.vectors.explain(stats.Awaited))
	}
	return x, stats, nil
}

// conclude reranks the hits if that was asked for, and keeps the top ones. gists has a short summary of each hit.
func conclude[Hit any](ctx context.Context, s *search, hits []Hit, gists []string, stats index.Stats) (client.SearchResult[Hit], error) {
	result := client.SearchResult[Hit]{Searched: stats.Groups, Pending: stats.Awaited}
	if s.rerank && len(hits) > 1 {
		order, err := s.askOrder(ctx, gists[:min(len(gists), rerankDepth)])
		if result.Reranked = err == nil; err != nil {
			s.warn("the results are not reranked: %v", err)
		}
		fused := slices.Clone(hits)
		for to, from := range order {
			hits[to] = fused[from]
		}
	}
	result.Results, result.Warnings = lists.OrEmpty(hits[:min(len(hits), s.topK)]), lists.OrEmpty(s.warnings)
	return result, ctx.Err()
}

// StopSearch cancels the background building of graphs and fetching of vectors, and waits for both to end.
func (svc *Service) StopSearch() {
	if svc.sessions != nil {
		svc.sessions.stop()
	}
	if svc.vectors != nil {
		svc.vectors.stop()
	}
}
