package core_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/modeltest"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/internal/testcache"
	"github.com/knack/knack/sdk/client"
)

// searcher is a person who searches, and can start knack again with other settings.
type searcher struct {
	*testing.T
	home   string
	server *modeltest.Server
	hub    *core.Hub
	// database is the URL of the hub's database, or "" for Badger.
	database string
}

const withEndpoint = "embedding: {base_url: URL, model: small}\n"

// byTopic embeds a text by whether it is about speed, which no words need show.
func byTopic(size int) func(modeltest.Request) modeltest.Reply {
	return func(r modeltest.Request) (reply modeltest.Reply) {
		for _, text := range r.Input {
			v := make([]float32, size)
			if strings.Contains(text, "slow") || strings.Contains(text, "latency") {
				v[0] = 1
			} else {
				v[1] = 1
			}
			reply.Vectors = append(reply.Vectors, v)
		}
		return reply
	}
}

func newSearcher(t *testing.T, settings string) *searcher {
	s := &searcher{T: t, home: tempDir(t), server: modeltest.New(t), database: pgtest.URLIfNamed(t)}
	s.server.Handle(byTopic(2))
	must(t, testcache.Share(filepath.Join(s.home, ".knack")))
	s.work("speed", "> Find why the checkout page is slow.")
	s.work("colour", "> Paint the checkout page green.")
	s.restart(settings, nil)
	t.Cleanup(func() { must(t, s.hub.Close()) })
	return s
}

// restart opens the hub anew, and lets between at the store meanwhile.
func (s *searcher) restart(settings string, between func(*store.Store)) {
	if s.hub != nil {
		must(s.T, s.hub.Close())
	}
	if between != nil {
		stored, err := store.Open(filepath.Join(s.home, ".knack", "store"))
		must(s.T, err)
		between(stored)
		must(s.T, stored.Close())
	}
	must(s.T, os.WriteFile(filepath.Join(s.home, ".knack", "config.yaml"), []byte(strings.ReplaceAll(settings, "URL", s.server.URL)), 0o600))
	env := map[string]string{"HOME": s.home, "USERPROFILE": s.home, "KNACK_DATABASE_URL": s.database}
	var err error
	s.hub, err = core.Open(s.Context(), core.Options{Getenv: func(name string) string { return env[name] }})
	must(s.T, err)
}

// work writes a session that runs in a folder of its own name.
func (s *searcher) work(id, script string) {
	must(s.T, logtest.Session{ID: id, Cwd: filepath.Join(s.home, id), Script: script}.WriteClaudeCode(filepath.Join(s.home, ".claude")))
}

func (s *searcher) learn() client.LearnResult {
	result, err := s.hub.Learn(s.Context(), client.LearnRequest{}, nil)
	must(s.T, err)
	return result
}

