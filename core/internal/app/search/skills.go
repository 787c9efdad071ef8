package search

import (
	"context"
	"maps"
	"strings"
	"sync"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// SearchSkills returns the skills that best answer a query: the live ones, unless all are asked for.
func (svc *Service) SearchSkills(ctx context.Context, req client.SearchRequest) (none client.SearchResult[client.SkillHit], _ error) {
	s, err := svc.beginSearch(ctx, req)
	if err != nil {
		return none, err
	}
	shelf, err := svc.skillset.ViewShelf()
	if err != nil {
		return none, err
	}
	for _, problem := range shelf.Problems() {
		s.warn("%s: %s", problem.Path, problem.Reason)
	}
	var allowed func(name, _ string) bool
	if req.Project != "" {
		allowed = func(name, _ string) bool {
			project := shelf.Skills[name].Current().Project
			return project == "" || project == req.Project
		}
	}
	found, stats, err := s.rankSkills(ctx, shelf, req.All, allowed)
	if err != nil {
		return none, err
	}
	describe, err := svc.query.SkillDescriber()
	if err != nil {
		return none, err
	}
	hits, gists := make([]client.SkillHit, len(found)), make([]string, len(found))
	for i, f := range found {
		hits[i].Skill, hits[i].Similarity = describe(f.ID, shelf.Skills[f.ID]), f.Score
		_, gists[i] = skillPassage(f.ID, shelf.Skills[f.ID])
	}
	result, err := conclude(ctx, s, hits, gists, stats)
	if err != nil {
		return none, err
	}
	return result, svc.proposals.NoteRetrieved(result.Results)
}

// skillIndex is an index of skills that is kept from one search to the next. It has no graphs, so all are scanned.
type skillIndex struct {
	// mu is held for a whole search, so that another search cannot change the skills in the index meanwhile.
	mu    sync.Mutex
	index *index.Index
	space store.Space
	// held has the branch and commit of each skill in the index, or nothing for one that awaits its vector.
	held map[string]string
}

func (s *search) rankSkills(ctx context.Context, shelf *skillset.Shelf, all bool, allowed func(name, _ string) bool) ([]index.Hit, index.Stats, error) {
	x, skills := &s.allSkills, shelf.Skills
	if !all {
		x, skills = &s.liveSkills, maps.Clone(skills)
		maps.DeleteFunc(skills, func(_ string, versions skillset.Skill) bool { return versions.Current().Branch != domain.Main })
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	loaded, stats, err := s.load(ctx, func() (*index.Index, error) { return x.refresh(s.store, s.space, skills), nil })
	if err != nil {
		return nil, stats, err
	}
	return loaded.Search(index.Query{Text: s.query, Vector: s.vector, MinCosine: index.Related, Limit: s.limit(), Allowed: allowed}), stats, nil
}

// newIndex returns an empty index. The zero space stands for no endpoint, and so no vectors.
func newIndex(space store.Space) *index.Index {
	if space.Embedder == "" {
		return index.NewWords()
	}
	return index.New(space.Size)
}

// refresh makes the index hold just these skills.
func (x *skillIndex) refresh(s *store.Store, space store.Space, skills map[string]skillset.Skill) *index.Index {
	if x.index == nil || space != x.space {
		x.index, x.space, x.held = newIndex(space), space, map[string]string{}
	}
	for name := range x.held {
		if skills[name] == nil {
			x.index.Put(name, nil)
			delete(x.held, name)
		}
	}
	var names, texts, gists []string
	for name, versions := range skills {
		if v := versions.Current(); x.held[name] != string(v.Branch)+v.Commit {
			text, gist := skillPassage(name, versions)
			names, texts, gists = append(names, name), append(texts, text), append(gists, gist)
		}
	}
	var vectors store.Vectors
	if len(names) > 0 {
		vectors = s.SkillVectors(space, gists)
	}
	for i, name := range names {
		v, doc := skills[name].Current(), index.Doc{ID: name, Text: texts[i], Vector: vectors[gists[i]]}
		if v.Branch == domain.Retired {
			doc.Vector = []float32{} // retired skills are never sent to the endpoint
		}
		x.index.Put(name, []index.Doc{doc})
		if x.held[name] = ""; doc.Vector != nil || space.Embedder == "" {
			x.held[name] = string(v.Branch) + v.Commit
		}
	}
	return x.index
}

func skillPassage(name string, s skillset.Skill) (text, gist string) {
	doc, _ := skillmd.Parse(s.Current().Files[domain.SkillFile]) // a file that does not parse is found by its name
	text = strings.Join([]string{name, doc.Description, doc.Body}, "\n")
	return text, index.Clip(text, index.GistBytes)
}

// skillGists returns the texts that want a vector. A retired skill's is not sent: its project may be ignored.
func (svc *Service) skillGists() ([]string, error) {
	shelf, err := svc.skillset.ViewShelf()
	var gists []string
	for _, name := range shelf.Names() {
		if s := shelf.Skills[name]; s.Current().Branch != domain.Retired {
			_, gist := skillPassage(name, s)
			gists = append(gists, gist)
		}
	}
	return gists, err
}
