// Package search finds sessions and skills by their words, or by their meaning if an endpoint gives vectors.
package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/proposals"
	"github.com/knack/knack/core/internal/app/query"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/model"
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
	atoms                 *atomIndex
	vectors               *vectorFetcher
}

// New returns a Service whose indexes are empty until the first search.
func New(home *home.Home, store *store.Store, model *model.Client, skillset *skillset.Service, proposals *proposals.Service, query *query.Service) *Service {
	svc := &Service{home: home, store: store, model: model, skillset: skillset, proposals: proposals, query: query, atoms: newAtomIndex(store)}
	svc.vectors = newVectorFetcher(svc)
	return svc
}

// Pass fetches the vectors for what one pass has changed.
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
	// groups limits the search to these sessions or skills. Nil means no limit.
	groups map[string]bool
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

// rank searches the index that load returns. If vectors are missing, it waits briefly for them and loads the index again.
func (s *search) rank(ctx context.Context, load func() (*index.Index, error)) ([]index.Hit, index.Stats, error) {
	x, err := load()
	if err == nil && s.vector != nil && x.Stats().Awaited > 0 {
		s.vectors.catchUp(ctx)
		x, err = load()
	}
	if err != nil {
		return nil, index.Stats{}, err
	}
	stats := x.Stats()
	q := index.Query{Text: s.query, Vector: s.vector, MinCosine: index.Related, Limit: s.topK, Groups: s.groups}
	if s.vector != nil && stats.Awaited > 0 {
		s.warn("%s", s.vectors.explain(stats.Awaited))
	}
	if s.rerank {
		q.Limit = max(q.Limit, rerankDepth)
	}
	return x.Search(q), stats, nil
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

// SearchTrajectories returns the trajectories that best answer a query, each
// with its best atom. The first call loads the index, and later ones what has changed.
func (svc *Service) SearchTrajectories(ctx context.Context, req client.SearchRequest) (none client.SearchResult[client.TrajectoryHit], _ error) {
	s, err := svc.beginSearch(ctx, req)
	if err != nil {
		return none, err
	}
	if req.Project != "" {
		all, err := svc.store.Catalogue()
		if err != nil {
			return none, err
		}
		s.groups = map[string]bool{}
		for _, t := range all {
			s.groups[t.Key()] = t.Project == req.Project
		}
	}
	var unread []string
	found, stats, err := s.rank(ctx, func() (x *index.Index, err error) {
		x, unread, err = svc.atoms.refresh(ctx, s.space)
		return x, err
	})
	if err != nil {
		return none, err
	}
	s.warnings = append(s.warnings, unread...)
	svc.atoms.searched()
	var hits []client.TrajectoryHit
	var gists []string
	for _, f := range found {
		outline, stored, err := svc.store.Outline(domain.RefOf(f.Group))
		if err != nil {
			return none, err
		} else if !stored {
			continue // a pass has just deleted this session
		}
		passages, err := passagesOf(svc.store, outline)
		if err != nil {
			return none, err
		}
		i := slices.IndexFunc(passages, func(p store.Passage) bool { return p.Atom.ID == f.ID })
		if i < 0 {
			continue // a pass has just split this session into other atoms
		}
		hit, err := svc.describeHit(f, outline.Trajectory, passages[i].Atom)
		if err != nil {
			return none, err
		}
		hits, gists = append(hits, hit), append(gists, passages[i].Gist)
	}
	return conclude(ctx, s, hits, gists, stats)
}

func (svc *Service) describeHit(f index.Hit, t domain.Trajectory, atom domain.Atom) (client.TrajectoryHit, error) {
	hit := client.TrajectoryHit{
		Similarity: f.Score, Trajectory: query.DescribeTrajectory(t), Status: client.Indexed, Skills: []client.LoadedSkill{},
		Atom: client.Atom{ID: atom.ID, From: atom.From, To: atom.To, Intent: atom.Intent},
	}
	if f.Awaited {
		hit.Status = client.VectorPending
	}
	uses, _, err := svc.store.Uses.Get(t.Agent + "/" + t.Root)
	for _, use := range uses {
		if loaded := (client.LoadedSkill{Name: use.Skill, Side: use.Side}); !slices.Contains(hit.Skills, loaded) {
			hit.Skills = append(hit.Skills, loaded)
		}
	}
	return hit, err
}

// Reindex builds the search index again, and waits for all the vectors that it lacks.
func (svc *Service) Reindex(ctx context.Context, req client.ReindexRequest) (result client.ReindexResult, err error) {
	if err := svc.atoms.drop(req.Vectors); err != nil {
		return result, err
	}
	var space store.Space
	var warnings []string
	if svc.vectors != nil {
		await(ctx, svc.vectors.start(), math.MaxInt64)
		if last := svc.vectors.status(); last.fault != nil {
			result.Pending, warnings = last.pending, []string{svc.vectors.explain(last.pending)}
		}
		space = svc.vectors.currentSpace()
	}
	x, unread, err := svc.atoms.refresh(ctx, space)
	if err != nil {
		return result, err
	}
	stats := x.Stats()
	result.Trajectories, result.Atoms, result.Warnings = stats.Groups, stats.Docs, lists.OrEmpty(append(warnings, unread...))
	return result, ctx.Err()
}

// StopSearch cancels the background building of graphs and fetching of vectors, and waits for both to end.
func (svc *Service) StopSearch() {
	if svc.atoms != nil {
		svc.atoms.graphs.stop()
	}
	if svc.vectors != nil {
		svc.vectors.stop()
	}
}