// finds requires a query to give these trajectories, in order.
func (s *searcher) finds(query, want string) client.SearchResult[client.TrajectoryHit] {
	s.Helper()
	result, err := s.hub.Search().SearchTrajectories(s.Context(), client.SearchRequest{Query: query})
	must(s.T, err)
	var ids []string
	for _, hit := range result.Results {
		ids = append(ids, hit.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		s.Errorf("%q found %q, want %q; the warnings are %q", query, got, want, result.Warnings)
	}
	return result
}

// sent counts the texts with a word in them that the endpoint was asked to embed.
func (s *searcher) sent(word string) (n int) {
	for _, r := range s.server.Requests() {
		for _, text := range r.Input {
			if strings.Contains(text, word) {
				n++
			}
		}
	}
	return n
}

func TestSearchRefusesBadRequests(t *testing.T) {
	s := newSearcher(t, "")
	for _, req := range []client.SearchRequest{{Query: " \n"}, {Query: "page", TopK: -1}, {Query: "page", TopK: client.MaxTopK + 1}} {
		if _, err := s.hub.SearchSkills(t.Context(), req); !errors.Is(err, core.ErrInvalid) {
			t.Errorf("%+v gave %v", req, err)
		}
	}
}

func TestVectorsAreFetchedOnceInBatches(t *testing.T) {
	s := newSearcher(t, withEndpoint)
	for i := range 40 {
		s.work(fmt.Sprint("chore", i), fmt.Sprintf("> Tidy shelf number %d.", i))
	}
	_, err := s.hub.Learn(t.Context(), client.LearnRequest{DryRun: true}, nil)
	must(t, err)
	if skipped := s.learn().Skipped; len(skipped) > 0 || len(s.server.Requests()) != 2 {
		t.Errorf("42 atoms took %d requests, and the warnings are %v", len(s.server.Requests()), skipped)
	}
	s.finds("latency", "speed")

	s.restart(withEndpoint, nil)
	s.work("colour", "> Paint the checkout page green.\n< Done.\n> Now the images load slowly.")
	s.learn()
	if hit := s.finds("latency", "colour speed").Results[0]; !strings.Contains(hit.Atom.Intent, "images") || hit.Status != client.Indexed {
		t.Errorf("the hit is %+v", hit)
	}
	_, err = s.hub.Search().Reindex(t.Context(), client.ReindexRequest{})
	if must(t, err); s.sent("Find why") != 1 {
		t.Errorf("an atom that never changed was sent %d times", s.sent("Find why"))
	}
	_, err = s.hub.Search().Reindex(t.Context(), client.ReindexRequest{Vectors: true})
	if must(t, err); s.sent("Find why") != 2 {
		t.Error("a reindex of the vectors did not fetch them again")
	}
}

func TestAnotherEmbedderReindexes(t *testing.T) {
	s := newSearcher(t, withEndpoint)
	s.learn()
	other := strings.Replace(withEndpoint, "small", "large", 1)
	for n, size := range []int{2, 3} { // another model, and then the same one with another size
		s.server.Handle(byTopic(size))
		s.restart(other, nil)
		s.finds("green", "colour")
		_, err := s.hub.Search().Reindex(t.Context(), client.ReindexRequest{})
		if must(t, err); s.finds("latency", "speed").Pending != 0 || s.sent("Find why") != n+2 {
			t.Errorf("with size %d, the atom has been sent %d times", size, s.sent("Find why"))
		}
	}
	// A pass is the first to see the size change.
	s.server.Handle(byTopic(4))
	s.restart(other, nil)
	s.work("new", "> Write the release notes.")
	if skipped := s.learn().Skipped; len(skipped) > 0 || s.sent("Find why") != 4 {
		t.Errorf("the atom has been sent %d times, and the warnings are %v", s.sent("Find why"), skipped)
	}
	s.restart("", nil)
	s.finds("latency", "")
	s.finds("slow", "speed")
}

func TestVectorsThatAFaultStopsStayPending(t *testing.T) {
	s := newSearcher(t, withEndpoint)
	workIn(t, s.home, "shop")
	s.server.Handle(func(modeltest.Request) modeltest.Reply {
		return modeltest.Fail(http.StatusInternalServerError, "out of order")
	})
	learnt := s.learn()
	if said := fmt.Sprint(learnt.Skipped); len(learnt.Skills) != 1 || !strings.Contains(said, "await a vector: 5") || !strings.Contains(said, "out of order") {
		t.Errorf("the skills are %v, and the warnings %s", learnt.Skills, said)
	}
	result := s.finds("slow", "speed")
	if result.Pending != 4 || result.Results[0].Status != client.VectorPending || !strings.Contains(fmt.Sprint(result.Warnings), "words alone") {
		t.Errorf("got %+v", result)
	}

	s.server.Handle(byTopic(2))
	s.restart(withEndpoint, nil)
	if skipped := s.learn().Skipped; len(skipped) > 0 || s.finds("latency", "speed").Pending != 0 {
		t.Errorf("the warnings are %v", skipped)
	}
	skills, err := s.hub.SearchSkills(t.Context(), client.SearchRequest{Query: "zebra"})
	if must(t, err); len(skills.Results) != 1 || skills.Pending != 0 {
		t.Errorf("the skill was not found by its vector: %+v", skills)
	}
}

func TestVectorsLeaveTokensForSkills(t *testing.T) {
	const limit = 1000
	settings := withEndpoint + fmt.Sprintf("llm: {daily_tokens: %d}\n", limit)
	s := newSearcher(t, settings)
	s.server.Handle(func(r modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Vectors: byTopic(2)(r).Vectors, Input: limit * 3 / 4}
	})
	s.learn()
	s.server.Handle(byTopic(2))
	s.work("late", "> Explain the slow start.")
	if said := fmt.Sprint(s.learn().Skipped); !strings.Contains(said, "await a vector: 1") || !strings.Contains(said, "daily_tokens") {
		t.Errorf("the warnings are %s", said)
	}
	if result := s.finds("latency", "speed"); result.Pending != 1 || len(result.Warnings) != 1 || s.sent("Explain") != 0 {
		t.Errorf("got %+v", result)
	}
}

func TestIgnoredTrajectoryLeavesTheIndex(t *testing.T) {
	s := newSearcher(t, withEndpoint)
	s.learn()
	s.finds("latency", "speed")
	_, err := s.hub.Maintenance().Ignore(t.Context(), client.IgnoreRequest{Path: filepath.Join(s.home, "speed")})
	must(t, err)
	s.finds("slow latency", "")
}

func TestIndexFollowsNewAtoms(t *testing.T) {
	s := newSearcher(t, "")
	s.work("speed", "> Find why the checkout page is slow.\n$ ./profile.sh\n$ ./flamegraph.sh")
	s.learn()
	s.finds("flamegraph", "speed")
	s.restart("", func(stored *store.Store) {
		atoms := []domain.Atom{{ID: "first", To: 1}, {ID: "second", From: 1, To: 99}}
		must(t, stored.PutAtoms(domain.Ref{Agent: "claude-code", ID: "speed"}, atoms))
		must(t, stored.Uses.Put("claude-code/speed", []domain.Use{{Skill: "profile", Side: "staging"}}))
	})
	hit := s.finds("flamegraph", "speed").Results[0]
	if hit.Atom.ID != "second" || !slices.Equal(hit.Skills, []client.LoadedSkill{{Name: "profile", Side: "staging"}}) {
		t.Errorf("the hit is %+v", hit)
	}
}

func TestSearchBesidePasses(t *testing.T) {
	s := newSearcher(t, withEndpoint)
	s.learn()
	learnt := make(chan struct{})
	var group sync.WaitGroup
	defer group.Wait()
	defer close(learnt)
	for range 2 {
		group.Go(func() {
			for {
				result, err := s.hub.Search().SearchTrajectories(t.Context(), client.SearchRequest{Query: "Find why slow"})
				if err != nil || len(result.Results) == 0 || result.Results[0].ID != "speed" {
					t.Errorf("got %+v, %v", result, err)
					return
				}
				select {
				case <-learnt:
					return
				default:
				}
			}
		})
	}
	for i := range 5 {
		s.work(fmt.Sprint("chore", i), "> Tidy the shelves, please.")
		s.learn()
	}
	s.finds("shelves", "chore0 chore1 chore2 chore3 chore4")
}

func TestRerank(t *testing.T) {
	s := newSearcher(t, "")
	s.learn()
	s.finds("green checkout", "colour speed")
	for i, c := range []struct {
		reply modeltest.Reply
		want  string
	}{
		{modeltest.Say(`{"ids": [2, 1]}`), "speed colour"},
		{modeltest.Say(`{"ids": ["2", 2]}`), "speed colour"},
		{modeltest.Say(`{"ids": [2, 3]}`), "colour speed"},
		{modeltest.Say(`{"ids": [2, 0]}`), "colour speed"},
		{modeltest.Say(`{"best": 2}`), "colour speed"},
		{modeltest.Fail(http.StatusUnauthorized, "no"), "colour speed"},
	} {
		s.restart(fmt.Sprintf("llm: {base_url: URL, model: chat%d}\nsearch: {rerank: true}\n", i), nil)
		s.server.Handle(func(modeltest.Request) modeltest.Reply { return c.reply })
		result := s.finds("green checkout", c.want)
		if accepted := c.want == "speed colour"; result.Reranked != accepted || (len(result.Warnings) == 0) != accepted {
			t.Errorf("%+v gave %+v", c.reply, result)
		}
	}
	asked := len(s.server.Requests())
	_, err := s.hub.Search().SearchTrajectories(t.Context(), client.SearchRequest{Query: "green checkout", Rerank: new(false)})
	if must(t, err); len(s.server.Requests()) != asked {
		t.Error("the request did not override the setting")
	}
}

func TestFiltersApplyBeforeVectorsAreRanked(t *testing.T) {
	s := newSearcher(t, withEndpoint)
	s.server.Handle(func(r modeltest.Request) (reply modeltest.Reply) {
		for _, text := range r.Input { // the failure is the least like the query
			reply.Vectors = append(reply.Vectors, []float32{1, float32(strings.Count(text, "Mend"))})
		}
		return reply
	})
	s.work("many", strings.Repeat("> Now tidy another shelf of the cellar.\n$ ./tidy.sh\n< Done.\n", 250))
	s.work("failure", "> Mend the fence.\n! ./mend.sh\nerror: no nails")
	s.learn()
	result, err := s.hub.Search().SearchTrajectories(t.Context(), client.SearchRequest{Query: "zebra", TopK: 1, Failures: true})
	if must(t, err); len(result.Results) != 1 || result.Results[0].ID != "failure" {
		t.Errorf("got %+v", result)
	}
}
